"""The columns of a table that has room for every field of every item, and their types."""

import json
from collections.abc import Iterator, Mapping, Sequence
from enum import Enum, auto
from typing import Any, NamedTuple

from crawler_project.exporters.dataset.records import (
    RECORD_FIELDS,
    Item,
    is_probe,
    is_record,
    list_columns,
)

_OWN, _EXTRACTED, _LISTED = range(3)
_PREFIXES = ("", "extracted_", "input_")
_OUTCOME_FIELDS = ("outcome", "reason", "detail", "line", "input")
_BULKY = ("text", "markdown", "article", "html", "links", "structured", "files", "metadata")
_NONE: Item = {}


_MAX_DEPTH = 4
_MAX_KEYS = 100
"""A mapping with more keys than this has data for keys, and is no structure."""

as_json = json.JSONEncoder(ensure_ascii=False).encode


class ColumnType(Enum):
    """The type of a column in a table, whatever the format."""

    BOOLEAN = auto()
    INTEGER = auto()
    REAL = auto()
    TEXT = auto()
    """Also what mixed values become, each as JSON unless it is text already."""
    TIME = auto()
    LIST = auto()
    STRUCT = auto()


_FIXED = {
    "fetched_at": ColumnType.TIME,
    "status_code": ColumnType.INTEGER,
    "structured": ColumnType.TEXT,
    "metadata": ColumnType.TEXT,
}


class _LongInteger:
    """Stands for an integer that a float would round."""


class ColumnTypeInferrer:
    """Finds a column's type: ``add`` every value, and then ask for the ``kind``."""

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


class TableColumn(NamedTuple):
    """A column's heading, where an item has its value, and its type."""

    name: str
    section: int
    key: str
    inferrer: ColumnTypeInferrer


class ColumnCollector:
    """Finds a table's columns: ``add`` every item, and then ask for the ``columns``.

    A record's extracted fields and list cells become columns too, unless it is left ``as_is``.
    """

    def __init__(self, *, as_is: bool) -> None:
        self._as_is = as_is
        self._inferrers: tuple[dict[str, ColumnTypeInferrer], ...] = ({}, {}, {})

    def add(self, item: Item) -> None:
        for by_key, section in zip(self._inferrers, self._sections(item), strict=True):
            for key, value in section.items():
                if (inferrer := by_key.get(key)) is None:
                    ours = section is not item and by_key is self._inferrers[_OWN]
                    inferrer = by_key[key] = _typed(key) if ours else ColumnTypeInferrer()
                inferrer.add(value)

    def columns(
        self, fields: Mapping[str, str] | None = None, *, ignore_case: bool = False
    ) -> list[TableColumn]:
        """``fields`` chooses among the items' own keys, and gives each its heading."""
        own = self._inferrers[_OWN]
        if fields:
            found = [
                TableColumn(name, _OWN, key, own.get(key) or ColumnTypeInferrer())
                for key, name in fields.items()
            ]
        elif not own and not self._as_is:
            found = [TableColumn(key, _OWN, key, _typed(key)) for key in RECORD_FIELDS]
        else:
            found = [
                TableColumn(key, section, key, inferrer)
                for section, by_key in enumerate(self._inferrers)
                for key, inferrer in by_key.items()
            ]
        named = list(_uniquely_named(found, ignore_case))
        return named if fields or self._as_is else sorted(named, key=_sort_key)

    def row(self, item: Item, columns: Sequence[TableColumn]) -> list[Any]:
        sections = self._sections(item)
        return [sections[section].get(key) for _, section, key, _ in columns]

    def _sections(self, item: Item) -> tuple[Item, Item, Item]:
        if not self._as_is and is_record(item):
            own = item.copy()
            return own, own.pop("extracted"), list_columns(item)
        if not self._as_is and is_probe(item):
            own = item.copy()
            return own, _NONE, own.pop("columns", _NONE)
        return item, _NONE, _NONE


def _typed(key: str) -> ColumnTypeInferrer:
    return ColumnTypeInferrer(_FIXED.get(key))


def _uniquely_named(columns: Sequence[TableColumn], ignore_case: bool) -> Iterator[TableColumn]:
    fold = str.casefold if ignore_case else str
    wanted = {fold(column.name) for column in columns}
    taken: set[str] = set()
    for column in columns:
        name = column.name.replace("\0", "\ufffd")
        if fold(name) in taken or not name:
            name = stem = _PREFIXES[column.section] + name or "column"
            number = 1
            while fold(name) in taken or fold(name) in wanted:
                number += 1
                name = f"{stem}_{number}"
        taken.add(fold(name))
        yield column._replace(name=name)


def _sort_key(column: TableColumn) -> int:
    """Short cells come first, where a person who opens the table sees them."""
    if column.section != _OWN:
        return 1 + column.section
    return 4 if column.key in _BULKY else 1 if column.key in _OUTCOME_FIELDS else 0
