"""Values to JSON."""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime, time, timezone
from enum import Enum, auto
from itertools import islice
from typing import Any
from zoneinfo import ZoneInfo

from itemadapter import ItemAdapter
from scrapy import Item, Request
from scrapy.http import Response

from crawler_project.meta import MetaKey
from crawler_project.store.codec.classes import attributes_of, can_rebuild, name_of, reference_to
from crawler_project.store.codec.standard_types import IMMUTABLE, MUTABLE, TAG, base_of

_HAS_PAIR = re.compile("[\ud800-\udbff][\udc00-\udfff]").search
_MAX_BITS = 2000
_MAX_ELEMENTS = 100_000
"""Of an iterator, which may never end."""


class Fidelity(Enum):
    """How near to the value what is read back must be."""

    SAME = auto()
    """Only data, for which a copy is as good as the value."""
    COPY = auto()
    """Also objects that consist of data, and other libraries' time zones as fixed offsets."""
    EXPORT = auto()
    """Anything, since what cannot be built again is read back as a stand-in."""


def encode(value: Any, fidelity: Fidelity) -> str:
    """The value as JSON. Dicts and lists of JSON's own types are written as they are.

    Raises ``TypeError`` or ``RecursionError`` for a value that cannot be stored so.
    """
    return json.dumps(_Encoder(fidelity, value).encode(value), default=_Node.as_json)


class _Node:
    """A value that has an identity. It is given a number if it is met again."""

    __slots__ = ("encoded", "number", "value")

    def __init__(self, value: Any) -> None:
        self.value = value  # While it lives, no other object has its id.
        self.number: int | None = None
        self.encoded: Any = None

    def as_json(self) -> Any:
        if self.number is None:
            return self.encoded
        return {TAG: "shared", "number": self.number, "value": self.encoded}


