"""The table ``history``, with a row for each page that a refresh added, removed or changed.

One refresh may write a page's records several times, as after an audit or for a join. So until the
refresh ends the row has a ``baseline``, which is the page as the refresh found it, and each commit
compares with that and replaces the row. A row with no ``change`` is there only for its baseline.
"""

import json
import time
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from crawler_project.refresh.changes import (
    NO_RULE_EFFECTS,
    PageChange,
    ReadingRuleEffects,
    RecordComparison,
    compare_records,
    field_differences,
)
from crawler_project.refresh.history import ChangeEntry, describe, summarise
from crawler_project.refresh.text_diff import text_diff
from crawler_project.store.kept_pages import restore
from crawler_project.store.notes import FORGOTTEN_UNTIL, NoteUpdates
from crawler_project.store.sql.dialect import SqlTransaction
from crawler_project.store.values import KeptPage
from crawler_project.tiers.tier import Tier
from crawler_project.web.text import visible_text

ENTRY_COLUMNS = "url, change, at, fields, diff, why, iif(fields IS NULL, differences, NULL)"

_BEFORE = """
    SELECT finished_at, change, iif(coalesce(was, state) = 'done', tier, NULL), envelope, body,
        (SELECT baseline FROM history WHERE page = turn AND baseline IS NOT NULL),
        EXISTS (SELECT 1 FROM unjoined WHERE page = turn)
            AND NOT EXISTS (SELECT 1 FROM drops WHERE page = turn)
    FROM pages LEFT JOIN bodies ON bodies.page = turn WHERE turn = ?
"""
_AFTER = """
    SELECT url, (SELECT tier FROM templates WHERE templates.id = template), envelope, body,
        reason || coalesce(
            ': ' || coalesce((SELECT url FROM pages first WHERE first.id = pages.twin), detail), '')
    FROM pages LEFT JOIN bodies ON bodies.page = turn WHERE turn = ?
"""
_ADD = """
    INSERT INTO history (page, url, at, baseline, change, fields, diff, why, differences)
    VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)
"""
_NO_CHANGE = (None, PageChange.UNCHANGED)
_NOT_THE_SITE = ReadingRuleEffects(everything=True)


class _PageBaseline(NamedTuple):
    records: list[str]
    tier: str | None
    """If the page was done."""
    text: str | None = None
    """That of its kept page."""


