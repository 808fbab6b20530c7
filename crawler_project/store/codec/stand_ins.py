"""What an exporter is given in place of a value that cannot be built again.

A stand-in has the name of the value's class, its ``str`` and ``repr``, and its fields or elements.
"""

import dataclasses
from abc import ABCMeta
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime, timedelta, tzinfo
from functools import lru_cache
from typing import Any

from scrapy.item import Field, Item, ItemMeta

from crawler_project.store.codec.classes import set_attributes

_SHOWN = "_shown"


class _Shown:
    """Methods that answer from what was stored of the value."""

    def __str__(self) -> str:
        return str(vars(self)[_SHOWN]["str"])

    def __repr__(self) -> str:
        return str(vars(self)[_SHOWN]["repr"])

    def __iter__(self) -> Iterator[Any]:
        yield from vars(self)[_SHOWN]["__iter__"]

    def items(self) -> Iterator[Any]:
        yield from vars(self)[_SHOWN]["items"]


_METHODS = {"str": "__str__", "repr": "__repr__", "__iter__": "__iter__", "items": "items"}


def stand_in_class(
    name: str,
    base: type,
    shown: Mapping[str, Any],
    parents: Sequence[type] = (),
    serialized: Sequence[str] = (),
) -> type:
    """Under the nearest of ``parents`` that runs no code for a subclass, if it is an item's.

    The ``serialized`` fields get a serialiser that changes nothing.
    """
    methods = tuple(method for key, method in _METHODS.items() if key in shown)
    fields = tuple(shown["fields"]) if "fields" in shown else None
    if fields is not None:
        base = next(filter(_can_extend, parents), Item if shown["is_item"] else object)
    return _class(name.partition("#")[0], base, methods, fields, tuple(serialized))


def show(stand_in: object, shown: Mapping[str, Any]) -> None:
    set_attributes(stand_in, {_SHOWN: shown})


def _can_extend(kind: type) -> bool:
    hooks = {"__init_subclass__", "__del__"}
    return (
        (issubclass(kind, Item) or dataclasses.is_dataclass(kind))
        and type(kind) in (type, ABCMeta, ItemMeta)
        and not any(hooks & vars(one).keys() for one in kind.__mro__[:-1])
    )


@lru_cache(maxsize=1024)
def _class(
    name: str,
    base: type,
    methods: tuple[str, ...],
    fields: tuple[str, ...] | None,
    serialized: tuple[str, ...],
) -> type:
    module, _, path = name.partition(":")
    short = path.rpartition(".")[2]
    members = {method: vars(_Shown)[method] for method in methods} | {"__module__": module}
    meta = {
        one: {"serializer": lambda same: same} if one in serialized else {} for one in fields or ()
    }
    if fields is None:
        return type(short, (base,), members)
    if issubclass(base, Item):
        declared = {one: Field(base.fields.get(one, {}) | meta[one]) for one in fields}
        return ItemMeta(short, (base,), members | {"fields": declared})
    specs = [(one, Any, dataclasses.field(metadata=meta[one], kw_only=True)) for one in fields]
    parameters = getattr(base, "__dataclass_params__", None)
    return dataclasses.make_dataclass(
        *(short, specs),
        bases=(base,),
        namespace=members,
        init=False,
        repr=False,
        eq=False,
        frozen=bool(parameters and parameters.frozen),
    )


@dataclasses.dataclass(frozen=True, repr=False)
class FixedZone(tzinfo):
    """A time zone of another library, as it was at one moment."""

    offset: timedelta | None
    name: str | None
    daylight: timedelta | None
    text: str

    def utcoffset(self, dt: datetime | None) -> timedelta | None:
        return self.offset

    def tzname(self, dt: datetime | None) -> str | None:
        return self.name

    def dst(self, dt: datetime | None) -> timedelta | None:
        return self.daylight

    def __repr__(self) -> str:
        return self.text


def in_order(built: Any, elements: list[Any]) -> Any:
    """The set, or an equal one that iterates as the stored one did, which a new process may not."""
    if list(built) == elements:
        return built
    base: Any = type(built)
    ordered = base.__new__(_ORDERED[base], elements)
    base.__init__(ordered, *([elements] if base is set else []))
    text = f"{{{repr(elements)[1:-1]}}}"
    show(ordered, {"__iter__": elements, "repr": text if base is set else f"frozenset({text})"})
    return ordered


def _ordered_class(base: type) -> type:
    members = {method: vars(_Shown)[method] for method in ("__iter__", "__repr__")}
    members["__new__"] = lambda _, elements=(): base(elements)
    members["__reduce_ex__"] = lambda self, _: (base, (list(self),))
    return type(base.__name__, (base,), members)


_ORDERED = {base: _ordered_class(base) for base in (set, frozenset)}
