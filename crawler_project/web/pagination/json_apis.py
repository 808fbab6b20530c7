"""How JSON APIs say where their next page is: by a URL, a cursor, a page number or an offset."""

import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import parse_qsl, quote, unquote_plus, urlsplit

# Keys and parameters are compared in lower case and without punctuation.
_ITEMS = ("items", "results", "data", "records", "hits", "entries", "content", "value", "edges")
_NOT_ITEMS = ("links", "errors", "warnings", "messages", "facets", "filters", "sort", "included")
_NEXT = (
    *("next", "nexturl", "nextlink", "nexthref", "nextpage", "nextpageurl", "nextpagelink"),
    *("nextpageuri", "odatanextlink", "hydranext", "nextoffset"),
)
_CURSORS = {
    "nextcursor": "cursor",
    "nextpagetoken": None,
    "nexttoken": None,
    "nextcursormark": "cursorMark",
    "continuationtoken": None,
    "endcursor": "after",
    "after": "after",
    "cursor": "cursor",
}
_CURSOR_PARAMS = ("cursor", "after", "pagetoken", "nexttoken", "startcursor", "paginationtoken")
_PAGES = ("page", "pagenumber", "pagenum", "pageno", "pageindex", "currentpage", "paged", "p")
_OFFSETS = ("offset", "pageoffset", "skip", "start", "startat", "startindex", "from")
_PAGE_SIZES = ("limit", "size", "rows")
_PAGE_COUNTS = ("totalpages", "lastpage", "pagecount", "numpages", "nbpages", "pages")
_ITEM_COUNTS = ("total", "totalcount", "totalresults", "totalitems", "totalelements", "numfound")
_MORE = ("hasmore", "hasnext", "hasnextpage", "more")


def is_empty(data: object) -> bool:
    return not data or items_of(data) == []


def by_path(url: str, data: Any, path: str, param: str | None) -> str | None:
    """The URL at the JSONPath ``path``, or ``url`` with ``param`` set to the value there."""
    if not _is_token(value := cursor_at(data, path)):
        return None
    return with_param(url, param, value) if param else str(value)


def cursor_at(data: Any, path: str) -> Any:
    """The value at the JSONPath ``path``, or ``None`` if it is blank or the page is the last."""
    value, fields = _match(data, path)
    is_cursor = _is_token(value) or (value and isinstance(value, dict | list))
    return value if is_cursor and not _says_last(fields) else None


def says_more(data: Any, path: str | None) -> bool:
    """Whether the body states that a page follows. ``path`` is where its cursor should be."""
    fields = _match(data, path)[1] if path else _fields(data)
    return not _says_last(fields) and any(fields[n][1] is True for n in _MORE if n in fields)


def _match(data: Any, path: str) -> tuple[Any, dict[str, tuple[str, Any]]]:
    """The first value at ``path``, and the members beside it or else the envelope's."""
    import jsonpath

    found = jsonpath.match(path, data) if isinstance(data, dict | list) else None
    beside = _fields(found.parent.obj) if found and found.parent else {}
    return found and found.obj, beside if beside.keys() & _MORE else _fields(data)


def by_counter(url: str, data: object, param: str) -> str | None:
    """``url`` with ``param`` moved on by one page, or by the page's items if it is an offset."""
    fields = _fields(data)
    is_offset = _fold(param) in _OFFSETS
    position = _count(_params(url).get(param))
    if position is None:
        position = _first_count(fields, (_fold(param),))
    if _says_last(fields):
        return None
    if is_offset:
        step = len(items_of(data) or ()) or _first_count(_fields(_params(url)), _PAGE_SIZES)
        following = (position or 0) + (step or 1)
        end = _first_count(fields, _ITEM_COUNTS)
        # Equal is the end only where items count from 0, and these names usually count from 1.
        done = end is not None and following >= end + (_fold(param) == "startindex")
    else:
        following = (1 if position is None else position) + 1
        end = _first_count(fields, _PAGE_COUNTS)
        done = end is not None and following > end
    return None if done else with_param(url, param, following)


