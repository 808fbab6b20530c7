import sys
from pathlib import Path

import pytest

from tests.extract.pages import page, pdf, records
from tests.needs import need

ARTICLE = """<h1>Fuses</h1><p>Change a <a href=../fuse title=x>fuse</a> only when the lamp is cold,
and never with wet hands. Old lamps take a larger size than new ones do.</p>
<section id=cookies><h2>Cookies</h2><ul><li>Unplug<li>Open</ul></section>
<table><tr><th>Amps<th>Use<tr><td>3<td>lamps</table>
<div class=highlight-python><div class=highlight><pre>if cold:\n    go()</pre></div></div>
<div class=share-bar>Tell a friend</div>"""
MENU = "<div><a href=/a>Home</a> <a href=/b>Shop</a> <a href=/c>Basket</a></div>"


@pytest.mark.parametrize("tag", ["main", "article", "div", "form", "div class=has-sidebar"])
def test_markdown_is_the_main_content(tag):
    markup = f"<header>Lux</header>{MENU}<{tag}><nav>Up</nav>{ARTICLE}</{tag.split()[0]}>"
    [record] = records(f"{markup}<footer>Imprint</footer>", content="markdown,text")
    markdown = record["markdown"]
    assert markdown.startswith("# Fuses\n\nChange a [fuse](https://shop.test/fuse) only")
    assert "## Cookies\n\n- Unplug\n- Open" in markdown
    assert "| Amps | Use |\n| --- | --- |\n| 3 | lamps |" in markdown
    assert "```python\nif cold:\n    go()\n```" in markdown
    assert ("Tell a friend" in markdown) == (tag == "main")
    assert "Imprint" not in markdown
    assert "Imprint" in record["text"]


def test_markdown_of_the_python_manual():
    path = Path("/usr/share/doc/python3.11/html/library/stdtypes.html")
    need(path.exists(), "python3.11-doc")
    manual = page(path.read_bytes())
    markdown = records(manual, content="markdown")[0]["markdown"]
    assert markdown.startswith("# Built-in Types\n")
    assert markdown.count("```") == 2 * len(manual.tree.css("pre"))
    assert markdown.count("New in version") == manual.text.count("New in version")
    assert "Previous topic" not in markdown
    assert "¶" not in markdown


def test_markup_nested_without_end_keeps_its_text():
    assert records("<div>" * 2000 + "Fuses", content="markdown")[0]["markdown"] == "Fuses"


def test_structured():
    markup = """<meta name=Description content=Lamps><meta property=og:image content=a>
    <meta property=og:image content=b><meta name=twitter:card content=summary>
    <script type=application/ld+json>{"@graph": [{"name": "Arc"}]}</script>
    <script type=application/ld+json>{"name": </script>
    <div itemscope itemtype=https://schema.org/Product><b itemprop=name>Arc</b>
    <p itemprop=offers itemscope><a itemprop=url href=buy>Buy</a></div>"""
    [record] = records(markup, content="structured")
    offer = {"properties": {"url": "https://shop.test/lamps/buy"}}
    product = {"type": "https://schema.org/Product", "properties": {"name": "Arc", "offers": offer}}
    assert record["structured"] == {
        "json_ld": [{"name": "Arc"}],
        "microdata": [product],
        "opengraph": {"og:image": ["a", "b"]},
        "twitter": {"twitter:card": "summary"},
        "meta": {"description": "Lamps"},
    }
    assert record["metadata"]["problems"][0]["original"] == '{"name":'


def test_pdf():
    pytest.importorskip("pypdf")
    options = {"content": "text,markdown,html", "extract": {"watts": {"regex": r"(\d+) W"}}}
    [record] = records(page(pdf("Up to 75 W"), "application/octet-stream"), **options)
    assert record["text"] == record["markdown"] == "Up to 75 W"
    assert (record["html"], record["extracted"]) == (None, {"watts": "75"})
    [damaged] = records(page(pdf("a")[:60], "application/pdf"), content="text")
    assert "cannot be read" in damaged["metadata"]["problems"][0]["reason"]


def test_pdf_without_the_extra_names_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "pypdf", None)
    [record] = records(page(pdf("a"), "application/pdf"), content="text")
    assert record["text"] is None
    assert "pip install '.[pdf]'" in record["metadata"]["problems"][0]["reason"]
