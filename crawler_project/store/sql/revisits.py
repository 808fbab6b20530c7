"""What a commit also does during a refresh."""

import json
import time
from collections.abc import Collection, Sequence

from crawler_project.reasons import Reason
from crawler_project.refresh.changes import (
    PageChange,
    RecordComparison,
    compare_records,
    extend_history,
)
from crawler_project.store import values
from crawler_project.store.sql.dialect import AMONG, SqlTransaction, listed, quoted
from crawler_project.store.sql.records import clear_records
from crawler_project.store.values import REVISIT_PRIORITY, PageResult, PageState

REVISIT = "UPDATE pages SET was = coalesce(was, state), state = 'queued', attempts = 0, due = 0"


_GONE = (404, 410)


def keeps_old_records(result: PageResult) -> PageChange | None:
    """Whether a revisit leaves the page as it was: it is not modified, or could not be had."""
    if result.reason is Reason.NOT_MODIFIED:
        return PageChange.UNCHANGED
    gone = result.reason is Reason.HTTP_STATUS and result.status_code in _GONE
    return PageChange.UNCHECKED if result.state is PageState.FAILED and not gone else None


class PageRevisit:
    """Compares a page with its last visit. Make it before the new result is written."""

    def __init__(self, db: SqlTransaction, turn: int) -> None:
        self._db = db
        self._turn = turn
        sql = "SELECT was, finished_at, history, fingerprint, final FROM pages WHERE turn = ?"
        self.was, self._checked_at, self._history, *self._identity = db.query(sql, turn)[0]
        self._old = list(self._records().values())

    def restore(self, change: PageChange, result: PageResult) -> None:
        """Give the page back the state that it had, and keep its records."""
        detail = f"{values.KEPT_AFTER}{result.reason}: {result.detail}"
        self._db.write(
            "UPDATE pages SET state = was, detail = iif(reason IS NULL OR was = 'done'"
            f" AND reason NOT IN ({quoted(values.RECORDLESS)}), ?, detail) WHERE turn = ?",
            *(detail if change is PageChange.UNCHECKED else None, self._turn),
        )
        is_counted = self._old or (self.was == PageState.JOINED and change is PageChange.UNCHECKED)
        self._mark(
            change if is_counted else None, False if change is PageChange.UNCHANGED else None
        )

    def finish(self, result: PageResult, *, links_changed: bool) -> list[tuple[int, str]]:
        """Returns the id and host of each duplicate of the page that is queued again."""
        revision = self._compare(result)
        links_changed &= not result.rule_effects.everything
        changed = revision.change not in (None, PageChange.UNCHANGED) or links_changed
        self._mark(revision.change, changed)
        sql = "SELECT state, fingerprint, final FROM pages WHERE turn = ?"
        state, *identity = self._db.query(sql, self._turn)[0]
        if self.was != PageState.DONE or (state == PageState.DONE and identity == self._identity):
            return []
        return self._db.query(
            f"""{REVISIT}, priority = ?1, etag = NULL, last_modified = NULL
            WHERE twin = ?2 AND state IN ('duplicate', 'queued', 'leased')
                AND NOT (?3 AND reason = 'redirect' AND (id IS ?4 OR final IS coalesce(?4, ?2)))
            RETURNING id, host""",
            *(REVISIT_PRIORITY, result.lease.id, state == PageState.DONE, identity[1]),
        )

    def finish_join(self, result: PageResult) -> None:
        """The page's records were joined again, which is no visit and leaves its schedule alone."""
        if change := self._compare(result).change:
            sql = "UPDATE pages SET change = iif(?1 = 'unchanged', coalesce(change, ?1), ?1)"
            self._db.write(f"{sql} WHERE turn = ?2", change, self._turn)

    def _compare(self, result: PageResult) -> RecordComparison:
        """Write down how the page's new records differ from its old ones."""
        new = self._records()
        revision = compare_records(
            self._old, list(new.values()), self._checked_at, time.time(), result.rule_effects
        )
        rows = zip(revision.records, new, strict=True)
        self._db.write_each("UPDATE records SET data = ? WHERE position = ?", rows)
        self._db.write_each(
            "INSERT INTO changes (page, field, old, new) VALUES (?, ?, ?, ?)",
            [(self._turn, *difference) for difference in revision.differences],
        )
        self._stamp_kept_page(revision.records)
        return revision

    def _stamp_kept_page(self, records: Sequence[str]) -> None:
        """Records that are made again from it must still say when they changed."""
        for (text,) in self._db.query("SELECT envelope FROM bodies WHERE page = ?", self._turn):
            kept = json.loads(text)
            if records and (at := json.loads(records[0]).get("metadata", {}).get("changed_at")):
                kept["record"]["metadata"]["changed_at"] = at
                sql = "UPDATE bodies SET envelope = ? WHERE page = ?"
                self._db.write(sql, json.dumps(kept), self._turn)

    def _mark(self, change: PageChange | None, changed: bool | None) -> None:
        now, history = time.time(), self._history
        if changed is not None and self._checked_at:
            history = extend_history(history, now - self._checked_at, changed)
        self._db.write(
            "UPDATE pages SET was = NULL, finished_at = ?1, history = ?2,"
            " change = iif(?3 = 'unchanged', coalesce(change, ?3), ?3) WHERE turn = ?4",
            *(now, history, change, self._turn),
        )

    def _records(self) -> dict[int, str]:
        sql = "SELECT position, data FROM records WHERE page = ? ORDER BY ordinal"
        return dict(self._db.query(sql, self._turn))


