"""A list's rows, each with its URL or with what is wrong with it."""

import io
import logging
import re
import shutil
import sys
import tempfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple
from zipfile import BadZipFile

from crawler_project.errors import UsageError
from crawler_project.web.lists.cells import looks_like_url, read_url
from crawler_project.web.lists.files import Cells, ListFormatError, sheets, split_lines, text_lines
from crawler_project.web.lists.layout import ListLayout, find_layout, find_separator
from crawler_project.web.text_files import NOT_TEXT

logger = logging.getLogger(__name__)

_SAMPLE = 500
_FIX = "save the list as plain text, CSV or .xlsx"
_OTHER_FORMATS = {
    "an old or password-protected Office file": rb"\xd0\xcf\x11\xe0",
    "a PDF": rb"%PDF-",
    "rich text": rb"\{\\rtf",
    "JSON": rb'(?:\xef\xbb\xbf)?\s*(?:\[\s*)?\{\s*"|\s*\["',
    "HTML or XML": rb"(?i)(?:\xef\xbb\xbf)?\s*<(?:\?xml|!doctype|html|urlset|table)",
}
_BETWEEN_URLS = re.compile(r"(?<![\s,;|])[\s,;|]+(?=https?://)", re.IGNORECASE)
_WORD = re.compile(r"[^\s,;|]+")


class UrlListRow(NamedTuple):
    """One URL of a list, or with no ``url`` the problem with its line."""

    line: int
    text: str
    """The line, or in a table the URL's cell, as written."""
    url: str | None
    guessed_scheme: bool
    columns: dict[str, str]
    """The other cells by their headings, or as ``column_2`` and so on where there are none."""
    problem: str | None


def read_list(path: Path, url_column: str | None = None) -> Iterator[UrlListRow]:
    """Stream the rows of a list. ``url_column`` is a heading, or a number counted from 1.

    The path ``-`` is standard input. Raises ``UsageError`` before the first row if the file or
    the column is of no use, and later if the file turns out to be damaged.
    """
    try:
        with _opened(path) as file:
            if file.peek(4).startswith(b"PK\x03\x04"):
                yield from _read_workbook(file, path, url_column)
            else:
                yield from _read_text(file, path, url_column)
    except ListFormatError as error:
        raise UsageError(f"{path}: {error}") from None
    except UnicodeError:
        raise UsageError(f"{path}: {NOT_TEXT}") from None
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise UsageError(f"{path}: cannot read the list of URLs: {cause}") from None


@contextmanager
def _opened(path: Path) -> Iterator[io.BufferedReader]:
    if str(path) != "-" and path.is_file():
        with path.open("rb") as file:
            yield file
        return
    # A pipe shows too little of its start to tell the format, and a workbook needs to seek.
    with ExitStack() as stack:
        pipe = sys.stdin.buffer if str(path) == "-" else stack.enter_context(path.open("rb"))
        copy = stack.enter_context(tempfile.TemporaryFile())
        shutil.copyfileobj(pipe, copy)
        copy.seek(0)
        yield stack.enter_context(open(copy.fileno(), "rb", closefd=False))


def _read_text(file: io.BufferedReader, path: Path, url_column: str | None) -> Iterator[UrlListRow]:
    for name, signature in _OTHER_FORMATS.items():
        if re.match(signature, file.peek(1024)):
            raise ListFormatError(f"this is {name}; {_FIX}")
    lines = text_lines(file)
    head = list(islice(lines, _SAMPLE))
    # However long the comments at the top are, the sample must reach the data.
    while not any(split_lines(head, None)) and (more := list(islice(lines, _SAMPLE))):
        head = more
    head += islice(lines, _SAMPLE)
    separator = find_separator(head)
    rows = split_lines(chain(head, lines), separator)
    if separator is None:
        rows = _one_url_a_row(rows)
    sample = list(islice(rows, _SAMPLE))
    layout = find_layout(sample, url_column)
    _report_guesses(path, sample, layout, separator)
    yield from _rows(chain(sample, rows), layout, separator)


def _report_guesses(
    path: Path, sample: list[Cells], layout: ListLayout, separator: str | None
) -> None:
    for number, cells in sample:
        is_title = number < layout.first_line and cells != layout.header
        if is_title and not cells[0].lower().startswith("sep="):
            logger.warning("%s:%d: not a URL, so read as a title", path, number)
    if separator in (",", ";", "|") and not layout.header and layout.column == 0:
        advice = 'if it is a part, add a first line "url"'
        logger.warning('%s: reading "%s" as the end of each URL; %s', path, separator, advice)


def _read_workbook(
    file: io.BufferedReader, path: Path, url_column: str | None
) -> Iterator[UrlListRow]:
    try:
        sampled = [(name, list(islice(rows, _SAMPLE)), rows) for name, rows in sheets(file)]
        with_urls = [
            (name, sample, rows)
            for name, sample, rows in sampled
            if any(looks_like_url(cell) for _, cells in sample for cell in cells)
        ]
        if not with_urls:
            raise ListFormatError(
                "found no URLs; the cells must show the addresses, not only link them"
            )
        (name, sample, rows), *others = with_urls
        for other, _, _ in others:
            logger.warning('%s: reading the sheet "%s" only, not "%s"', path, name, other)
        yield from _rows(chain(sample, rows), find_layout(sample, url_column), None)
    except (BadZipFile, KeyError, SyntaxError):
        raise ListFormatError(f"this is not a readable Excel workbook; {_FIX}") from None


def _one_url_a_row(rows: Iterable[Cells]) -> Iterator[Cells]:
    for number, cells in rows:
        line = cells[0]
        if line.count("://") > 1 and " #" not in line:
            # After a bare comma, a second URL may be a value in the first one's query.
            several = _BETWEEN_URLS.split(line) if " " in line or "?" not in line else cells
            yield from ((number, [url]) for url in several)
        elif "/" not in line and all(map(looks_like_url, hosts := _WORD.findall(line) or cells)):
            yield from ((number, [host]) for host in hosts)
        else:
            yield number, cells


def _rows(rows: Iterable[Cells], layout: ListLayout, separator: str | None) -> Iterator[UrlListRow]:
    column, header = layout.column, layout.header
    others = [(index, name) for index, name in enumerate(layout.names) if index != column]
    headed = {index for index, heading in enumerate(header) if heading}
    for number, cells in rows:
        # Files that were joined together repeat their header.
        if number < layout.first_line or cells == header:
            continue
        if separator and len(cells) > len(header) == column + 1 and cells[-1]:
            # The URL comes last, and nobody quoted the separators in it.
            cells[column:] = [separator.join(cells[column:])]
        width = len(cells)
        text = cells[column] if column < width else ""
        columns = {
            name: cell
            for index, name in others
            if (cell := cells[index] if index < width else "") or index in headed
        }
        for index in range(len(layout.names), width):
            if cells[index]:
                columns[f"column_{index + 1}"] = cells[index]
        try:
            url, guessed = read_url(text)
        except ValueError as error:
            yield UrlListRow(number, text, None, False, columns, str(error))
        else:
            yield UrlListRow(number, text, url, guessed, columns, None)
