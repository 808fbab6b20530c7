"""One crawl, killed and resumed, writes every format at once."""

import gzip
import json
import pickle
import threading

import pydot
import pytest
import yaml
from lxml import etree

from tests.crawling import lines_of, wait_for
from tests.exporters.stores import csv_rows, duck, locs, sqlite_rows, valid_sitemap, write
from tests.sites import html

PAGES = 40
OUTPUTS = (
    *("out.jsonl", "out.json", "out.csv", "out.parquet", "out.sqlite", "out.html:template"),
    *("map.xml:sitemap", "map.txt:sitemap-txt", "map.rss", "out.tree", "links.csv:edges"),
    *("out.dot", "pages:markdown", "out.xml", "out.pickle", "out.jsonl.gz"),
)


@pytest.mark.filterwarnings("ignore::DeprecationWarning:pydot")
def test_each_format_holds_each_page_once_after_a_kill(serve, shell, tmp_path):
    released = threading.Event()

    def page(hit):
        number = int(hit.path[2:] or 0)
        if number >= PAGES // 2:
            released.wait(60)
        children = [f"/p{n}" for n in (2 * number + 1, 2 * number + 2) if n < PAGES]
        return html(f"Página {number}", f"<p>Text {number}</p>", ["/", *children])

    site = serve({"*": page})
    urls = sorted([site.url("/"), *(site.url(f"/p{n}") for n in range(1, PAGES))])
    (tmp_path / "t.j2").write_text("{% for r in records %}<li>{{ r.url }}</li>{% endfor %}")
    flags = [word for output in OUTPUTS for word in ("-O", output)]
    job = {"url": site.url(), "tier": "http", "template": "t.j2", "content": "text"}
    job["extract__name"] = "h1"

    first = shell.start_crawl("site", *flags, **job)
    wait_for(lambda: (tmp_path / "out.jsonl").exists() and (tmp_path / "out.jsonl").read_bytes())
    write(tmp_path, "meanwhile.csv")
    assert 0 < len(csv_rows(tmp_path / "meanwhile.csv")) < PAGES
    first.kill()
    shell.finish(first)
    released.set()
    shell.crawl("site", *flags, **job)

    def text(name):
        return (tmp_path / name).read_text()

    def table(name):
        return duck(f"SELECT url, name FROM '{tmp_path / name}'")

    with (tmp_path / "out.pickle").open("rb") as file:
        pickled = [pickle.load(file) for _ in range(PAGES)]
        assert not file.read()
    unzipped = gzip.decompress((tmp_path / "out.jsonl.gz").read_bytes())
    assert unzipped == (tmp_path / "out.jsonl").read_bytes()
    documents = [path.read_text().split("---\n", 2) for path in tmp_path.glob("pages/**/*.md")]
    assert all("Text " in body for _, _, body in documents)
    tables = [table("out.csv"), table("out.parquet"), sqlite_rows(tmp_path / "out.sqlite")]
    for rows in (*tables, csv_rows(tmp_path / "out.csv")):
        assert {row["name"] for row in rows} == {f"Página {n}" for n in range(PAGES)}
    for rows in (
        *(*tables, lines_of(tmp_path / "out.jsonl"), json.loads(text("out.json")), pickled),
        [yaml.safe_load(front) for _, front, _ in documents],
    ):
        assert sorted(row["url"] for row in rows) == urls
    for found in (
        etree.HTML(text("out.html")).xpath("//li/text()"),
        etree.parse(tmp_path / "out.xml").xpath("item/url/text()"),
        etree.parse(tmp_path / "map.rss").xpath("channel/item/link/text()"),
        text("map.txt").splitlines(),
        text("out.tree").split(),
    ):
        assert sorted(found) == urls

    edges = [(row["source"], row["target"]) for row in csv_rows(tmp_path / "links.csv")]
    assert len(edges) == len(set(edges)) == 2 * PAGES - 1
    joined = sqlite_rows(
        tmp_path / "out.sqlite",
        "SELECT a.url a, b.url b FROM links JOIN pages a ON a.url = source"
        " JOIN pages b ON b.url = target_page",
    )
    assert sorted((row["a"], row["b"]) for row in joined) == sorted(edges)
    [graph] = pydot.graph_from_dot_data(text("out.dot"))
    arrows = [(edge.get_source(), edge.get_destination()) for edge in graph.get_edges()]
    assert sorted(arrows) == sorted((f'"{a}"', f'"{b}"') for a, b in edges)
    assert text("out.tree").startswith(
        f"{site.url()}\n  {site.url('/p1')}\n    {site.url('/p3')}\n"
    )
    assert not list(tmp_path.rglob("*.part"))

    write(tmp_path, "later.csv", "later.tree")
    assert text("later.csv") == text("out.csv")
    assert text("later.tree") == text("out.tree")
    assert locs(valid_sitemap(tmp_path / "map.xml")) == urls
