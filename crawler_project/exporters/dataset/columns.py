"""The columns of a table that has room for every field of every item."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from crawler_project.exporters.dataset.column_types import ColumnType, ColumnTypeInferrer
from crawler_project.exporters.dataset.records import (
    RECORD_FIELDS,
    Item,
    is_probe,
    is_record,
    list_columns,
)

_OWN, _EXTRACTED, _LISTED = range(3)
_PREFIXES = ("", "extracted_", "input_")
_ACCOUNT = ("outcome", "reason", "detail", "line", "input")
_BULKY = ("text", "markdown", "html", "links", "structured", "metadata")
_FIXED = {
    "fetched_at": ColumnType.TIME,
    "status_code": ColumnType.INTEGER,
    "structured": ColumnType.TEXT,
    "metadata": ColumnType.TEXT,
}
_NONE: Item = {}


class TableColumn(NamedTuple):
    name: str
    section: int
    key: str
    shape: ColumnTypeInferrer


class ColumnCollector:
    """``add`` every item before asking for columns. Items are left ``as_is``, or flattened."""

    def __init__(self, *, as_is: bool) -> None:
        self._as_is = as_is
        self._shapes: tuple[dict[str, ColumnTypeInferrer], ...] = ({}, {}, {})

    def add(self, item: Item) -> None:
        for shapes, section in zip(self._shapes, self._sections(item), strict=True):
            for key, value in section.items():
                if (shape := shapes.get(key)) is None:
                    ours = section is not item and shapes is self._shapes[_OWN]
                    shape = shapes[key] = ColumnTypeInferrer(_FIXED.get(key) if ours else None)
                shape.add(value)

    def columns(
        self, fields: Mapping[str, str] | None = None, *, ignore_case: bool = False
    ) -> list[TableColumn]:
        """``fields`` chooses among the items' own keys, and gives each its heading."""
        own = self._shapes[_OWN]
        if fields:
            found = [
                TableColumn(name, _OWN, key, own.get(key) or ColumnTypeInferrer())
                for key, name in fields.items()
            ]
        elif not own and not self._as_is:
            found = [
                TableColumn(key, _OWN, key, ColumnTypeInferrer(_FIXED.get(key)))
                for key in RECORD_FIELDS
            ]
        else:
            found = [
                TableColumn(key, section, key, shape)
                for section, shapes in enumerate(self._shapes)
                for key, shape in shapes.items()
            ]
        named = list(_named_apart(found, ignore_case))
        return named if fields or self._as_is else sorted(named, key=_place)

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


def _named_apart(columns: Sequence[TableColumn], ignore_case: bool) -> Iterator[TableColumn]:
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


def _place(column: TableColumn) -> int:
    """Short cells come first, where a person who opens the table sees them."""
    if column.section != _OWN:
        return 1 + column.section
    return 4 if column.key in _BULKY else 1 if column.key in _ACCOUNT else 0
