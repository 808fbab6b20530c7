"""Markup between digits, from a page through extraction to the cleaned record."""

import pytest

from crawler_project.job.extractor import RecordExtractor
from crawler_project.job.options.model import JobOptions
from crawler_project.pipelines.clean import ItemCleaner
from crawler_project.web.page import Page

TWINS = """<span class="a-offscreen">$1,024.95</span><span aria-hidden="true"><span>$</span><span
class="a-price-whole">1,024{}</span><span class="a-price-fraction">95</span></span>"""


def record(markup, extract, *clean):
    options = JobOptions.model_validate({"extract": extract, "clean": clean})
    body = f'<div id="p">{markup}</div>'.encode()
    page = Page("https://shop.test/", 200, {"content-type": "text/html; charset=utf-8"}, body)
    envelope = {"final_url": page.url, "metadata": {}}
    [item] = RecordExtractor(options, None).extract(page, envelope).records
    return ItemCleaner(options.clean).clean(item).item


@pytest.mark.parametrize(
    ("markup", "amount"),
    [
        ("$24<sup>95</sup>", 24.95),
        ("<sup>$</sup>24<sup>95</sup>", 24.95),
        ("$24.<sup>95</sup>", 24.95),
        ("$<b>24</b> <sup>.95</sup>", 24.95),
        ("1.299<sup>95</sup> €", 1299.95),
        ("24<sup>€95</sup>", 24.95),
        ("24 €<sup>95</sup>", 24.95),
        ("24<small>95 zł</small>", 24.95),
        ("<span>$</span><span>24</span><span>95</span>", 24.95),
        ('<div>$24</div>\n<div class="price-cents">95</div>', 24.95),
        ("$<span>24</span>.<span>95</span>", 24.95),
        ("<span>1</span><span>299</span> Kč", 1299),
        (TWINS.format("<span>.</span>"), 1024.95),
        (TWINS.format(""), 1024.95),
        ("12 €/m<sup>2</sup>", 12),
        ("$24<sup>1</sup>", 24),
        ("$24<sup>*</sup>", 24),
        ("$24.95<sup>12</sup>", 24.95),
        ("$<b>24</b>.<b>95</b><sup>12</sup>", 24.95),
        ('$24<sup><a href="#note">12</a></sup>', 24),
        ('$24<a href="#note"><sup>12</sup></a>', 24),
        ("$24<sup>[12]</sup>", 24),
        ("$24<sup>20%</sup>", 24),
        ("<span>$24.95</span><span>3 left</span>", 24.95),
        ("$24<sup>95</sup> – $30<sup>00</sup>", None),
        ("<del>30</del><span>25</span> €", None),
        ("<del>130</del> <ins>125</ins> €", None),
        ("<span>$24</span> <span>95</span>", None),
        ("<span>$24</span><span>5</span>", None),
    ],
)
def test_price(markup, amount):
    cleaned = record(markup, {"price": "#p"}, "price", "clear_unreadable")
    assert cleaned["extracted"]["price"] == amount
    assert ("problems" in cleaned["metadata"]) == (amount is None)


def test_only_fields_that_are_cleaned_as_prices_change():
    extract = {
        "text": "#p",
        "cost": ["#none", {"selector": "#p", "regex": r"\$\S+"}],
        "offer": {"selector": "body", "fields": {"price": "#p"}},
    }
    steps = ({"rename": {"cost": "price"}}, {"price": ["price", "offer.price"]})
    fields = record("$24<sup>95</sup>", extract, *steps)["extracted"]
    assert (fields["text"], fields["price"], fields["offer"]["price"]) == ("$2495", 24.95, 24.95)


@pytest.mark.parametrize(
    ("markup", "rule", "name", "value"),
    [
        ("<ul><li>{}</ul>", {"selector": "ul", "list": True}, "f", [24.95]),
        ("<dl><dt>a<dd>{}</dl>", {"selector": "dl", "list": True}, "f.a", {"a": 24.95}),
        (
            "<table><tr><th>a<th>b<tr><td>{0}<td>{0}</table>",
            {"selector": "table", "table": True},
            "f.a",
            [{"a": 24.95, "b": "$2495"}],
        ),
        ("{}", {"xpath": "normalize-space(//div[contains(@id, 'p')])"}, "f", 24.95),
        ("<b hidden>{}</b>", {"xpath": "string(//b)"}, "f", 24.95),
        ("<b title=5>{}</b>", {"xpath": "string(//b/@title)"}, "f", 5),
    ],
)
def test_other_rules_keep_the_cents_apart(markup, rule, name, value):
    cleaned = record(markup.format("$24<sup>95</sup>"), {"f": rule}, {"types": {name: "float"}})
    assert cleaned["extracted"]["f"] == value


@pytest.mark.parametrize(
    ("markup", "value"),
    [("85 m<sup>2</sup>", 85), ("1,204<sup>[3]</sup>", 1204), ("10<sup>12</sup>", "10¹²")],
)
def test_raised_digits_are_no_part_of_a_number(markup, value):
    assert record(markup, {"n": "#p"}, {"types": {"n": "int"}})["extracted"]["n"] == value
