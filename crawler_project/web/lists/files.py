"""A list's file as numbered lines or rows of cells, whatever saved it."""

import csv
import gzip
import io
import re
from collections import deque
from collections.abc import Iterable, Iterator
from datetime import datetime, time
from functools import partial
from itertools import chain, islice
from typing import IO

from crawler_project.web.text_files import open_text

Line = tuple[int, str]
Cells = tuple[int, list[str]]

ALIGNED = "  "
"""Stands for the separator of columns that are lined up with runs of spaces."""

MAX_LINE = 1024 * 1024

_LINES_IN_A_CELL = 200
# "#" alone or before a number heads or fills a column of row numbers.
_COMMENT = re.compile(r"[\s\ufeff]*(?:#(?!\d* ?[,;\t|]\s*[^\s,;|])|//\s)")
# Markdown's code fences, and the rule under a table's header.
_DECORATION = re.compile(r"\s*(?:```\w*\s*|[|:+ ]*[-=]{3}[-=|:+ ]*+)$")


class ListFormatError(ValueError):
    """The message says what is wrong and how to fix it, and lacks only the file's name."""


def text_lines(file: io.BufferedReader) -> Iterator[Line]:
    """The numbered lines of a text file, which may be gzipped."""
    stream = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(b"\x1f\x8b") else file
    with open_text(stream) as text:
        for number, line in enumerate(iter(partial(text.readline, MAX_LINE + 1), ""), 1):
            if len(line) > MAX_LINE:
                raise ListFormatError(f"line {number} is over 1 MB long; write one URL a line")
            # Files that were joined together each bring a byte order mark.
            yield number, line.lstrip("\ufeff").rstrip("\n\x1a")


def split_lines(lines: Iterable[Line], separator: str | None) -> Iterator[Cells]:
    """The rows that are neither blank nor comments. With no separator a line is one cell."""
    source = iter(lines)
    ahead: deque[Line] = deque()
    while numbered := ahead.popleft() if ahead else next(source, None):
        number, line = numbered
        if _COMMENT.match(line) or _DECORATION.match(line):
            continue
        if separator is None:
            cells = [line]
        elif separator == ALIGNED:
            cells = re.split(r"\s{2,}", line.strip())
        elif '"' in line:
            ahead.extend(islice(source, _LINES_IN_A_CELL - len(ahead)))
            cells = _quoted(line, ahead, separator)
        else:
            cells = line.split(separator)
        cells = [cell.strip() for cell in cells]
        if any(cells):
            yield number, cells


def sheets(file: IO[bytes]) -> Iterator[tuple[str, Iterator[Cells]]]:
    """A workbook's visible sheets by name, each with its rows that are not blank."""
    import openpyxl

    workbook = openpyxl.load_workbook(file, read_only=True, data_only=True)
    for sheet in workbook.worksheets:
        if sheet.sheet_state == "visible":
            # Programs other than Excel often record a wrong size, which would cut the rows short.
            sheet.reset_dimensions()
            rows = ([_shown(value) for value in row] for row in sheet.iter_rows(values_only=True))
            filled = ((number, cells) for number, cells in enumerate(rows, 1) if any(cells))
            yield sheet.title, (row for row in filled if not _COMMENT.match("\t".join(row[1])))


def _quoted(line: str, ahead: deque[Line], separator: str) -> list[str]:
    """A row with quotes in it, taking from ``ahead`` the lines that its cells run on to."""
    lines = (text + "\n" for _, text in chain([(0, line)], ahead))
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    try:
        cells = next(reader)
    except csv.Error:
        # A stray quote must not swallow the rows below it.
        if line.count('"') % 2 == 0 and len(line) < csv.field_size_limit():
            return next(csv.reader([line], delimiter=separator, skipinitialspace=True))
        return [cell.strip('" ') for cell in line.split(separator)]
    for _ in range(reader.line_num - 1):
        ahead.popleft()
    return cells


def _shown(value: object) -> str:
    if isinstance(value, datetime) and value.time() == time():
        value = value.date()
    return "" if value is None else str(value).strip()
