"""An entry of a job's history: what one refresh found of one page, as people read it."""

import json
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime
from typing import Any, NamedTuple, TypedDict

from crawler_project.refresh.changes import PageChange, RecordComparison
from crawler_project.refresh.rows import CONTENT_FIELDS, PAGE_FIELDS, compared_fields, is_record
from crawler_project.refresh.text_diff import text_diff

_TEXTS = ("text", "markdown", "article.text", "html")
"""The best of them for a diff comes first."""


class ValuePair(TypedDict):
    """A field's value before and after a refresh. It is ``None`` where there was none."""

    old: Any
    new: Any


class Change(TypedDict):
    """A page that a refresh ``added``, ``removed`` or ``changed``, ``at`` an ISO 8601 time."""

    url: str
    change: str
    at: str
    fields: dict[str, ValuePair]
    diff: str | None


class ChangeEntry(NamedTuple):
    """A ``Change`` as the store keeps it."""

    url: str
    change: PageChange
    at: float
    fields: dict[str, ValuePair]
    diff: str | None
    why: str | None
    """The reason for which a page was removed."""

    def as_json(self) -> Change:
        at = datetime.fromtimestamp(self.at, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
        return Change(
            url=self.url, change=self.change.value, at=at, fields=self.fields, diff=self.diff
        )


def describe(comparison: RecordComparison) -> tuple[dict[str, ValuePair], str | None]:
    """The fields that differ, and the diff of the text that the records hold.

    A listing's row is named ``[key]``, and a field of it ``[key].name``.
    """
    sides = comparison.before, comparison.after
    is_whole = comparison.change is not PageChange.CHANGED
    differing = {name for row in comparison.rows for name in row.old | row.new}
    wanted = (PAGE_FIELDS - CONTENT_FIELDS if is_whole else PAGE_FIELDS) & differing
    named = list(_field_changes("", *(_page_fields(side, wanted) for side in sides)))
    shared = PAGE_FIELDS if is_record([*sides[0], *sides[1]][0]) else ()
    for row in comparison.rows:
        old, new = ({k: v for k, v in one.items() if k not in shared} for one in (row.old, row.new))
        if row.key is None:
            named += _field_changes("", old, new)
        elif row.old and row.new:
            named += _field_changes(f"[{row.key}].", old, new)
        else:
            named.append((f"[{row.key}]", old if row.old else None, new if row.new else None))
    return summarise(named, _TEXTS if shared else ())


def summarise(
    differences: Sequence[Sequence[Any]], texts: Sequence[str] = _TEXTS
) -> tuple[dict[str, ValuePair], str | None]:
    """Give each name, old and new value a name of its own, and make a diff of the ``texts``."""
    fields: dict[str, ValuePair] = {}
    repeats: dict[str, int] = {}
    for name, old, new in differences:
        repeats[name] = count = repeats.get(name, 0) + 1
        if count == 1 or name not in texts:
            fields[name if count == 1 else f"{name} ({count})"] = ValuePair(old=old, new=new)
    pairs = [fields.pop(name) for name in texts if name in fields]
    diffs = (text_diff(str(pair["old"] or ""), str(pair["new"] or "")) for pair in pairs)
    return fields, next(filter(None, diffs), None)


def show_value(value: Any, width: int = 200) -> str:
    """As JSON, which tells 10 from "10" and keeps to one line, cut to a width."""
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= width else f"{text[: width - 1]}…"


def _page_fields(records: Sequence[Any], wanted: frozenset[str]) -> dict[str, Any]:
    """What all of a page's records say alike, with an article's parts as fields."""
    fields = compared_fields(records[0]) if records and is_record(records[0]) else {}
    fields = {name: value for name, value in fields.items() if name in wanted}
    article = fields.pop("article", None) or {}
    return fields | {f"article.{name}": value for name, value in article.items()}


def _field_changes(
    prefix: str, old: Mapping[str, Any], new: Mapping[str, Any]
) -> Iterator[tuple[str, Any, Any]]:
    for name in {**old, **new}:
        if old.get(name) != new.get(name):
            yield prefix + name, old.get(name), new.get(name)
