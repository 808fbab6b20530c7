import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from crawler_project.extract import queries
from tests.extract.pages import extractor, field, page, records, rows
from tests.needs import suite

LAMP = """<!doctype html><html lang=en-GB><title>Lamp</title>
<script type="application/ld+json">{"@graph": [{"@type": "Shop", "name": "Lux"},
  {"@type": "Product", "offers": {"price": 129, "availability": "InStock"}}]}</script>
<script id=state type=application/json>{"sku": "a  7"}</script>
<h1> Arc  <b>lamp</b></h1><p class=sale></p><p class=price data-code=A7>129 €</p>
<img class=photo src=1.jpg srcset="1.jpg 1x, /b,c.jpg 2x"><img class=photo src=/2.jpg>
<a href="../help#fuses" data-props='{"id": 7}'>Help</a><a href="mailto:a@shop.test">Write</a>
<dl><dt>Maker<dd>Flos<dt>Size<dd>40 x 60 cm, 75 W<dt>Count<dd>12</dl>
<template><p>inert</p></template><i data-hash="3W"></i>"""


@pytest.mark.parametrize(
    ("rule", "value"),
    [
        ("h1", "Arc lamp"),
        ("h1::text", "Arc"),
        ("p", "129 €"),
        (".absent", None),
        ({"selector": ".absent", "multiple": True}, []),
        ({"selector": "h1, body > h1", "multiple": True}, ["Arc lamp"]),
        ("dt:contains('Maker') + dd", "Flos"),
        (".price::attr(data-code)", "A7"),
        ({"selector": "h1", "text": False}, "<h1> Arc  <b>lamp</b></h1>"),
        ("//dt[.='Maker']/following-sibling::dd[1]", "Flos"),
        ("//dt[.='Count']/following-sibling::dd/text()", "12"),
        ({"xpath": "count(//img)"}, 2),
        ({"xpath": "boolean(//video)"}, False),
        ({"xpath": "//p", "multiple": True}, ["", "129 €"]),
        ("//img/@src", "https://shop.test/lamps/1.jpg"),
        ("//a/@data-props", '{"id": 7}'),
        ("a::attr(href)", "https://shop.test/help#fuses"),
        ("a + a::attr(href)", "mailto:a@shop.test"),
        ("img::attr(srcset)", "https://shop.test/lamps/1.jpg 1x, https://shop.test/b,c.jpg 2x"),
        ({"selector": "img", "attr": "src", "absolute": False}, "1.jpg"),
        ({"selector": "dd", "absolute": True}, "https://shop.test/lamps/Flos"),
        ({"regex": r"(\d+) ?W\b", "multiple": True}, ["75"]),
        ({"regex": r"(?P<w>\d+) x (?P<h>\d+)"}, {"w": "40", "h": "60"}),
        ({"regex": r"(?P<w>\d+) x (\d+)"}, "40"),
        ({"regex": r'data-hash="(\w+)', "text": False}, "3W"),
        ({"selector": ".price", "regex": r"\d+"}, "129"),
        ({"selector": "#state", "regex": r'"(\w+)":'}, "sku"),
        ("$.offers.availability", "InStock"),
        ({"jsonpath": "$..price", "multiple": True}, [129]),
        ({"selector": "#state", "jsonpath": "$.sku"}, "a  7"),
        ({"xpath": "//script[@id]/text()", "jsonpath": "$.sku"}, "a  7"),
        ({"selector": "a", "attr": "data-props", "jsonpath": "$.id"}, 7),
        ([".absent", ".sale", {"jsonpath": "$.offers.price"}], 129),
        ({"selector": ["video", "img"], "attr": "src"}, "https://shop.test/lamps/1.jpg"),
        ({"selector": "video", "multiple": True, "fallback": "h1"}, ["Arc lamp"]),
        ({"selector": "dl", "fields": {"a": "dt", "b": "./dd[3]"}}, {"a": "Maker", "b": "12"}),
        ({"fields": {"name": "h1", "gone": "video"}}, {"name": "Arc lamp", "gone": None}),
    ],
)
def test_rule(rule, value):
    assert field(LAMP, rule) == value


LISTING = """<h1>Lamps</h1><table>
<tr class=lamp id=a><td><a href=a>Arc</a><td><s>red</s><s>blue</s><tr><td>tall
<tr class=lamp id=b><td><a href=b>Bud</a><td><tr><td>short</table>"""


