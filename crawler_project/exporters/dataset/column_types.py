"""The one type that holds every value of a field."""

import json
from enum import Enum, auto
from typing import Any

_MAX_DEPTH = 4
_MAX_KEYS = 100
"""A mapping with more keys than this has data for keys, and is no structure."""

as_json = json.JSONEncoder(ensure_ascii=False).encode


class ColumnType(Enum):
    BOOLEAN = auto()
    INTEGER = auto()
    REAL = auto()
    TEXT = auto()
    """Also what mixed values become, each as JSON unless it is text already."""
    TIME = auto()
    LIST = auto()
    STRUCT = auto()


class _LongInteger:
    """Stands for an integer that a float would round."""


class ColumnTypeInferrer:
    """``add`` every value, and then ask for the ``kind``."""

    def __init__(self, fixed: ColumnType | None = None) -> None:
        self.fields: dict[str, ColumnTypeInferrer] = {}
        self._fixed = fixed
        self._types: set[type] = set()
        self._element: ColumnTypeInferrer | None = None

    @property
    def element(self) -> "ColumnTypeInferrer":
        self._element = self._element or ColumnTypeInferrer()
        return self._element

    def add(self, value: Any, depth: int = 0) -> None:
        if value is None or self._fixed:
            return
        kind = type(value)
        if kind is int and not -(2**53) <= value <= 2**53:
            kind = _LongInteger if -(2**63) <= value < 2**63 else str
        elif kind in (list, dict) and (depth == _MAX_DEPTH or len(self.fields) > _MAX_KEYS):
            self._fixed = ColumnType.TEXT
        elif kind is list:
            for element in value:
                self.element.add(element, depth + 1)
        elif kind is dict:
            for name, inner in value.items():
                if name not in self.fields:
                    self.fields[name] = ColumnTypeInferrer()
                self.fields[name].add(inner, depth + 1)
        self._types.add(kind)

    def kind(self) -> ColumnType:
        types = self._types
        if self._fixed:
            return self._fixed
        if dict in types:
            # Readers that ignore case refuse a structure with both "a" and "A".
            names = {name.casefold() for name in self.fields if name}
            regular = len(types) == 1 and 0 < len(names) == len(self.fields) <= _MAX_KEYS
            return ColumnType.STRUCT if regular else ColumnType.TEXT
        if list in types:
            # A single value among lists becomes a list of one.
            self.element._types |= types - {list}
            return ColumnType.LIST
        if types == {bool}:
            return ColumnType.BOOLEAN
        if types and types <= {int, _LongInteger}:
            return ColumnType.INTEGER
        return ColumnType.REAL if types and types <= {int, float} else ColumnType.TEXT


def as_text(value: Any) -> str | None:
    return value if value is None or isinstance(value, str) else as_json(value)
