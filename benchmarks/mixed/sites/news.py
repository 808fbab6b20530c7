"""A newspaper: adverts, a clock and a consent banner on every page, and a few live ones."""

import json
from collections.abc import Iterator

from benchmarks.mixed.hosts import Host
from benchmarks.mixed.layout import framed, scripts
from benchmarks.mixed.prose import listing, story
from benchmarks.mixed.sites.feeds import feed

_FALSE_ALARMS = {
    "noscript": "<noscript><p>You need to enable JavaScript to run this app.</p></noscript>",
    "chat": f'<div id="chat-root"></div>{scripts("chat")}',
    "challenges": """<h2>Why sites say "Just a moment..."</h2><blockquote>Checking your browser
        before accessing the site. Enable JavaScript and cookies to continue. Verify you are
        human. Cloudflare Ray ID: 8a1b2c3d4e5f6071</blockquote><p>The page loads
        <code>/cdn-cgi/challenge-platform/</code> and sets <code>cf_clearance</code>. DataDome
        says "Please enable JS and disable any ad blocker" instead.</p>""",
}


def hosts() -> Iterator[Host]:
    host = Host("courier")
    host.api("/offers", [item["note"] for item in listing("offers", 6).items], delay=0.12)
    for number in range(1, 8):
        _article(host, f"/news/{number}", "static with scripts", 3 + number)
    for slug, extra in _FALSE_ALARMS.items():
        _article(host, f"/news/{slug}", "false alarm", 4, extra)

    for path in ("/news/8", "/news/9"):
        updates = listing(path, 9)
        host.api(path, {"items": updates.items})
        extra = f'<div class="updates"></div>{scripts("live")}'
        _article(host, path, "partly filled", 2, extra, updates.phrases)

    results = listing("courier results", 10)
    extra = f"""<div id="count"></div><script>setTimeout(function () {{
        document.getElementById("count").innerHTML = {json.dumps(results.html)};
        }}, 1200);</script>"""
    _article(host, "/results", "late timer", 2, extra, results.phrases)

    first, phrases = feed(host, "/latest")
    extra = f'<div class="feed">{first}<div class="feed-end"></div></div>{scripts("feed")}'
    _article(host, "/latest", "infinite scroll", 1, extra, phrases)
    yield host


def _article(
    host: Host, path: str, kind: str, length: int, extra: str = "", late: list[str] | None = None
) -> None:
    text = story(f"courier {path}", length)
    about = json.dumps({"@type": "NewsArticle", "headline": text.title})
    head = (
        f'<script type="application/ld+json">{about}</script>'
        f"<script>window.dataLayer = [{{page: {json.dumps(path)}}}];</script>{scripts('tags')}"
    )
    main = (
        '<span class="today"></span><div class="ad-slot"></div>'
        f'<article><img src="/picture.svg" alt="">{text.html}{extra}</article>'
        '<aside><div class="ad-slot"></div></aside>'
    )
    page = framed(host.name, text.title, main, head=head)
    host.page(path, kind, page, [*text.phrases, *(late or ())])
