"""Whatever a page says stays text."""

from pathlib import PurePosixPath

import pydot
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from crawler_project.errors import OutputError
from crawler_project.exporters.formats.markdown import path_of
from crawler_project.web.urls import resolve
from tests.exporters.stores import SITE, csv_rows, fill, record, sqlite_rows, write

TEXT = "</title>]]><b a='\"'>&amp; {{ 7 * 7 }}\n---\n'); DROP TABLE pages; --"


def test_xml(tmp_path):
    fill(tmp_path, record("/", f"{TEXT}\x00\x1b", **{"1 <b>": TEXT, "": "x"}))
    write(tmp_path, "out.rss", "out.xml")
    for name in ("out.rss", "out.xml"):
        assert etree.parse(tmp_path / name).xpath("//item/title/text()") == [f"{TEXT}\ufffd\ufffd"]
    assert etree.parse(tmp_path / "out.xml").xpath("//extracted/*/text()") == [TEXT, "x"]


def test_sql(tmp_path):
    name = 'x" TEXT); DROP TABLE pages; --'
    fill(tmp_path, record("/", TEXT, **{name: "007", "a\0": 1, "": 2}))
    write(tmp_path, "out.db")
    [row] = sqlite_rows(tmp_path / "out.db")
    assert (row["title"], row[name], row["a\ufffd"], row["extracted_"]) == (TEXT, "007", 1, 2)


def test_dot(tmp_path):
    paths = ['/?"];a->b[label="', "/?ends\\", "/?" + "long" * 5000]
    fill(tmp_path, record("/"), *map(record, paths), links={"/": paths})
    write(tmp_path, "out.dot")
    [graph] = pydot.graph_from_dot_data((tmp_path / "out.dot").read_text())
    assert [edge.get_source() for edge in graph.get_edges()] == [f'"{SITE}/"'] * 3


def test_spreadsheet_formulas(tmp_path):
    formulas = ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=1", "\r=1", "  =1"]
    plain = ["-5", "+1.5", "a=b", TEXT, -5]
    pages = (record(f"/{n}", **{"=name": cell}) for n, cell in enumerate(formulas + plain))
    fill(tmp_path, *pages)
    write(tmp_path, "out.csv")
    cells = [row["'=name"] for row in csv_rows(tmp_path / "out.csv")]
    assert cells == [f"'{cell}" for cell in formulas] + list(map(str, plain))


def test_templates(tmp_path):
    fill(tmp_path, record("/", TEXT))
    (tmp_path / "t.j2").write_text("<p>{{ title }}</p>")
    write(tmp_path, "out.html:template", "out.txt:template", template=tmp_path / "t.j2")
    assert etree.parse(tmp_path / "out.html").getroot().text == TEXT
    assert (tmp_path / "out.txt").read_text() == f"<p>{TEXT}</p>"


def test_front_matter_and_file_names(tmp_path):
    paths = [
        "/..%2f..%2fout",
        "/%2e%2e/x",
        "/a",
        "/A",
        "/a/",
        "/a/index",
        "/a?x",
        "/a.md/b",
        "/%00",
    ]
    paths += ["/" + "é" * 300, "/d" * 400, "//", "/.git/config"]
    fill(tmp_path, *(record(path, TEXT) | {"markdown": "# Body"} for path in paths))
    write(tmp_path, "deep/pages:markdown")
    files = list(tmp_path.rglob("*.md"))
    assert len(files) == len(paths)
    for path in files:
        assert path.is_relative_to(tmp_path / "deep/pages/shop.example")
        front, body = path.read_text().removeprefix("---\n").split("\n---\n")
        assert (yaml.safe_load(front)["title"], body) == (TEXT, "\n# Body\n")


def test_a_symbolic_link_does_not_lead_out_of_the_folder(tmp_path):
    fill(tmp_path, record("/a"))
    for name in ("pages", "outside"):
        (tmp_path / name).mkdir()
    (tmp_path / "pages/shop.example").symlink_to(tmp_path / "outside")
    with pytest.raises(OutputError, match="leads out of"):
        write(tmp_path, "pages:markdown")
    assert not list((tmp_path / "outside").iterdir())


_PIECES = ["/", ".", "..", "%2e", "%2f", "\\", "a", "A", "index", ".md", "?", "~", "é", " "]


@given(st.lists(st.lists(st.sampled_from(_PIECES), max_size=6).map("".join), max_size=20))
def test_different_urls_get_different_paths_inside_the_folder(tails):
    urls = {resolve(SITE, f"{SITE}/{tail}").removesuffix("?") for tail in tails}
    paths = {PurePosixPath(str(path_of(url)).lower()) for url in urls}
    assert len(paths) == len(urls)
    for path in paths:
        assert path.parts[0] == "shop.example"
        assert not any(part.startswith(".") for part in path.parts)
        assert paths.isdisjoint(path.parents)
