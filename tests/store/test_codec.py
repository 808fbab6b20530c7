import dataclasses
import enum
import json
import sys
import threading
from datetime import datetime

import pytest
from dateutil import tz
from hypothesis import given
from hypothesis import strategies as st

from crawler_project.store.codec import classes
from crawler_project.store.codec.classes import ClassFinder
from crawler_project.store.codec.decoder import ValueDecoder
from crawler_project.store.codec.encoder import Fidelity, encode
from tests.addon.ordinary import zoo

calls = []


class Canary:
    def __new__(cls, *arguments):
        calls.append("new")
        return super().__new__(cls)

    def __setattr__(self, name, value):
        calls.append("setattr")

    def __setstate__(self, state):
        calls.append("setstate")


class Finaliser:
    def __del__(self):
        calls.append("del")


class Access(enum.Flag):
    READ = 1
    WRITE = 2


def read(node):
    return ValueDecoder(ClassFinder()).read(node if isinstance(node, str) else json.dumps(node))


def again(value, fidelity=Fidelity.SAME):
    return read(encode(value, fidelity))


_KEYS = st.one_of(
    *(st.none(), st.booleans(), st.integers(), st.floats(allow_nan=False), st.binary()),
    *(st.text(st.characters(codec=None)), st.just("$type"), st.uuids(), st.timedeltas()),
    st.datetimes(timezones=st.none() | st.timezones()),
)


@given(
    st.recursive(
        _KEYS,
        lambda inner: st.lists(inner) | st.tuples(inner) | st.dictionaries(_KEYS, inner),
        max_leaves=8,
    )
)
def test_a_value_reads_back_the_same(value):
    assert ascii(again(value)) == ascii(value)


def test_items_read_back_without_their_code_running_again():
    values = zoo.data_values() | {"flags": Access.READ | Access.WRITE}
    values |= {"frozen": zoo.Frozen("a", zoo.Offer("b", None))}
    copy = again(values)
    assert ascii(copy) == ascii(values)
    assert copy["nested"] == values["nested"]
    assert copy["enum"] is zoo.Colour.RED
    assert type(copy["word"]) is zoo.Word


def test_what_was_shared_is_shared():
    offer = zoo.Offer("a", [])
    offer.value.append(offer)
    first, second = again([offer, offer])
    assert first is second is first.value[0]


@pytest.mark.parametrize("value", [zoo.Money(1), datetime(2020, 1, 2, tzinfo=tz.tzoffset("X", 60))])
def test_what_is_not_only_data_can_still_be_copied(value):
    with pytest.raises(TypeError, match="is not data"):
        encode(value, Fidelity.SAME)
    assert repr(again(value, Fidelity.COPY)) == repr(value)


@pytest.mark.parametrize("value", [threading.Lock(), len, zoo.Money, zoo.Money(threading.Lock())])
def test_anything_else_has_only_a_stand_in(value):
    with pytest.raises(TypeError, match="is not data"):
        encode(value, Fidelity.COPY)
    assert [str(one) for one in again([value], Fidelity.EXPORT)] == [str(value)]


def test_a_new_process_finds_a_local_class_by_its_name_and_fields(monkeypatch):
    kinds = [dataclasses.make_dataclass("Row", [name]) for name in ("a", "b")]
    text = encode([kind(1) for kind in kinds], Fidelity.SAME)
    monkeypatch.setattr(classes, "_local_classes", {})
    assert [type(row) for row in read(text)] == kinds


def test_an_item_in_a_request_of_the_last_release_is_not_built_twice():
    fields = {"name": "a", "value": None, "price": 9.5, "label": "A"}
    assert read({"$type": "item", "class": f"{zoo.__name__}:Offer", "value": fields}).price == 9.5
    model = read({"$type": "item", "class": f"{zoo.__name__}:Model", "value": {"name": "a!"}})
    assert model.name == "a!"


def test_a_name_in_the_store_imports_and_calls_nothing():
    node = {"$type": "object", "base": "object", "value": None, "attributes": {"a": 1}}
    assert read(node | {"class": f"{__name__}:Canary"}).a == 1
    for name in (
        f"{__name__}:Finaliser",
        "weakref:finalize",
        "this:Zen",
        "os:system",
        "_io:FileIO",
    ):
        with pytest.raises(TypeError):
            read(node | {"class": name})
    assert not calls
    assert "this" not in sys.modules


def test_a_request_in_an_item_is_built_from_its_address_alone():
    value = {"url": "http://a.test/", "encoding": "cp720"}
    assert (
        read({"$type": "Request", "class": "a:B", "shown": {}, "value": value}).encoding == "utf-8"
    )
