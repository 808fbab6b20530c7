"""Tables and lists as data."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from selectolax.lexbor import LexborNode

from crawler_project.errors import UnreadableError
from crawler_project.web.text import node_text

MAX_CELLS = 2_000_000
"""Spans let a few kilobytes of markup describe a grid of any size."""

_MAX_COLSPAN = 1000
_MAX_NESTING = 32
_LISTS = "ul, ol, menu, dl"


TextReader = Callable[[LexborNode, str | None], str]
"""Gives the text of a cell or an item, which is under that name or under none."""


class _TableCell(NamedTuple):
    text: str
    is_header: bool
    node: LexborNode | None = None

    def value(self, name: str | None, read: TextReader | None) -> str:
        return read(self.node, name) if read and self.node is not None else self.text


_GAP = _TableCell("", is_header=True)


def read_table(node: LexborNode, read: TextReader | None = None) -> Any:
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
        return {name: row[1].value(name, read) for name, row in zip(names, body, strict=True)}
    width = max(map(len, head + body), default=0)
    _check_size(width * (len(head) + len(body)))
    rows = [row + [_GAP] * (width - len(row)) for row in body]
    if not head:
        return [[cell.value(None, read) for cell in row] for row in rows]
    columns = ([row[index].text for row in head if index < len(row)] for index in range(width))
    names = _distinct([" ".join(dict.fromkeys(filter(None, texts))) for texts in columns])
    return [
        {name: cell.value(name, read) for name, cell in zip(names, row, strict=True)}
        for row in rows
    ]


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
                cell = _TableCell(node_text(node), node.tag == "th", node)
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


def read_list(node: LexborNode, read: TextReader | None = None) -> Any:
    """The list at or in ``node``: the texts of its items, or a mapping for a ``dl``."""
    found = node.css_first(_LISTS)
    return None if found is None else _items(found, 0, read or (lambda item, _: node_text(item)))


def _items(node: LexborNode, nesting: int, read: TextReader) -> Any:
    if node.tag == "dl":
        return _definitions(node, read)
    items: list[Any] = []
    for item in _children(node, "li"):
        inner = item.css_first(_LISTS) if nesting < _MAX_NESTING else None
        if inner is None:
            items.append(read(item, None))
        else:
            text = node_text(item).replace(node_text(inner), "", 1).strip()
            items.append({"text": text, "items": _items(inner, nesting + 1, read)})
    return items


def _definitions(node: LexborNode, read: TextReader) -> dict[str, Any]:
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
                    found[term].append(read(part, term))
            defined = part.tag == "dd"
    return {term: texts if texts[1:] else next(iter(texts), None) for term, texts in found.items()}


def _children(node: LexborNode, *tags: str) -> Iterator[LexborNode]:
    return (child for child in node.iter() if child.tag in tags)
