"""CSV with a column for every field, which a spreadsheet opens without running anything."""

import bz2
import csv
import gzip
import lzma
import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

from crawler_project.errors import OutputError
from crawler_project.exporters.dataset.columns import ColumnTypeInferrer, TableColumn, as_json
from crawler_project.exporters.target import ExportTarget, TextWriter

_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]").match
_NUMBER = re.compile(r"[+-]?\d+(?:[.,]\d+)*%?", re.ASCII).fullmatch
_OPENERS: dict[bytes, Any] = {b"\x1f\x8b\x08": gzip.open, b"BZh": bz2.open, b"\xfd7z": lzma.open}


class CsvWriter:
    """Writes CSV rows, under Scrapy's ``item_export_kwargs`` and ``escape_formulas``."""

    def __init__(self, target: ExportTarget) -> None:
        self._encoding = target.encoding
        as_is = target.dataset.as_is
        self._dialect = options = dict(target.options["item_export_kwargs"])
        options.pop("export_empty_fields", None)
        self.has_header: bool = options.pop("include_headers_line", True)
        self._joiner: str | None = options.pop("join_multivalued", "," if as_is else None)
        self._escapes: bool = options.pop("escape_formulas", not as_is)
        self._written: Callable[[Any], str] = str if as_is else as_json
        encoding = "utf-8-sig" if target.options.get("bom") else target.encoding
        errors = options.pop("errors", None) or "strict"
        text = TextWriter(target.file, encoding, errors, appends=bool(target.appends_to))
        self._writer = csv.writer(text, **options)

    def write(self, values: Iterable[Any]) -> None:
        self._writer.writerow([self._cell(value) for value in values])

    def aligned(self, columns: Sequence[TableColumn], path: Path) -> list[TableColumn]:
        """``columns`` in the order of the header that the file already has."""
        with path.open("rb") as start:
            opener = _OPENERS.get(start.read(3), open)
        with opener(path, "rt", encoding=self._encoding, errors="replace", newline="") as file:
            lines = (line.removeprefix("\ufeff") for line in file)
            header = next(csv.reader(lines, **self._dialect), [])
        by_name = {self._cell(column.name): column for column in columns}
        if missing := [name for name in by_name if name not in header]:
            raise OutputError(
                f"cannot append to {path}: its header lacks {', '.join(missing)}. Nothing is lost: "
                "run the job again with another file, or with -O to replace this one"
            )
        blank = TableColumn("", 0, "\0", ColumnTypeInferrer())
        return [by_name.get(name) or blank._replace(name=name) for name in header]

    def _cell(self, value: Any) -> Any:
        if value is None or type(value) in (int, float):
            return value
        if self._joiner is not None and _is_texts(value):
            value = self._joiner.join(value)
        elif not isinstance(value, str):
            return self._written(value)
        return as_text_cell(value) if self._escapes else value


def as_text_cell(text: str) -> str:
    """Text that a spreadsheet would run as a formula gets an apostrophe before it."""
    return f"'{text}" if _FORMULA(text) and not _NUMBER(text) else text


def _is_texts(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(one, str) for one in value)


async def write(target: ExportTarget) -> None:
    table, collector = CsvWriter(target), await target.items.collector()
    columns = collector.columns(target.fields)
    if table.has_header and target.appends_to:
        if await target.items.is_empty():
            return
        columns = table.aligned(columns, target.appends_to)
    elif table.has_header and columns:
        table.write(column.name for column in columns)
    async for item in target.items:
        table.write(collector.row(item, columns))
