"""What a refresh found of a page, judged on what the job keeps of it."""

import json
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from enum import StrEnum, auto
from itertools import zip_longest
from typing import Any, NamedTuple

from crawler_project.web.page import Page
from crawler_project.web.text import visible_text

HISTORY = 20
"""How many of a page's revisits its schedule goes by."""


_ABOUT_THE_FETCH = {"url", "final_url", "canonical_url", "fetched_at", "tier", "status_code"}
_ABOUT_THE_FETCH |= {"duration_ms", "content_hash", "metadata"}

Difference = tuple[str | None, str | None, str | None]
"""A field, and its old and new value as JSON."""


class PageChange(StrEnum):
    """What the last refresh found of a page's records."""

    ADDED = auto()
    CHANGED = auto()
    REMOVED = auto()
    UNCHANGED = auto()
    UNCHECKED = auto()
    """The page could not be had this time, and keeps its last good records."""


class ReadingRuleEffects(NamedTuple):
    """Which differences between a page's old and new records come from new reading rules."""

    everything: bool = False
    fields: frozenset[str] = frozenset()


NO_RULE_EFFECTS = ReadingRuleEffects()


class RecordComparison(NamedTuple):
    """How a page's records differ from those that it had before."""

    change: PageChange | None
    differences: Sequence[Difference]
    records: Sequence[str]
    """The new records, which now say when their content last changed."""


def compare_records(
    old: Sequence[str],
    new: Sequence[str],
    checked_at: float | None,
    now: float,
    effects: ReadingRuleEffects = NO_RULE_EFFECTS,
) -> RecordComparison:
    """Compare a page's records with those that it had when it was last ``checked_at``."""
    before, after = [json.loads(text) for text in old], [json.loads(text) for text in new]
    differences: list[Difference] = [(None, None, None)]
    if effects.everything:
        change, differences = PageChange.UNCHANGED if after else None, []
    elif not before or not after:
        change = PageChange.ADDED if after else PageChange.REMOVED if before else None
    else:
        differences = [
            one for one in field_differences(before, after) if one[0] not in effects.fields
        ]
        change = PageChange.CHANGED if differences else PageChange.UNCHANGED
    for record in filter(_is_record, after):
        if change is not PageChange.UNCHANGED:
            record["metadata"]["changed_at"] = _changed_at(record["metadata"], checked_at, now)
            continue
        if not before:
            continue
        # Many servers say that a page was modified whenever they are asked for it.
        for name in ("last_modified", "changed_at"):
            record["metadata"].pop(name, None)
            if name in before[0].get("metadata", ()):
                record["metadata"][name] = before[0]["metadata"][name]
    return RecordComparison(change, differences if change else [], [*map(_dumped, after, new)])


def extend_history(history: str | None, elapsed: float, changed: bool) -> str:
    """Add a revisit to a page's history, which is JSON."""
    return json.dumps([*json.loads(history or "[]"), [round(elapsed, 3), changed]][-HISTORY:])


def _is_record(item: Any) -> bool:
    """Another project's items, and a probe's, have a shape of their own."""
    return "content_hash" in item and isinstance(item.get("metadata"), dict)


def field_differences(before: list[Any], after: list[Any]) -> Iterator[Difference]:
    """Between two sets of a page's records, whatever their order."""
    olds, news = list(map(compared_fields, before)), []
    # A row that moved within a listing has not changed.
    for fields in map(compared_fields, after):
        if fields in olds:
            olds.remove(fields)
        else:
            news.append(fields)
    nothing: dict[str, Any] = {}
    for old, new in zip_longest(olds, news, fillvalue=nothing):
        for name in old | new:
            if old.get(name) != new.get(name):
                yield name, json.dumps(old.get(name)), json.dumps(new.get(name))


def compared_fields(item: Any) -> dict[str, Any]:
    """What a record says of its page, by the names that a change is reported under."""
    if not _is_record(item):
        return {name: value for name, value in item.items() if name != "duration_ms"}
    fields = {name: value for name, value in item.items() if name not in _ABOUT_THE_FETCH}
    for name, value in fields.pop("extracted").items():
        fields[f"extracted.{name}" if name in fields else name] = value
    if markup := item.get("html"):
        # Markup differs with every token and nonce in it, so it is compared by its words.
        headers = {"content-type": item["metadata"]["content_type"]}
        page = Page(item["final_url"], 200, headers, markup.encode(errors="replace"), rendered=True)
        fields["html"] = visible_text(page)
    return fields


def _changed_at(metadata: dict[str, Any], checked_at: float | None, now: float) -> str:
    """The server's own time is more exact, if it lies in the span in which the change happened."""
    try:
        stated = parsedate_to_datetime(metadata.get("last_modified", "")).timestamp()
    except (ValueError, OverflowError):
        stated = now
    moment = stated if (checked_at or 0) - 1 <= stated <= now else now
    return datetime.fromtimestamp(moment, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def _dumped(item: Any, text: str) -> str:
    return json.dumps(item, ensure_ascii=text.isascii()) if _is_record(item) else text