class _Encoder:
    def __init__(self, fidelity: Fidelity, root: Any) -> None:
        self._fidelity = fidelity
        self._root = root
        self._nodes: dict[int, _Node] = {}
        self._shared = 0

    def encode(self, value: Any) -> Any:
        kind = type(value)
        if (
            (kind is str and (value.isascii() or not _HAS_PAIR(value)))
            or (kind is int and value.bit_length() < _MAX_BITS)
            or kind in (float, bool, type(None))
        ):
            return value
        if kind in IMMUTABLE and (kind is not ZoneInfo or value.key):
            return {TAG: kind.__name__, "value": self._content(kind, value)}
        if node := self._nodes.get(id(value)):
            if node.number is None:
                node.number = self._shared = self._shared + 1
            return {TAG: "again", "number": node.number}
        node = self._nodes[id(value)] = _Node(value)
        node.encoded = self._first_time(kind, value)
        return node

    def _first_time(self, kind: type, value: Any) -> Any:
        if kind is list:
            return [self.encode(inner) for inner in value]
        if kind is dict and TAG not in value and all(map(_is_plain_key, value)):
            return {key: self.encode(inner) for key, inner in value.items()}
        try:
            if kind in MUTABLE:
                return {TAG: kind.__name__, "value": self._content(kind, value)}
            return self._instance(kind, base_of(kind), value)
        except TypeError:
            if self._fidelity is not Fidelity.EXPORT or not isinstance(value, dict):
                raise
            # A defaultdict whose factory is a function.
            content = self._content(dict, value)
            return self._object(kind, dict, content) | {"shown": self.encode(_texts(value))}

    def _content(self, base: type, value: Any) -> Any:
        if base is object:
            return None
        content = (IMMUTABLE.get(base) or MUTABLE[base]).content(value)
        if base in (datetime, time) and not _is_standard(value.tzinfo):
            return [content[0], self._zone(value), content[2]]
        return self.encode(content)

    def _zone(self, moment: datetime | time) -> Any:
        if self._fidelity is Fidelity.SAME:
            raise TypeError(f"a {type(moment.tzinfo).__name__} is not data")
        facts = [moment.utcoffset(), moment.tzname(), moment.dst(), repr(moment.tzinfo)]
        return {TAG: "zone", "value": self.encode(facts)}

    def _object(self, kind: type, base: type, content: Any) -> dict[str, Any]:
        return {TAG: "object", "class": reference_to(kind), "base": base.__name__, "value": content}

    def _instance(self, kind: type, base: type, value: Any) -> Any:
        is_export, is_whole = self._fidelity is Fidelity.EXPORT, can_rebuild(kind, base)
        if is_export and isinstance(value, Request | Response):
            return self._message(value)
        is_item, is_member = ItemAdapter.is_item(value), isinstance(value, Enum)
        if base is str and not (is_whole or is_member) and not is_export:
            return self.encode(str(value))  # As lxml's strings, which know their element.
        is_data = is_item or base is not object or self._fidelity is not Fidelity.SAME
        if not (is_export or is_member or (is_whole and is_data)):
            raise TypeError(f"a {kind.__name__} is not data")
        node = self._object(kind, base, self._content(base, value))
        if is_member:
            name = value.name
            node["member"] = name if name in type(value).__members__ else self.encode(value.value)
        elif is_whole and (is_item or not is_export):
            node["attributes"] = self.encode(attributes_of(value))
        elif is_whole:
            node |= self._attributes_if_data(value)
        if is_export:
            is_known = is_member or "attributes" in node
            node["shown"] = self.encode(self._shown(value, base, is_known=is_known))
        return node

    def _attributes_if_data(self, value: Any) -> dict[str, Any]:
        """An object's methods would fail on a stand-in among its attributes."""
        known, self._fidelity = len(self._nodes), Fidelity.COPY
        try:
            return {"attributes": self.encode(attributes_of(value))}
        except (TypeError, RecursionError):
            while len(self._nodes) > known:
                self._nodes.popitem()
            return {}
        finally:
            self._fidelity = Fidelity.EXPORT

    def _shown(self, value: Any, base: type, *, is_known: bool) -> dict[str, Any]:
        """What a stand-in needs. Even a class that is loaded now may not be in a later run."""
        shown: dict[str, Any] = {} if value is self._root else _texts(value)
        if base is not object:
            return shown
        with suppress(Exception):
            if ItemAdapter.is_item(value):
                adapter = ItemAdapter(value)
                shown |= {"fields": list(adapter.field_names()), "is_item": isinstance(value, Item)}
                if not isinstance(value, Item):
                    own = attributes_of(value) if is_known else ()
                    shown["values"] = {name: adapter[name] for name in adapter if name not in own}
                elif not is_known:
                    shown["values"] = {"_values": dict(value)}
            elif not is_known and hasattr(value, "__iter__"):
                if hasattr(value, "items"):
                    shown["items"] = list(value.items())
                shown["__iter__"] = list(islice(value, _MAX_ELEMENTS))
        return shown

    def _message(self, value: Request | Response) -> dict[str, Any]:
        is_request = isinstance(value, Request)
        names = ("url", "method" if is_request else "status")
        return {
            TAG: "Request" if is_request else "Response",
            "class": name_of(type(value)),
            "value": self.encode({name: getattr(value, name) for name in names}),
            "shown": self.encode(_texts(value)),
        }


def _is_standard(zone: Any) -> bool:
    return zone is None or type(zone) is timezone or (type(zone) is ZoneInfo and bool(zone.key))


def _is_plain_key(key: Any) -> bool:
    return type(key) in (str, MetaKey) and (key.isascii() or not _HAS_PAIR(key))


def _texts(value: Any) -> dict[str, Any]:
    return {"str": text_of(value), "repr": text_of(value, repr)}


def text_of(value: Any, write: Callable[[Any], str] = str) -> str:
    """``str(value)``, even if the value's own method fails."""
    try:
        return str.__str__(write(value))
    except Exception:
        return object.__repr__(value)