@pytest.mark.parametrize("each", [".lamp", "//tr[@id]", "tr:has(a):not(:contains('x'))"])
def test_each_element_is_a_row(each):
    fields = {"id": {"attr": "id"}, "name": "a::text", "note": "./following-sibling::tr[1]"}
    fields |= {"colours": {"selector": "s", "multiple": True}, "kind": "//h1"}
    assert rows(LISTING, each, **fields) == [
        {"id": "a", "name": "Arc", "note": "tall", "colours": ["red", "blue"], "kind": "Lamps"},
        {"id": "b", "name": "Bud", "note": "short", "colours": [], "kind": "Lamps"},
    ]


@pytest.mark.parametrize("each", ["$.items[*]", "$.items"])
def test_each_json_value_is_a_row(each):
    body = {"items": [{"id": 0, "card": "<b>Arc</b>"}, {"id": 1}]}
    card = {"jsonpath": "$.card", "fields": {"name": "b"}}
    assert rows(body, each, id="$.id", key="id", card=card) == [
        {"id": 0, "key": 0, "card": {"name": "Arc"}},
        {"id": 1, "key": 1, "card": None},
    ]
    assert rows(body, each) == body["items"]


def test_each_item_of_a_feed():
    feed = """<?xml version="1.0" encoding="utf-8"?><feed xmlns="http://www.w3.org/2005/Atom">
        <entry><title>Café</title><link href="/a"/><pubDate>today</pubDate></entry></feed>"""
    fields = {"name": "title", "url": "link::attr(href)", "day": "./pubDate"}
    assert rows(page(feed, "application/atom+xml"), "entry", **fields) == [
        {"name": "Café", "url": "https://shop.test/a", "day": "today"}
    ]


def test_audits_and_fill_rates_see_every_row():
    reader = extractor(each=".lamp", extract={"name": "a", "colour": "s"})
    assert reader.fields(page(LISTING)) == {"name": ["Arc", "Bud"], "colour": ["red", None]}
    assert reader.extract(page(LISTING), {"metadata": {}}).empty == {"colour": 1}


@pytest.mark.parametrize(
    "script",
    [
        '[{"name": "a//b"}]',
        '{"name": "a//b", "tags": [1,],};',
        '//<![CDATA[\n{"name": "a//b"}\n//]]>',
        '<![CDATA[{"name": "a//b"}]]>',
        '<!-- {"name": "a//b", /* old */ "text": "two\nlines"} -->',
    ],
)
def test_json_ld_as_sites_write_it(script):
    assert field(f"<script type='application/ld+json'>{script}</script>", "$.name") == "a//b"


def test_what_cannot_be_read_is_reported(monkeypatch):
    [record] = records(page('{"a": ', "application/json"), extract={"a": "$.a"})
    assert record["extracted"] == {"a": None}
    assert record["metadata"]["problems"][0]["reason"] == "not valid JSON"
    monkeypatch.setattr(queries, "REGEX_SECONDS", 0.05)
    [record] = records("a" * 60 + "!", extract={"a": {"regex": "^(a|aa)+$"}})
    assert "took over" in record["metadata"]["problems"][0]["reason"]


def test_json_has_no_infinity():
    assert field(page("[[NaN, 1e999, 1.5]]", "text/plain"), "$[0]") == [None, None, 1.5]


def test_jsonpath_suite():
    for case in json.loads((suite("jsonpath") / "cts.json").read_bytes())["tests"]:
        rule = {"jsonpath": case["selector"], "multiple": True}
        if case.get("invalid_selector"):
            with pytest.raises(ValidationError, match="not a JSONPath"):
                extractor(extract={"it": rule})
        else:
            found = field(page(json.dumps(case["document"]), "application/json"), rule)
            assert found in case.get("results", [case.get("result")]), case["name"]


TAGS = "p div table tr td li ul dl dt dd template svg select noscript iframe x:y a math frameset"
SOUP = [f"<{slash}{tag}>" for tag in TAGS.split() for slash in ("", "/")]
SOUP += ["a", "{", "&", "\0", "<!-- c -->", "<td colspan=3 rowspan=0>", "<a href='//['>"]
SOUP += ["<b itemscope>", "<a itemprop=u href='//['>", "<script type=application/ld+json>"]
EVERYTHING = {
    "nodes": {"xpath": ".//node()", "multiple": True},
    "table": {"selector": "*", "table": True},
    "list": {"xpath": ".//*", "list": True, "multiple": True},
    "json": ["$..a", "a::attr(href)", {"xpath": "//comment()", "attr": "a"}],
}


@given(st.lists(st.sampled_from(SOUP), max_size=25).map("".join), st.sampled_from(["html", "xml"]))
def test_any_markup_gives_records(markup, kind):
    body = page(markup, f"text/{kind}")
    json.dumps(records(body, each="*", extract=EVERYTHING, content="markdown,structured"))