def requeue_for_lastmod(db: SqlTransaction, entry: values.QueueEntry, started_at: float) -> bool:
    """A page of which its sitemap now says something else is due. Returns whether it was queued."""
    sql = f"""{REVISIT}, request = ?1, priority = ?2
        WHERE id = ?3 AND state = 'done' AND finished_at < ?4 AND request IS NOT ?1
            AND coalesce(request, '"lastmod"') LIKE '%"lastmod"%'"""
    return bool(db.change(sql, entry.request, REVISIT_PRIORITY, entry.id, started_at))


def remove_unlinked(db: SqlTransaction, ids: Collection[int]) -> None:
    """Make the pages links that were not followed, so that a new link queues one again."""
    for turn, had_records in db.query(
        "SELECT turn, EXISTS (SELECT 1 FROM records WHERE page = turn) FROM pages"
        f" WHERE id {AMONG} AND state IN ('done', 'duplicate', 'failed')",
        listed(ids),
    ):
        clear_records(db, turn)
        for table in ("links", "changes", "unjoined", "needs", "parts"):
            db.write(f"DELETE FROM {table} WHERE page = ?", turn)
        if had_records:
            db.write("INSERT INTO changes (page) VALUES (?)", turn)
        db.write(
            "UPDATE pages SET (state, reason, detail, epoch, attempts, twin, fingerprint,"
            " finished_at, change) = ('skipped', 'not_followed', ?, 0, 0, NULL, NULL, NULL, ?)"
            " WHERE turn = ?",
            *("no page links to it any more", PageChange.REMOVED if had_records else None, turn),
        )


def requeue_for_free_keys(db: SqlTransaction) -> int:
    """A record that ``unique`` dropped is wanted after all once no other has its key."""
    freed = "key IS NOT NULL AND NOT EXISTS (SELECT 1 FROM keys WHERE keys.key = drops.key)"
    queued = db.change(
        f"{REVISIT}, priority = ?, etag = NULL, last_modified = NULL"
        f" WHERE state = 'done' AND turn IN (SELECT page FROM drops WHERE {freed})",
        REVISIT_PRIORITY,
    )
    db.write(f"UPDATE drops SET key = NULL WHERE {freed}")
    return queued
