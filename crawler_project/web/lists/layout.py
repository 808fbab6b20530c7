"""A list's separator, header and column of URLs, worked out from its first rows."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import mode

from crawler_project.web.lists.cells import looks_like_url, unwrap
from crawler_project.web.lists.files import ALIGNED, Cells, Line, ListFormatError, split_lines
from crawler_project.web.urls import has_public_suffix

_SEPARATORS = ("\t", ",", ";", "|", ALIGNED, " ")
_URL_HEADING = re.compile(
    r"(?:\w+[ _-])?(?:ur[li]|link|(?:web ?)?(?:site|page|address)|homepage|domain|host|loc)s?",
    re.IGNORECASE,
)
_REST_OF_URL = re.compile(r"^_|[/=&%]|\.[a-z]{3,4}$|^-?[\d.]+z$")
_TITLE_LINES = 10


@dataclass(frozen=True)
class ListLayout:
    """Which column holds the URLs, what the others are called, and where the data starts."""

    column: int
    """The index of the cell that holds the URL."""
    header: list[str]
    names: list[str]
    """One for each column, and none of them blank or repeated."""
    first_line: int
    """Lines above this one are the title and the header."""


def find_separator(lines: Sequence[Line]) -> str | None:
    """What divides the columns, or ``None`` if each line is one URL."""
    for _, line in lines[:1]:
        if declared := re.fullmatch(r'"?sep=([^"])"?', line, re.IGNORECASE):
            return declared[1]
    scores = {separator: _fit(lines, separator) for separator in _SEPARATORS}
    best = max(scores, key=scores.__getitem__)
    return best if scores[best][0] else None


def find_layout(rows: Sequence[Cells], url_column: str | None) -> ListLayout:
    """``rows`` are the first of the list. Raises ``ListFormatError`` if no one column fits."""
    start = _first_url_row(rows)
    if start is None:
        raise ListFormatError("found no URLs; write one on each line, or in one column of a table")
    found = _url_columns([cells for _, cells in rows[start:]])
    header_at = _header_row(rows[:start], found[0], url_column)
    header = [] if header_at is None else rows[header_at][1]
    names = _names(header, max(len(cells) for _, cells in rows[start:]))
    if url_column is not None:
        column = _named_column(names, url_column)
    elif len(found) > 1:
        choices = ", ".join(f'"{names[index]}"' for index in found)
        raise ListFormatError(f"several columns hold URLs ({choices}); choose one with url_column")
    else:
        column = found[0]
    first = _first_data_row(rows[:start]) if header_at is None else header_at + 1
    return ListLayout(column, header, names, rows[first][0])


def _fit(lines: Sequence[Line], separator: str) -> tuple[int, bool, int]:
    """The rows that ``separator`` splits alike, whether a header does too, and into how many."""
    no_fit = (0, False, 0)
    rows = list(split_lines(lines, separator))
    start = _first_url_row(rows)
    if start is None:
        return no_fit
    data = [cells for _, cells in rows[start:] if any(map(looks_like_url, cells))]
    split = [cells for cells in data if len(cells) > 1]
    if not split:
        # Rows may leave out the empty cells at their end, and so every separator.
        above = rows[start - 1][1] if start and separator.strip(" ") else []
        return (len(data), True, 1) if above[1:] and _URL_HEADING.fullmatch(above[0]) else no_fit
    width = mode(map(len, split))
    headers = [cells for _, cells in rows[:start] if len(cells) >= min(map(len, split))]
    named = any(_URL_HEADING.fullmatch(cell) for cells in headers for cell in cells)
    if separator == " ":
        # Titles and URLs have spaces in them too, so only a flawless table counts.
        flawless = named and all(len(cells) == width for cells in [headers[-1], *data])
        return (len(data), True, 0) if flawless else no_fit
    if named:
        return len(data), True, width
    one_line_of_urls = len(data) == 1 and not headers and all(map(looks_like_url, data[0]))
    if 2 * len(split) <= len(data) or one_line_of_urls:
        return no_fit
    if separator == ALIGNED and all(cells[1].startswith("#") for cells in split):
        return no_fit
    if not headers and _one_url_each(data, separator, [line for _, line in lines]):
        return no_fit
    return len(split), bool(headers), width


def _one_url_each(rows: list[list[str]], separator: str, lines: list[str]) -> bool:
    """Whether the commas or the like are part of the URLs, as in ``/map/@51.5,-0.1,12z``."""
    whole = {line.strip() for line in lines if not re.search(r"\s", line.strip())}
    joined = [separator.join(cells) for cells in rows]
    if not all(url in whole and looks_like_url(url) and "/" in url for url in joined):
        return False
    if any(cell.startswith(("http://", "https://")) for cells in rows for cell in cells[1:]):
        return False
    return (
        len(rows) == 1
        or len({len(cells) for cells in rows}) > 1
        or all(re.search(r"[=@][\d.-]+$", cells[0]) and cells[1][-1:].isdigit() for cells in rows)
        or all(_REST_OF_URL.search(cells[-1]) for cells in rows)
    )


def _first_url_row(rows: Sequence[Cells]) -> int | None:
    """A title may mention an address too, but then a header comes before the next one."""
    with_url = [any(map(looks_like_url, cells)) for _, cells in rows]
    if not any(with_url):
        return None
    for index, (_, cells) in enumerate(rows[:_TITLE_LINES]):
        is_header = sum(map(bool, cells)) > 1 and any(map(_URL_HEADING.fullmatch, cells))
        if is_header and not with_url[index] and any(with_url[index:]):
            return with_url.index(True, index)
    return with_url.index(True)


def _url_columns(rows: list[list[str]]) -> list[int]:
    filled: Counter[int] = Counter()
    likely: Counter[int] = Counter()
    certain: Counter[int] = Counter()
    for cells in rows:
        filled.update(index for index, cell in enumerate(cells) if cell)
        likely.update(index for index, cell in enumerate(cells) if looks_like_url(cell))
    found = sorted(index for index in likely if 2 * likely[index] > filled[index])
    if len(found) > 1:
        # File names, logins and version numbers have dots in them too.
        for cells in rows:
            certain.update(i for i in found if i < len(cells) and _is_certain(unwrap(cells[i])))
        found = [index for index in found if 2 * certain[index] > likely[index]] or found
    return found or [likely.most_common(1)[0][0]]


def _is_certain(text: str) -> bool:
    return looks_like_url(text) and (bool(re.search("[/:]", text)) or has_public_suffix(text))


def _header_row(above: Sequence[Cells], column: int, url_column: str | None) -> int | None:
    """The row that names the URLs' column, or failing that the fullest row of a table."""

    def merit(index: int) -> tuple[bool, bool, int, int]:
        cells = above[index][1]
        asked = url_column is not None and url_column.casefold() in map(str.casefold, cells)
        usual = any(map(_URL_HEADING.fullmatch, cells[column : column + 1]))
        return asked, usual, sum(map(bool, cells)), index

    best = max(range(len(above)), key=merit, default=None)
    if best is None or any(merit(best)[:2]):
        return best
    cells = above[best][1]
    return best if merit(best)[2] > 1 and not any("://" in cell for cell in cells) else None


def _first_data_row(above: Sequence[Cells]) -> int:
    """A line that was meant as a URL is reported, where a title is passed over."""
    if len(above) > _TITLE_LINES:
        return 0
    meant = (re.match(r"\S*(?::/|//|www\.|@)", cells[0]) for _, cells in above)
    return next((index for index, match in enumerate(meant) if match), len(above))


def _names(header: list[str], width: int) -> list[str]:
    names: list[str] = []
    for number in range(1, max(width, len(header)) + 1):
        name = " ".join("".join(header[number - 1 : number]).split()) or f"column_{number}"
        while name in names:
            name += f"_{number}"
        names.append(name)
    return names


def _named_column(names: list[str], wanted: str) -> int:
    folded = [name.casefold() for name in names]
    if wanted in names:
        return names.index(wanted)
    if wanted.strip().casefold() in folded:
        return folded.index(wanted.strip().casefold())
    if wanted.isdecimal() and 1 <= int(wanted) <= len(names):
        return int(wanted) - 1
    choices = ", ".join(f'"{name}"' for name in names)
    raise ListFormatError(f'there is no column "{wanted}"; set url_column to one of {choices}')
