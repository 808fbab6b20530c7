"""Match a page's old records with its new ones, whatever their order, and find what differs."""

import json
import re
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Collection, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from crawler_project.extract.fields import is_blank
from crawler_project.web.page import Page
from crawler_project.web.text import visible_text

CONTENT_FIELDS = frozenset(
    ("text", "markdown", "article", "html", "links", "structured", "screenshot")
)
PAGE_FIELDS = CONTENT_FIELDS | {"title"}
"""Those that every record of a page has alike."""

_ABOUT_THE_FETCH = {"url", "final_url", "canonical_url", "fetched_at", "tier", "status_code"}
_ABOUT_THE_FETCH |= {"duration_ms", "content_hash", "metadata"}
_LONGEST_KEY = 100
_WORD = re.compile(r"\w+")


class RowChange(NamedTuple):
    """The fields in which a record differs. One side is empty if it was added or removed."""

    key: str | None
    """What tells a listing's row from the others."""
    old: dict[str, Any]
    new: dict[str, Any]


class _ComparedRow(NamedTuple):
    fields: dict[str, Any]
    own: dict[str, Any]
    """Without the fields of the page."""
    detail_tier: str | None = None


_NO_ROW = _ComparedRow({}, {})


def is_record(item: Any) -> bool:
    """Another project's items, and a probe's, have a shape of their own."""
    return "content_hash" in item and isinstance(item.get("metadata"), dict)


def compared_fields(item: Any) -> dict[str, Any]:
    """What a record says of its page, by the names that a change is reported under."""
    if not is_record(item):
        return {name: value for name, value in item.items() if name != "duration_ms"}
    fields = {name: value for name, value in item.items() if name not in _ABOUT_THE_FETCH}
    for name, value in fields.pop("extracted").items():
        fields[f"extracted.{name}" if name in fields or name in PAGE_FIELDS else name] = value
    if markup := item.get("html"):
        # Markup differs with every token and nonce in it, so it is compared by its words.
        fields["html"] = _words_in(markup, item["final_url"], item["metadata"]["content_type"])
    return fields


@lru_cache(maxsize=2)
def _words_in(markup: str, url: str, content_type: str) -> str:
    body = markup.encode(errors="replace")
    return visible_text(Page(url, 200, {"content-type": content_type}, body, rendered=True))


def changed_rows(
    before: Sequence[Any],
    after: Sequence[Any],
    ignored: Collection[str] = (),
    *,
    is_repair: bool = False,
) -> list[RowChange]:
    """The records that differ. In a repair the old ones were partial, so gains do not count."""
    olds, news = list(map(_row_of, before)), list(map(_row_of, after))
    is_listing = max(len(olds), len(news)) > 1 or any(
        is_record(item) and "position" in item["metadata"] for item in (*before, *after)
    )
    key = _key_field(olds, news) if is_listing else None
    same, olds, news = _match(olds, news, lambda row: row.own)
    edited, olds, news = _match(olds, news, lambda row: key and row.own.get(key))
    pairs = [*same, *edited, *((old, _NO_ROW) for old in olds), *((_NO_ROW, new) for new in news)]
    changes = []
    for old, new in pairs:
        was_partial = is_repair or old.detail_tier == "http" != (new.detail_tier or "http")
        names = [
            name
            for name in old.fields | new.fields
            if name not in ignored
            and old.fields.get(name) != new.fields.get(name)
            and not (was_partial and _is_gain(name, old.fields.get(name), new.fields.get(name)))
        ]
        if names:
            label = _label((old.own | new.own).get(key or "")) if is_listing else None
            sides = ({n: row.fields.get(n) for n in names if row.fields} for row in (old, new))
            changes.append(RowChange(label, *sides))
    return changes


def _row_of(item: Any) -> _ComparedRow:
    fields = compared_fields(item)
    if not is_record(item):
        return _ComparedRow(fields, fields)
    own = {name: value for name, value in fields.items() if name not in PAGE_FIELDS}
    return _ComparedRow(fields, own, item["metadata"].get("detail", {}).get("tier"))


def _key_field(olds: list[_ComparedRow], news: list[_ComparedRow]) -> str | None:
    """The first field that tells most rows apart. Words go before numbers, which may be prices."""

    def fitness(name: str) -> tuple[bool, bool, bool]:
        sides = [[row.own.get(name) for row in rows] for rows in (olds, news)]
        keys = [[value for value in side if isinstance(value, str | int | float)] for side in sides]
        distinct = sum(len(set(side)) for side in keys) / (len(olds) + len(news))
        starts = [str(value)[:1] for side in keys for value in side if not isinstance(value, bool)]
        words = sum(start.isalpha() or start == "/" for start in starts)
        return distinct > 0.5, words > len(starts) / 2, distinct > 0.9

    names = dict.fromkeys(name for row in (*olds, *news) for name in row.own)
    return max(names, key=fitness, default=None)


def _match(
    olds: list[_ComparedRow], news: list[_ComparedRow], identity: Callable[[_ComparedRow], Any]
) -> tuple[list[tuple[_ComparedRow, _ComparedRow]], list[_ComparedRow], list[_ComparedRow]]:
    """The pairs of rows with one identity, and the old and the new rows that are left."""
    waiting: defaultdict[str, deque[_ComparedRow]] = defaultdict(deque)
    for row in olds:
        waiting[json.dumps(identity(row), sort_keys=True)].append(row)
    pairs, unmatched = [], []
    for row in news:
        if alike := waiting.get(json.dumps(identity(row), sort_keys=True)):
            pairs.append((alike.popleft(), row))
        else:
            unmatched.append(row)
    return pairs, [row for rows in waiting.values() for row in rows], unmatched


def _label(value: Any) -> str:
    return "" if value is None else " ".join(str(value).split())[:_LONGEST_KEY]


def _is_gain(name: str, old: Any, new: Any) -> bool:
    """Whether the new value has all that the old one had."""
    if isinstance(old, dict) and isinstance(new, dict):
        return all(_is_gain(name, value, new.get(key)) for key, value in old.items())
    if isinstance(old, list) and isinstance(new, list):
        return Counter(map(json.dumps, old)) <= Counter(map(json.dumps, new))
    if isinstance(old, str) and isinstance(new, str) and name in CONTENT_FIELDS:
        # What a script puts beside a word may run together with it.
        words = Counter(_WORD.findall(old))
        return all(words[word] <= new.count(word) for word in words - Counter(_WORD.findall(new)))
    return is_blank(old) or bool(old == new)
