"""The standard library's types that are stored by their content, under the name of the type."""

from base64 import b64decode, b64encode
from collections import OrderedDict, defaultdict, deque
from collections.abc import Callable
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal
from functools import lru_cache, partial
from pathlib import Path, PurePosixPath, PureWindowsPath
from types import SimpleNamespace
from typing import Any, NamedTuple
from uuid import UUID
from zoneinfo import ZoneInfo

TAG = "$type"
"""The key that tells any other value from a plain dict."""


class ImmutableType(NamedTuple):
    """How to take a value's content, and how to build the value from that."""

    content: Callable[[Any], Any]
    build: Callable[[Any], Any]


class MutableType(NamedTuple):
    """A container, which is filled after it is made, because it may hold itself."""

    content: Callable[[Any], Any]
    fill: Callable[[Any, Any], None]


def _base64(value: bytes) -> str:
    return b64encode(value).decode()


def _clock_content(kind: Any, value: Any) -> Any:
    text = kind.isoformat(value)
    return [text, value.tzinfo, value.fold] if value.tzinfo or value.fold else text


def _build_clock(kind: Any, content: Any) -> Any:
    if isinstance(content, str):
        return kind.fromisoformat(content)
    text, zone, fold = content
    return kind.fromisoformat(text).replace(tzinfo=zone, fold=fold)


def _elements(kind: Any, value: Any) -> list[Any]:
    return list(kind.__iter__(value))


def _pairs(kind: Any, value: Any) -> list[Any]:
    return [list(pair) for pair in kind.items(value)]


def _fill_pairs(kind: Any, target: Any, pairs: list[Any]) -> None:
    for key, value in pairs:
        kind.__setitem__(target, key, value)


_FACTORIES = {
    repr(one): one for one in (None, list, set, dict, tuple, int, float, str, bool, Decimal, deque)
}


def _defaultdict_content(value: Any) -> list[Any]:
    if repr(value.default_factory) not in _FACTORIES:
        raise TypeError("the factory of a defaultdict is not data")
    return [repr(value.default_factory), _pairs(dict, value)]


def _fill_defaultdict(target: Any, content: list[Any]) -> None:
    defaultdict.__init__(target, _FACTORIES[content[0]], content[1])


IMMUTABLE: dict[type, ImmutableType] = {
    # JSON would join two halves of a surrogate pair, and refuse an integer of 4,301 digits.
    str: ImmutableType(
        lambda text: _base64(str.encode(text, errors="surrogatepass")),
        lambda content: b64decode(content).decode(errors="surrogatepass"),
    ),
    int: ImmutableType(hex, partial(int, base=16)),
    float: ImmutableType(float.__float__, float),
    complex: ImmutableType(complex.__repr__, complex),
    Decimal: ImmutableType(Decimal.__str__, Decimal),
    bytes: ImmutableType(_base64, b64decode),
    tuple: ImmutableType(partial(_elements, tuple), tuple),
    frozenset: ImmutableType(partial(_elements, frozenset), frozenset),
    range: ImmutableType(lambda one: [one.start, one.stop, one.step], lambda parts: range(*parts)),
    date: ImmutableType(date.isoformat, date.fromisoformat),
    **{
        kind: ImmutableType(partial(_clock_content, kind), partial(_build_clock, kind))
        for kind in (datetime, time)
    },
    timedelta: ImmutableType(
        lambda span: list(timedelta.__reduce__(span)[1]), lambda parts: timedelta(*parts)
    ),
    timezone: ImmutableType(lambda zone: list(zone.__reduce__()[1]), lambda its: timezone(*its)),
    ZoneInfo: ImmutableType(lambda zone: zone.key, ZoneInfo),
    **{
        kind: ImmutableType(str, kind)
        for kind in (UUID, PurePosixPath, PureWindowsPath, type(Path()))
    },
}

MUTABLE: dict[type, MutableType] = {
    list: MutableType(partial(_elements, list), list.extend),
    set: MutableType(partial(_elements, set), set.update),
    **{
        kind: MutableType(partial(_pairs, kind), partial(_fill_pairs, kind))
        for kind in (dict, OrderedDict)
    },
    defaultdict: MutableType(_defaultdict_content, _fill_defaultdict),
    deque: MutableType(
        lambda one: [_elements(deque, one), one.maxlen],
        lambda target, content: deque.__init__(target, *content),
    ),
    bytearray: MutableType(_base64, lambda target, text: bytearray.extend(target, b64decode(text))),
    SimpleNamespace: MutableType(
        lambda one: dict(vars(one)), lambda target, content: vars(target).update(content)
    ),
}

BY_NAME = {kind.__name__: kind for kind in (*IMMUTABLE, *MUTABLE, object)}

_COPIED = (str, int, float, complex, Decimal, bytes, tuple, frozenset)
_REDUCED = (datetime, date, time, timedelta)


@lru_cache(maxsize=1024)
def base_of(kind: type) -> type:
    """The type that holds the content of a subclass's instances, or ``object``."""
    return next(one for one in kind.__mro__ if one in (*_COPIED, *_REDUCED, *MUTABLE, object))


def new_instance(kind: type, base: Any, value: Any = None) -> Any:
    """An instance that no code of ``kind`` has made. It equals ``value``, if that is immutable."""
    if base in _REDUCED:
        return base.__new__(kind, *value.__reduce_ex__(4)[1])
    return base.__new__(kind, value) if base in _COPIED else base.__new__(kind)
