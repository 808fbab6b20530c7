"""Tables and lists as data."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from selectolax.lexbor import LexborNode

from crawler_project.extract.problems import UnreadableError
from crawler_project.web.text import node_text

MAX_CELLS = 2_000_000
"""Spans let a few kilobytes of markup describe a grid of any size."""

_MAX_COLSPAN = 1000
_MAX_NESTING = 32
_LISTS = "ul, ol, menu, dl"


class _TableCell(NamedTuple):
    text: str
    is_header: bool


_GAP = _TableCell("", is_header=True)


def read_table(node: LexborNode) -> Any:
    """The table at or in ``node``. A cell that spans rows or columns is repeated in each.

    Rows are mappings if there are column headers, and lists if not. Two columns with a header
    for each row, as a product's details have, give one mapping.
    """
    table = node.css_first("table")
    if table is None:
        return None
    head, body = _grid(table)
    if not head:
        while len(body) > 1 and _is_heading(body[0]):
            head.append(body.pop(0))
    if not head and body and all(len(row) == 2 and row[0].is_header for row in body):
        names = _distinct([row[0].text for row in body])
        return {name: row[1].text for name, row in zip(names, body, strict=True)}
    width = max(map(len, head + body), default=0)
    _check_size(width * (len(head) + len(body)))
    rows = [[cell.text for cell in row] + [""] * (width - len(row)) for row in body]
    if not head:
        return rows
    columns = ([row[index].text for row in head if index < len(row)] for index in range(width))
    names = _distinct([" ".join(dict.fromkeys(filter(None, texts))) for texts in columns])
    return [dict(zip(names, row, strict=True)) for row in rows]


def _grid(table: LexborNode) -> tuple[list[list[_TableCell]], list[list[_TableCell]]]:
    """The rows of the head and those of the body, with spanning cells repeated."""
    groups: dict[str | None, list[list[_TableCell]]] = {"thead": [], "tbody": [], "tfoot": []}
    size = 0
    for group in _children(table, "thead", "tbody", "tfoot"):
        rows = list(_children(group, "tr"))
        grid: list[dict[int, _TableCell]] = [{} for _ in rows]
        for index, row in enumerate(rows):
            column = 0
            for node in _children(row, "td", "th"):
                while column in grid[index]:
                    column += 1
                cell = _TableCell(node_text(node), node.tag == "th")
                across = min(_span(node, "colspan") or 1, _MAX_COLSPAN)
                # A rowspan of 0 reaches the end of its group, and none goes further.
                below = grid[index : index + (_span(node, "rowspan") or len(rows))]
                _check_size(size := size + across * len(below))
                for cells in below:
                    cells.update(dict.fromkeys(range(column, column + across), cell))
        for cells in filter(None, grid):
            _check_size(size := size + max(cells) + 1 - len(cells))
            groups[group.tag].append([cells.get(at, _GAP) for at in range(max(cells) + 1)])
    return groups["thead"], groups["tbody"] + groups["tfoot"]


def _check_size(cells: int) -> None:
    if cells > MAX_CELLS:
        raise UnreadableError(f"the table has over {MAX_CELLS:,} cells")


def _span(cell: LexborNode, name: str) -> int:
    digits = re.match(r"\s*([0-9]{1,9})", cell.attrs.sget(name))
    return int(digits[1]) if digits else 1


def _is_heading(row: list[_TableCell]) -> bool:
    """The corner above the rows' own headers is often an empty ``td``."""
    return all(cell.is_header for cell in row[1:]) and (row[0].is_header or not row[0].text)


def _distinct(headers: list[str]) -> list[str]:
    names: dict[str, None] = {}
    repeats: Counter[str] = Counter()
    for number, header in enumerate(headers, 1):
        name = plain = " ".join(header.split()) or f"column_{number}"
        while name in names:
            repeats[plain] += 1
            name = f"{plain}_{repeats[plain] + 1}"
        names[name] = None
    return list(names)


def read_list(node: LexborNode) -> Any:
    """The list at or in ``node``: the texts of its items, or a mapping for a ``dl``."""
    found = node.css_first(_LISTS)
    return None if found is None else _items(found, 0)


def _items(node: LexborNode, nesting: int) -> Any:
    if node.tag == "dl":
        return _definitions(node)
    items: list[Any] = []
    for item in _children(node, "li"):
        inner = item.css_first(_LISTS) if nesting < _MAX_NESTING else None
        if inner is None:
            items.append(node_text(item))
        else:
            text = node_text(item).replace(node_text(inner), "", 1).strip()
            items.append({"text": text, "items": _items(inner, nesting + 1)})
    return items


def _definitions(node: LexborNode) -> dict[str, Any]:
    found: dict[str, list[str]] = {}
    terms: list[str] = []
    defined = False
    for child in _children(node, "dt", "dd", "div"):
        for part in _children(child, "dt", "dd") if child.tag == "div" else [child]:
            if part.tag == "dt":
                terms = [*([] if defined else terms), " ".join(node_text(part).split())]
                found.setdefault(terms[-1], [])
            else:
                for term in terms:
                    found[term].append(node_text(part))
            defined = part.tag == "dd"
    return {term: texts if texts[1:] else next(iter(texts), None) for term, texts in found.items()}


def _children(node: LexborNode, *tags: str) -> Iterator[LexborNode]:
    return (child for child in node.iter() if child.tag in tags)
