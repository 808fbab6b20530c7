"""What a refresh found of a page, judged on what the job keeps of it."""

import json
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from enum import StrEnum, auto
from itertools import zip_longest
from typing import Any, NamedTuple

from crawler_project.refresh.rows import RowChange, changed_rows, is_record

HISTORY = 20
"""How many of a page's revisits its schedule goes by."""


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
    rows: Sequence[RowChange]
    before: Sequence[Any]
    after: Sequence[Any]
    records: Sequence[str]
    """The new records, which now say when their content last changed."""


def compare_records(
    old: Sequence[str],
    new: Sequence[str],
    checked_at: float | None,
    now: float,
    effects: ReadingRuleEffects = NO_RULE_EFFECTS,
    is_repair: bool = False,
) -> RecordComparison:
    """Compare a page's records with those that it had when it was last ``checked_at``."""
    before, after = [json.loads(text) for text in old], [json.loads(text) for text in new]
    rows = changed_rows(before, after, effects.fields, is_repair=is_repair)
    if effects.everything:
        change = PageChange.UNCHANGED if after else None
    elif not before or not after:
        change = PageChange.ADDED if after else PageChange.REMOVED if before else None
    else:
        change = PageChange.CHANGED if rows else PageChange.UNCHANGED
    for record in filter(is_record, after):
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
    return RecordComparison(change, rows, before, after, [*map(_dumped, after, new)])


def extend_history(history: str | None, elapsed: float, changed: bool) -> str:
    """Add a revisit to a page's history, which is JSON."""
    return json.dumps([*json.loads(history or "[]"), [round(elapsed, 3), changed]][-HISTORY:])


def field_differences(rows: Sequence[RowChange]) -> Iterator[tuple[str, Any, Any]]:
    """Each field with its old and new value. A row that came is compared with one that went."""
    pairs = [(row.old, row.new) for row in rows if row.old and row.new]
    removed, added = [r.old for r in rows if not r.new], [r.new for r in rows if not r.old]
    for old, new in [*pairs, *zip_longest(removed, added, fillvalue=dict[str, Any]())]:
        for name in old | new:
            if old.get(name) != new.get(name):
                yield name, old.get(name), new.get(name)


def _changed_at(metadata: dict[str, Any], checked_at: float | None, now: float) -> str:
    """The server's own time is more exact, if it lies in the span in which the change happened."""
    try:
        stated = parsedate_to_datetime(metadata.get("last_modified", "")).timestamp()
    except (ValueError, OverflowError):
        stated = now
    moment = stated if (checked_at or 0) - 1 <= stated <= now else now
    return datetime.fromtimestamp(moment, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def _dumped(item: Any, text: str) -> str:
    return json.dumps(item, ensure_ascii=text.isascii()) if is_record(item) else text
