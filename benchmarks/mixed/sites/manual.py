"""Generated documentation: jQuery decorates every page, and builds only the search results."""

import json
from collections.abc import Iterator

from benchmarks.mixed.hosts import Host, Reply
from benchmarks.mixed.layout import framed, scripts
from benchmarks.mixed.prose import listing, story

_SEARCH_BOX = '<form action="/search.html"><input name="q" placeholder="Quick search"></form>'


def hosts() -> Iterator[Host]:
    host = Host("manual")
    for number in range(1, 12):
        chapter = story(f"manual {number}", 1 + number * number // 2)
        sections = "".join(
            f'<section><h2 id="s{step}">Step {step}</h2><p>{text}</p>'
            f"<pre>survey --step {step}</pre></section>"
            for step, text in enumerate(chapter.paragraphs, 1)
        )
        page = _page(chapter.title, sections)
        host.page(f"/guide/{number}.html", "static with scripts", page, chapter.phrases)

    found = listing("manual search", 8)
    index = json.dumps({"survey": found.items})
    host.resources["/searchindex.json"] = Reply(index, "application/json")
    results = '<p>Only pages that have every word are shown.</p><div id="search-results"></div>'
    host.page("/search.html?q=survey", "partly filled", _page("Search", results), found.phrases)
    yield host


def _page(title: str, content: str) -> str:
    main = f'{_SEARCH_BOX}<div class="body"><h1>{title}</h1>{content}</div>'
    return framed("manual", title, main, head=scripts("jquery", "manual"))
