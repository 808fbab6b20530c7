"""Generated pages. The same number always gives the same page."""

import json
from pathlib import Path
from random import Random

_CHANCE = Random(0)
_WORDS = [
    "".join(_CHANCE.choices("etaoinshrdlucmfw", k=_CHANCE.randint(2, 9))) for _ in range(3000)
]
_SENTENCES = [" ".join(_CHANCE.choices(_WORDS, k=52)) for _ in range(500)]

_SECTION = 100_000

_APP = """<!doctype html><meta charset=utf-8><title>Page {number}</title><div id="root"></div>
<script src="/vue.js"></script><script src="/app.js"></script>"""
_VIEW = """fetch(location.pathname.replace(".html", ".json")).then((reply) => reply.json())
  .then((lines) => Vue.createApp({ render: () => lines.map((line) => Vue.h("p", line)) })
  .mount("#root"));"""


def plain_page(number: int, total: int) -> bytes:
    """19 KB with 50 links. The first two form a tree, so that every page is reached.

    The rest lead anywhere among the 100,000 pages of this one's section.
    """
    chance = Random(number)
    targets = [(2 * number + 1) % total, (2 * number + 2) % total]
    first = number - number % _SECTION
    targets += chance.choices(range(first, min(total, first + _SECTION)), k=48)
    paragraphs = "".join(
        f'<p>{chance.choice(_SENTENCES)} <a href="/{target}.html">page {target}</a></p>\n'
        for target in targets
    )
    head = f"<!doctype html><html><head><meta charset=utf-8><title>Page {number}</title></head>"
    return f"{head}<body><h1>Page {number}</h1>{paragraphs}</body></html>".encode()


def write_plain_site(folder: Path, pages: int) -> None:
    for number in range(pages):
        (folder / f"{number}.html").write_bytes(plain_page(number, pages))


def write_scripted_site(folder: Path, pages: int, vue: Path) -> None:
    """Each page is an empty shell, which Vue fills from a JSON file."""
    (folder / "vue.js").write_bytes(vue.read_bytes())
    (folder / "app.js").write_text(_VIEW)
    for number in range(pages):
        (folder / f"{number}.html").write_text(_APP.format(number=number))
        lines = [last_words(number), *Random(number).choices(_SENTENCES, k=20)][::-1]
        (folder / f"{number}.json").write_text(json.dumps(lines))


def last_words(number: int) -> str:
    return f"This is the end of page {number}."
