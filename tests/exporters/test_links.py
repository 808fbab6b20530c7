import sys

from tests.exporters.stores import SITE, csv_rows, fill, record, sqlite_rows, write
from tests.sites import Reply, html, redirect


def test_a_page_is_shown_once_under_its_nearest_parent(tmp_path):
    links = {"/": ["/a", "/b"], "/a": ["/", "/c", "/b"], "/c": ["/a", "/d"], "/b": ["/d"]}
    links |= {"/orphan": ["/child", "/"], "/child": ["/orphan"]}
    paths = ("/", "/a", "/c", "/d", "/b", "/orphan", "/child")
    fill(tmp_path, *map(record, paths), links=links)
    write(tmp_path, "out.tree")
    lines = (tmp_path / "out.tree").read_text().replace(SITE, "").splitlines()
    assert lines == ["/", "  /a", "    /c", "  /b", "    /d", "/orphan", "  /child"]


def test_a_chain_may_be_longer_than_the_recursion_limit(tmp_path):
    length = sys.getrecursionlimit() + 500
    links = {f"/{n}": [f"/{(n + 1) % length}"] for n in range(length)}
    fill(tmp_path, *map(record, links), links=links)
    write(tmp_path, "out.tree")
    lines = (tmp_path / "out.tree").read_text().splitlines()
    assert lines == [f"{'  ' * n}{SITE}/{n}" for n in range(length)]


def test_links_join_pages_through_redirects_and_guessed_schemes(serve, shell, tmp_path):
    home = html("Home", links=["/old", "/gone", "https://elsewhere.example/"])
    routes = {"/old": redirect("/new"), "/new": html("New", links=["/new", "/"])}
    site = serve(routes | {"/": home, "/gone": Reply(status=404)})
    flags = ("-O", "out.db", "-O", "out.tree", "-O", "links.csv:edges")
    shell.crawl("site", *flags, url=site.origin.removeprefix("http://"), tier="http")
    assert (tmp_path / "out.tree").read_text() == f"{site.url()}\n  {site.url('/old')}\n"
    rows = sqlite_rows(
        tmp_path / "out.db",
        "SELECT a.title || ' ' || b.title pair FROM links"
        " JOIN pages a ON a.url = source JOIN pages b ON b.url = target_page ORDER BY 1",
    )
    assert [row["pair"] for row in rows] == ["Home New", "New Home", "New New"]
    edges = {row["target"]: row for row in csv_rows(tmp_path / "links.csv")}
    assert edges[site.url("/gone")]["status_code"] == "404"
    assert edges["https://elsewhere.example/"]["reason"] == "out_of_scope"