class PageHistory:
    """Writes down what becomes of a page's records. Make it before they are replaced."""

    def __init__(self, db: SqlTransaction, turn: int) -> None:
        self._db = db
        self._turn = turn
        [(self._checked_at, change, tier, *self._kept, saved, awaits)] = db.query(_BEFORE, turn)
        self._is_open = saved is not None
        self._was_unchanged = change == PageChange.UNCHANGED and not saved
        if saved:
            self._old = _PageBaseline(*json.loads(saved))
        else:
            records = list(self._records().values())
            # Records that wait for a join are older than the page's last fetch.
            tier = json.loads(records[0]).get("tier", tier) if records else tier
            self._old = _PageBaseline(records, tier)
        # After ``tiercrawl extract`` a page that waits for parts has no records to compare with.
        self._is_unknown = awaits and not (saved or self._old.records)

    def record(
        self, effects: ReadingRuleEffects = NO_RULE_EFFECTS, *, awaits_join: bool = False
    ) -> PageChange | None:
        """Compare the page's records with those it had, and make them say when they changed."""
        db, new = self._db, self._records()
        found = self._compare(new, _NOT_THE_SITE if self._is_unknown else effects)
        if self._is_open:
            db.write("DELETE FROM history WHERE page = ? AND baseline IS NOT NULL", self._turn)
        if found.change not in _NO_CHANGE or (awaits_join and not self._is_unknown):
            found = self._add_entry(found, new, effects)
        rows = zip(found.records, new, strict=True)
        db.write_each("UPDATE records SET data = ? WHERE position = ?", rows)
        self._stamp_kept_page(found.records)
        is_final = self._is_open or found.change is not PageChange.UNCHANGED
        sql = "UPDATE pages SET change = iif(?1, ?2, coalesce(change, ?2)) WHERE turn = ?3"
        db.write(sql, is_final, found.change, self._turn)
        return found.change

    def _compare(
        self, new: dict[int, str], effects: ReadingRuleEffects, *, is_repair: bool = False
    ) -> RecordComparison:
        records = self._old.records, list(new.values())
        return compare_records(*records, self._checked_at, time.time(), effects, is_repair)

    def _add_entry(
        self, found: RecordComparison, new: dict[int, str], effects: ReadingRuleEffects
    ) -> RecordComparison:
        """Returns the comparison again, without what an audit's repair has brought."""
        [(url, verdict, *kept, why)] = self._db.query(_AFTER, self._turn)
        old = self._old if self._is_open else self._old._replace(text=_text_of(*self._kept))
        if new and verdict and old.tier in list(Tier)[: Tier(verdict).rank]:
            is_all_ours = self._was_unchanged or not old.records
            found = self._compare(new, _NOT_THE_SITE if is_all_ours else effects, is_repair=True)
            old = old._replace(text=None)
        entry: tuple[Any, ...] = (None,) * 5
        if found.change not in _NO_CHANGE:
            fields, diff = describe(found)
            if found.change is PageChange.CHANGED and diff is None and old.text is not None:
                diff = text_diff(old.text, _text_of(*kept) or old.text)
            why = why if found.change is PageChange.REMOVED else None
            differences = field_differences(found.rows) if found.change == "changed" else ()
            listed = json.dumps(list(differences) or [(None, None, None)])
            entry = found.change, json.dumps(fields), diff and json.dumps(diff), why, listed
        self._db.write(_ADD, self._turn, url, time.time(), json.dumps(old), *entry)
        return found

    def _stamp_kept_page(self, records: Sequence[str]) -> None:
        """Records that are made again from it must still say when they changed."""
        for (text,) in self._db.query("SELECT envelope FROM bodies WHERE page = ?", self._turn):
            kept = json.loads(text)
            if records and (at := json.loads(records[0]).get("metadata", {}).get("changed_at")):
                kept["record"]["metadata"]["changed_at"] = at
                sql = "UPDATE bodies SET envelope = ? WHERE page = ?"
                self._db.write(sql, json.dumps(kept), self._turn)

    def _records(self) -> dict[int, str]:
        sql = "SELECT position, data FROM records WHERE page = ? ORDER BY ordinal"
        return dict(self._db.query(sql, self._turn))


def _text_of(envelope: str | None, body: bytes) -> str | None:
    return visible_text(restore(KeptPage(envelope, body))[0]) if envelope else None


def drop_baselines(db: SqlTransaction) -> None:
    """From now on, a page that changes again gets another entry."""
    db.write("DELETE FROM history WHERE baseline IS NOT NULL AND change IS NULL")
    db.write("UPDATE history SET baseline = NULL WHERE baseline IS NOT NULL")


def begin_history(db: SqlTransaction, forget_before: float) -> NoteUpdates:
    """Make way for a new refresh. Returns the note of what was forgotten, if anything was."""
    drop_baselines(db)
    [(until,)] = db.query("SELECT max(at) FROM history WHERE at < ?", forget_before)
    db.write("DELETE FROM history WHERE at < ?", forget_before)
    db.write(
        "UPDATE history SET is_latest = FALSE, differences = iif(fields IS NULL, differences, NULL)"
        " WHERE is_latest"
    )
    db.write("UPDATE pages SET change = NULL WHERE change IS NOT NULL")
    return {FORGOTTEN_UNTIL: until} if until else {}


def entry_of(row: Sequence[Any]) -> ChangeEntry:
    """From ``ENTRY_COLUMNS``. A row that store version 1 left has only its differences."""
    url, change, at, fields, diff, why, differences = row
    if fields is None:
        described = summarise([one for one in json.loads(differences) if one[0] is not None])
    else:
        described = json.loads(fields), diff and json.loads(diff)
    return ChangeEntry(url, PageChange(change), at, *described, why)


def exported_rows(url: str, change: str, differences: str) -> Iterator[str]:
    """The rows of ``export --changes`` for one page, as JSON."""
    for field, old, new in json.loads(differences):
        yield json.dumps({"url": url, "change": change, "field": field, "old": old, "new": new})
