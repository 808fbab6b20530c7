"""Finds a loaded class by its stored name, and reads and writes its instances' attributes."""

import secrets
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from types import BuiltinFunctionType, MemberDescriptorType
from typing import Any

from itemadapter import ItemAdapter

_IMMUTABLE_TYPE, _HEAP_TYPE = 1 << 8, 1 << 9
_RUN = secrets.token_hex(4)
_MAX_LOCAL_CLASSES = 10_000
_local_classes: dict[str, type] = {}
"""By reference. A class that a callback defined would be gone before its items are exported."""


def name_of(kind: type) -> str:
    return f"{kind.__module__}:{kind.__qualname__}"


def reference_to(kind: type) -> str:
    """Its name. If no module has it by that, also its fields and a key that holds in this run."""
    name = name_of(kind)
    if _in_module(name) is kind:
        return name
    reference = f"{name}#{_signature(kind)}#{_RUN}{id(kind):x}"
    if len(_local_classes) < _MAX_LOCAL_CLASSES:
        _local_classes[reference] = kind
    return reference


class ClassFinder:
    """Resolves references. It remembers a miss, so it should last for one pass over the store."""

    def __init__(self) -> None:
        self._found: dict[str, type | None] = {}

    def find(self, reference: str) -> type | None:
        if "#" not in reference:
            return _in_module(reference)
        if reference in _local_classes:
            return _local_classes[reference]
        wanted = reference.rpartition("#")[0]
        if wanted not in self._found:
            name, _, signature = wanted.partition("#")
            # Each of Scrapy's item classes has a hidden twin, which differs only in `__name__`.
            named = [one for one in _subclasses(object) if name_of(one) == name]
            alike = [k for k in named if name.endswith(k.__name__) and _signature(k) == signature]
            self._found[wanted] = alike[-1] if alike else None
        return self._found[wanted]

    def require(self, reference: str) -> type:
        if kind := self.find(reference):
            return kind
        raise TypeError(f"the spider has not imported a class {reference.partition('#')[0]}")


def _in_module(name: str) -> type | None:
    module, _, path = name.partition(":")
    found = sys.modules.get(module)
    for part in path.split("."):
        # Not getattr, on which a module may import.
        found = getattr(found, "__dict__", {}).get(part)
    return found if issubclass(type(found), type) else None  # type: ignore[return-value]


def _subclasses(kind: type) -> Iterator[type]:
    subclass: type
    for subclass in type.__subclasses__(kind):
        if subclass.__base__ is kind:
            yield subclass
            yield from _subclasses(subclass)


def _signature(kind: type) -> str:
    if ItemAdapter.is_item_class(kind):
        return ",".join(map(str, ItemAdapter.get_field_names_from_class(kind) or ()))
    return ",".join(vars(kind).get("_fields", ())) if issubclass(kind, tuple) else ""


@lru_cache(maxsize=1024)
def can_rebuild(kind: type, base: type) -> bool:
    """Whether an instance is a ``base`` with attributes, and runs no code by merely existing."""
    # A callable could be put where an exporter looks for a field's serialiser.
    hooks = {"__del__", "__call__"} | (
        set() if ItemAdapter.is_item_class(kind) else {"__getattr__"}
    )
    own = [one for one in kind.__mro__ if one not in base.__mro__ and one.__module__ != "typing"]
    return kind is not object and not any(
        one.__flags__ & (_HEAP_TYPE | _IMMUTABLE_TYPE) != _HEAP_TYPE
        or isinstance(vars(one).get("__new__"), BuiltinFunctionType)
        or hooks & vars(one).keys()
        for one in own
    )


@lru_cache(maxsize=1024)
def _slots(kind: type) -> dict[str, MemberDescriptorType]:
    return {
        name: member
        for one in reversed(kind.__mro__)
        if "__slots__" in vars(one)
        for name, member in vars(one).items()
        if isinstance(member, MemberDescriptorType)
    }


def attributes_of(instance: object) -> dict[str, Any]:
    attributes = dict(_dict_of(instance))
    for name, slot in _slots(type(instance)).items():  # type: ignore[arg-type]
        with suppress(AttributeError):
            attributes[name] = slot.__get__(instance)
    return attributes


def set_attributes(instance: object, attributes: Mapping[str, Any]) -> None:
    """Past ``__setattr__``, and so past validators and frozen classes."""
    slots, own = _slots(type(instance)), _dict_of(instance)  # type: ignore[arg-type]
    for name, value in attributes.items():
        if name in slots:
            slots[name].__set__(instance, value)
        else:
            own[name] = value


def _dict_of(instance: object) -> dict[str, Any]:
    return object.__getattribute__(instance, "__dict__") if type(instance).__dictoffset__ else {}
