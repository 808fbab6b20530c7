"""The one type that holds every value of a field."""

import json
from enum import Enum, auto
from typing import Any

_MAX_DEPTH = 4
_MAX_KEYS = 100
"""A mapping with more keys than this has data for keys, and is no structure."""

as_json = json.JSONEncoder(ensure_ascii=False).encode


class Kind(Enum):
    BOOLEAN = auto()
    INTEGER = auto()
    REAL = auto()
    TEXT = auto()
    """Also what mixed values become, each as JSON unless it is text already."""
    TIME = auto()
    LIST = auto()
    STRUCT = auto()


class _Long:
    """Stands for an integer that a float would round."""


class Shape:
    """``add`` every value, and then ask for the ``kind``."""

    def __init__(self, fixed: Kind | None = None) -> None:
        self.fields: dict[str, Shape] = {}
        self._fixed = fixed
        self._types: set[type] = set()
        self._element: Shape | None = None

    @property
    def element(self) -> "Shape":
        self._element = self._element or Shape()
        return self._element

    def add(self, value: Any, depth: int = 0) -> None:
        if value is None or self._fixed:
            return
        kind = type(value)
        if kind is int and not -(2**53) <= value <= 2**53:
            kind = _Long if -(2**63) <= value < 2**63 else str
        elif kind in (list, dict) and (depth == _MAX_DEPTH or len(self.fields) > _MAX_KEYS):
            self._fixed = Kind.TEXT
        elif kind is list:
            for element in value:
                self.element.add(element, depth + 1)
        elif kind is dict:
            for name, inner in value.items():
                if name not in self.fields:
                    self.fields[name] = Shape()
                self.fields[name].add(inner, depth + 1)
        self._types.add(kind)

    def kind(self) -> Kind:
        types = self._types
        if self._fixed:
            return self._fixed
        if dict in types:
            # Readers that ignore case refuse a structure with both "a" and "A".
            names = {name.casefold() for name in self.fields if name}
            regular = len(types) == 1 and 0 < len(names) == len(self.fields) <= _MAX_KEYS
            return Kind.STRUCT if regular else Kind.TEXT
        if list in types:
            # A single value among lists becomes a list of one.
            self.element._types |= types - {list}
            return Kind.LIST
        if types == {bool}:
            return Kind.BOOLEAN
        if types and types <= {int, _Long}:
            return Kind.INTEGER
        return Kind.REAL if types and types <= {int, float} else Kind.TEXT


def as_text(value: Any) -> str | None:
    return value if value is None or isinstance(value, str) else as_json(value)
