from dataclasses import dataclass

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scrapy import Field, Item
from scrapy.exceptions import DropItem

from crawler_project.clean import DropError
from crawler_project.job.options.model import JobOptions
from crawler_project.pipelines.clean import ItemCleaner


def clean(item, *steps):
    return ItemCleaner(JobOptions.model_validate({"clean": steps}).clean).clean(item)


def record(fields, *steps, **rest):
    item = {"final_url": "https://shop.test/", "extracted": fields, "metadata": {}} | rest
    return clean(item, *steps).item


@pytest.mark.parametrize(
    ("step", "before", "after"),
    [
        ("trim", {"a": [" x\xa0\n y\u200b"], "b": 1}, {"a": ["x y"], "b": 1}),
        ({"trim": "a"}, {"a": " x", "b": " y"}, {"a": "x", "b": " y"}),
        ("strip_html", {"a": "<p>x &amp; <b>y</b><script>z</script>"}, {"a": "x & y"}),
        ("strip_html", {"a": "1 < 2 ?a&copy=2"}, {"a": "1 < 2 ?a&copy=2"}),
        ({"redact": ["ssns"]}, {"a": "a@b.test 078-05-1120"}, {"a": "a@b.test [ssn]"}),
        ({"date": {"fields": "a", "order": "DMY"}}, {"a": "3/4/2024"}, {"a": "2024-04-03"}),
        ("price", {"price": None}, {"price": None, "price_currency": None}),
        ({"price": "a"}, {"a": ["£1", "2 €"]}, {"a": [1, 2], "a_currency": ["GBP", "EUR"]}),
        ({"price": "a"}, {"a": "$1", "a_currency": "CAD"}, {"a": 1, "a_currency": "CAD"}),
        ({"price": "a.b"}, {"a": [{"b": "£1"}]}, {"a": [{"b": 1, "b_currency": "GBP"}]}),
        ({"types": {"a": "int", "b": "bool"}}, {"a": ["1"], "b": ""}, {"a": [1], "b": None}),
        ({"required": ["a", "b"]}, {"a": 0, "b": False}, {"a": 0, "b": False}),
        ({"keep": "a"}, {"a": 1, "a_currency": "EUR", "b": 2}, {"a": 1, "a_currency": "EUR"}),
        ({"rename": {"a": "b", "b": "a"}}, {"a": 1, "b": 2}, {"b": 1, "a": 2}),
        ({"rename": {"a": "b"}}, {"a": 1, "a_currency": "X", "b": 2}, {"b": 1, "b_currency": "X"}),
        ({"defaults": {"a": 1, "b": 1, "c": 1}}, {"a": 0, "b": ""}, {"a": 0, "b": 1, "c": 1}),
        ({"word_count": "a"}, {"a": "it's — 電気"}, {"a": "it's — 電気", "a_word_count": 3}),
        ("word_count", {"a": ["x y", "z"]}, {"a": ["x y", "z"], "word_count": 3}),
    ],
)
def test_step(step, before, after):
    assert record(before, step)["extracted"] == after


def test_steps_run_in_the_order_given():
    fill, insist = {"defaults": {"a": "x"}}, {"required": "a"}
    assert record({"a": " "}, fill, insist)["extracted"] == {"a": "x"}
    with pytest.raises(DropItem, match=r"^required: a$"):
        record({"a": " "}, insist, fill)


def test_an_unreadable_value_stays_and_is_reported():
    steps = ["date", {"rename": {"date": "day"}}]
    cleaned = record({"date": "3/4/2024"}, *steps)
    [problem] = cleaned["metadata"]["problems"]
    assert cleaned["extracted"] == {"day": "3/4/2024"}
    assert (problem["field"], problem["step"], problem["original"]) == ("day", "date", "3/4/2024")
    cleared = record({"date": "3/4/2024"}, *steps, "clear_unreadable")
    assert (cleared["extracted"], cleared["metadata"]) == ({"day": None}, cleaned["metadata"])


@pytest.mark.parametrize("steps", [("price", "redact"), ("redact", "price")])
def test_redaction_reaches_content_and_reports(steps):
    cleaned = record({"price": "ask jo@shop.test"}, *steps, text="jo@shop.test", links=["/a"])
    assert "jo@" not in str(cleaned)


def test_words_of_the_content():
    cleaned = record({}, "word_count", {"word_count": "markdown"}, markdown="# An [arc](/a) lamp")
    assert cleaned["extracted"] == {"word_count": 3, "markdown_word_count": 3}


@given(st.text(), st.text())
def test_keys_are_equal_as_their_values_are(one, other):
    keys = [clean({"a": f"x{text}", "b": id(text)}, {"unique": "a"}).keys for text in (one, other)]
    assert (keys[0] == keys[1]) == (one == other)
    assert -(2**63) <= keys[0][0] < 2**63


def test_a_blank_key_repeats_nothing():
    assert not clean({"a": None}, {"unique": "a"}).keys


@given(st.text())
def test_trimming_twice_changes_nothing(text):
    assert clean({"a": text}, "trim") == clean({"a": text}, "trim", "trim")


def at_most(fields, watts=100):
    if fields["watts"] > watts:
        raise DropError("too bright")
    fields["checked"] = True


def test_a_users_own_step():
    path = f"{__name__}.at_most"
    assert record({"watts": 75}, path)["extracted"] == {"watts": 75, "checked": True}
    with pytest.raises(DropItem, match="too bright"):
        record({"watts": 75}, {path: {"watts": 60}})


class LampItem(Item):
    price = Field()


@dataclass
class Lamp:
    price: object


@dataclass(frozen=True)
class FrozenLamp:
    price: object


@pytest.mark.parametrize("kind", [dict, LampItem, Lamp])
def test_an_item_keeps_its_class(kind):
    assert clean(kind(price=" 5 "), {"types": {"price": "int"}}).item == kind(price=5)


@pytest.mark.parametrize("kind", [dict, LampItem, Lamp, FrozenLamp])
def test_an_item_that_cannot_hold_its_fields_becomes_a_dict(kind):
    assert clean(kind(price="£5"), "price").item == {"price": 5, "price_currency": "GBP"}
    assert clean(kind(price=5), {"rename": {"price": "cost"}}).item == {"cost": 5}
