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
from crawler_project.exporters.dataset.column_types import ColumnTypeInferrer, as_json
from crawler_project.exporters.dataset.columns import TableColumn
from crawler_project.exporters.sink import ExportTarget, TextWriter

_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]").match
_NUMBER = re.compile(r"[+-]?\d+(?:[.,]\d+)*%?", re.ASCII).fullmatch
_OPENERS: dict[bytes, Any] = {b"\x1f\x8b\x08": gzip.open, b"BZh": bz2.open, b"\xfd7z": lzma.open}


class CsvWriter:
    """Takes the ``item_export_kwargs`` of Scrapy's exporter, and ``escape_formulas``."""

    def __init__(self, sink: ExportTarget) -> None:
        self._sink = sink
        as_is = sink.dataset.as_is
        self._dialect = options = dict(sink.options["item_export_kwargs"])
        options.pop("export_empty_fields", None)
        self.has_header: bool = options.pop("include_headers_line", True)
        self._joiner: str | None = options.pop("join_multivalued", "," if as_is else None)
        self._escapes: bool = options.pop("escape_formulas", not as_is)
        self._written: Callable[[Any], str] = str if as_is else as_json
        encoding = "utf-8-sig" if sink.options.get("bom") else sink.encoding
        errors = options.pop("errors", None) or "strict"
        text = TextWriter(sink.file, encoding, errors, appends=bool(sink.appends_to))
        self._writer = csv.writer(text, **options)

    def write(self, values: Iterable[Any]) -> None:
        self._writer.writerow([self._cell(value) for value in values])

    def aligned(self, columns: Sequence[TableColumn], path: Path) -> list[TableColumn]:
        """``columns`` in the order of the header that the file already has."""
        with path.open("rb") as start:
            opener = _OPENERS.get(start.read(3), open)
        with opener(path, "rt", encoding=self._sink.encoding, errors="replace", newline="") as file:
            lines = (line.removeprefix("\ufeff") for line in file)
            header = next(csv.reader(lines, **self._dialect), [])
        by_name = {self._cell(column.name): column for column in columns}
        if missing := [name for name in by_name if name not in header]:
            raise OutputError(
                f"cannot append to {path}: its header lacks {', '.join(missing)}. Nothing is lost: "
                "run the job again with another file, or with -O to replace this one"
            )
        return [
            by_name.get(name) or TableColumn(name, 0, "\0", ColumnTypeInferrer()) for name in header
        ]

    def _cell(self, value: Any) -> Any:
        if value is None or type(value) in (int, float):
            return value
        if self._joiner is not None and _is_texts(value):
            value = self._joiner.join(value)
        elif not isinstance(value, str):
            return self._written(value)
        return f"'{value}" if self._escapes and _FORMULA(value) and not _NUMBER(value) else value


def _is_texts(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(one, str) for one in value)


async def write(sink: ExportTarget) -> None:
    table, survey = CsvWriter(sink), await sink.items.survey()
    columns = survey.columns(sink.options["fields"])
    if table.has_header and sink.appends_to:
        if await sink.items.is_empty():
            return
        columns = table.aligned(columns, sink.appends_to)
    elif table.has_header and columns:
        table.write(column.name for column in columns)
    async for item in sink.items:
        table.write(survey.row(item, columns))