def by_convention(url: str, data: object) -> str | None:
    """The next URL by the key and parameter names that most APIs use."""
    fields = _fields(data)
    if _says_last(fields):
        return None
    params = _params(url)
    used = {_fold(name): name for name in params}
    counters = [used[name] for name in _PAGES + _OFFSETS if name in used]
    counters = [name for name in counters if params[name].isdecimal()]
    cursor = next((used[name] for name in _CURSOR_PARAMS if name in used), None)
    named = [name for name in (*_NEXT, *_CURSORS) if name in fields]
    for name in named:
        key, value = fields[name]
        if isinstance(value, dict):
            value = value.get("href") or value.get("url") or value.get("link")
        # A plain "cursor" may only echo the one that was sent.
        if not _is_token(value) or (name == "cursor" and any(n != name for n in named)):
            continue
        if name in _CURSORS:
            return with_param(url, cursor or _CURSORS[name] or _cursor_param(key), value)
        if re.match(r"https?://|[/?]|[\w./-]+\?", str(value)):
            return str(value)
        if _count(value) is None:
            return with_param(url, cursor or "cursor", value)
        usual = "offset" if name == "nextoffset" or "offset" in fields else "page"
        return with_param(url, cursor or next(iter(counters), usual), value)
    if named:
        return None
    counters += [fields[key][0] for key in ("page", "offset", "skip", "startat") if key in fields]
    if not counters and fields.keys() & {"currentpage", *_PAGE_COUNTS[:-1]}:
        counters = ["page"]
    return by_counter(url, data, counters[0]) if counters and items_of(data) else None


def _members(data: object) -> Iterator[tuple[str, Any]]:
    """The members of the envelope, outermost first. What is inside a list belongs to an item."""
    level = [data]
    for _ in range(4):
        members = [member for one in level if isinstance(one, dict) for member in one.items()]
        yield from members
        level = [value for _, value in members]


def _fields(data: object) -> dict[str, tuple[str, Any]]:
    """The envelope's members by their folded key, each with its key as written and its value."""
    fields: dict[str, tuple[str, Any]] = {}
    for key, value in _members(data):
        fields.setdefault(_fold(key), (key, value))
        if _fold(key) == "links" and isinstance(value, list):
            for link in value:
                if isinstance(link, dict) and link.get("rel") == "next":
                    fields.setdefault("next", ("next", link))
    return fields


def items_of(data: object) -> list[Any] | None:
    """The list of results in a JSON body, or ``None`` if it has no such list."""
    if isinstance(data, list):
        return data
    lists = [(_fold(key), value) for key, value in _members(data) if isinstance(value, list)]
    usual = [value for name, value in lists if name in _ITEMS]
    return max(usual or [v for name, v in lists if name not in _NOT_ITEMS], key=len, default=None)


def _says_last(fields: dict[str, tuple[str, Any]]) -> bool:
    return any(fields[name][1] is False for name in _MORE if name in fields)


def _is_token(value: object) -> bool:
    return isinstance(value, str | int | float) and not isinstance(value, bool) and bool(value)


def _count(value: object) -> int | None:
    is_count = isinstance(value, str | int) and re.fullmatch(r"[0-9]{1,18}", str(value))
    return int(str(value)) if is_count else None


def _first_count(fields: dict[str, tuple[str, Any]], names: tuple[str, ...]) -> int | None:
    counts = (_count(fields[name][1]) for name in names if name in fields)
    return next((count for count in counts if count is not None), None)


def _cursor_param(key: str) -> str:
    """``nextPageToken`` goes back as ``pageToken``, and other tokens under their own name."""
    return {"nextPageToken": "pageToken", "next_page_token": "page_token"}.get(key, key)


def _fold(name: str) -> str:
    return re.sub(r"[\W_]", "", name).lower()


def _params(url: str) -> dict[str, str]:
    return dict(parse_qsl(urlsplit(url).query, keep_blank_values=True))


def with_param(url: str, name: str, value: object) -> str:
    """Every other parameter keeps its place and its spelling."""
    address, _, query = url.partition("#")[0].partition("?")
    pairs = list(filter(None, query.split("&")))
    names = [unquote_plus(pair.partition("=")[0]) for pair in pairs]
    index = names.index(name) if name in names else len(pairs)
    # Some servers refuse brackets that are not escaped.
    safe = "$" if "%5b" in query.lower() else "[]$"
    pairs[index : index + 1] = [f"{quote(name, safe)}={quote(str(value), '', errors='replace')}"]
    return f"{address}?{'&'.join(pairs)}"
