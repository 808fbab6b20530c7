"""Deep and large pages give the right value, or a problem."""

import pytest

from crawler_project.errors import TiercrawlError
from crawler_project.extract import matches
from crawler_project.extract.queries import starts_at_root
from crawler_project.infer.job import infer_job
from crawler_project.tiers.merge.document import MergedDocument
from tests.extract.pages import field, page, records, rows


def problems(record):
    return {problem["field"]: problem["reason"] for problem in record["metadata"]["problems"]}


@pytest.mark.parametrize("start", ["<div>" * 2500, "<font>" * 2500, "<wbr>" * 2500])
def test_rules_reach_below_the_depth_at_which_libxml2_stops(start):
    body = f"<p>Top</p>{start}<h1 @click=a b='\x01'>Lamp</h1><!--a--b--><a href=/z>z</a>"
    fields = {"xpath": {"xpath": "//h1"}, "text": "h1::text", "link": {"xpath": "//a/@href"}}
    assert rows(body, None, **fields) == [
        {"xpath": "Lamp", "text": "Lamp", "link": "https://shop.test/z"}
    ]


def test_rules_reach_past_a_huge_text_and_attribute():
    huge = "x" * 10_000_001
    assert field(f'<p title="{huge}">{huge}</p><h1>Lamp</h1>', "h1::text") == "Lamp"


def test_a_merge_keeps_what_lies_deep():
    start = "<html><body>" + "<div>" * 2100 + "<h1>Lamp</h1>"
    merged = MergedDocument(start, start + "<p>£5</p>", set())
    assert merged.root.xpath("//h1/text() | //p/text()") == ["Lamp", "£5"]


@pytest.mark.parametrize(
    ("body", "kind", "rule"),
    [
        ("<a>" * 3000 + "<b>x</b>" + "</a>" * 3000, "application/xml", {"xpath": "//b"}),
        ("<span>" * 20_000 + "<b>x</b>", "text/html", "b"),
        ("[" * 600 + "1" + "]" * 600, "application/json", {"jsonpath": "$[0]"}),
        ("[" * 100_000 + "]" * 100_000, "application/json", {"jsonpath": "$[0]"}),
        (f'["{"<i>" * 20_000}"]', "application/json", {"jsonpath": "$[0]", "fields": {"b": "b"}}),
    ],
    ids=["xml", "kept page", "json value", "json body", "html in json"],
)
def test_what_is_too_deep_to_read_is_a_problem(body, kind, rule):
    [record] = records(page(body, kind), extract={"it": rule})
    [reason] = problems(record).values()
    assert "nested" in reason


def test_inference_asks_for_examples_of_a_deep_page():
    with pytest.raises(TiercrawlError, match=r"500 deep.*--example"):
        infer_job([page("<div>" * 600 + "<h1>Lamp</h1>")], {})


def test_deep_content_says_what_it_lacks():
    body = "<div itemscope>" + "<div itemscope itemprop=a>" * 500 + "<h1>Lamp</h1>"
    [record] = records(body, content=["markdown", "structured"])
    assert record["markdown"] == "Lamp"
    assert problems(record).keys() == {"markdown", "structured.microdata"}


@pytest.mark.parametrize(
    "path",
    [
        *("//h1", "(//a)[1]/@href", "string(//title)", "//h1 | /html/body/h2/text()"),
        *("count(//a[. = ']'][b[1]]) * 2", "//dt[.='a']/following-sibling::dd[1]"),
        "concat(//h1, ' ', //h2)",
    ],
)
def test_a_path_from_the_root_is_recognised(path):
    assert starts_at_root(path)


@pytest.mark.parametrize(
    "path",
    [
        *(".", ".//a", "../a", "a/b", "h1", "div", "*", "@id", "text()", "string()", "name( )"),
        *("//h1 | a", "//h1 | .//a", "//a | *", "//a | div", "concat(//h1, .)", "//a = b"),
        *("has-class('a')", "lang('en')", "//a and or", "position()", "preceding::h1"),
    ],
)
def test_a_path_that_reads_its_row_is_not(path):
    assert not starts_at_root(path)


def test_a_path_from_the_root_runs_once_for_all_rows(monkeypatch):
    runs, convert = [], matches.QueryMatch._from_parsel
    monkeypatch.setattr(
        matches.QueryMatch, "_from_parsel", lambda *given: runs.append(1) or convert(*given)
    )
    fields = {
        "all": {"xpath": "//h1", "multiple": True},
        "own": {"xpath": "//h2", "fallback": ["b"]},
    }
    found = rows("<h1>Lamps</h1><li><b>1</b><li><b>2</b><li><b>3</b>", "li", **fields)
    assert found == [{"all": ["Lamps"], "own": n} for n in "123"]
    assert found[0]["all"] is not found[1]["all"]
    assert len(runs) == 2
