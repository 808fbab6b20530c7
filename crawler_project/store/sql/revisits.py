"""What a commit also does during a refresh."""

import time
from collections.abc import Collection

from crawler_project.reasons import Reason
from crawler_project.refresh.changes import PageChange, extend_history
from crawler_project.store import values
from crawler_project.store.sql.dialect import AMONG, SqlTransaction, listed, quoted
from crawler_project.store.sql.history import PageHistory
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
        [(self.was, self._checked_at, self._history, self._has_records, *identity)] = db.query(
            "SELECT was, finished_at, history, EXISTS (SELECT 1 FROM records WHERE page = turn),"
            " fingerprint, final FROM pages WHERE turn = ?",
            turn,
        )
        self._identity = identity

    def restore(self, change: PageChange, result: PageResult) -> None:
        """Give the page back the state that it had, and keep its records."""
        detail = f"{values.KEPT_AFTER}{result.reason}: {result.detail}"
        self._db.write(
            "UPDATE pages SET state = was, detail = iif(reason IS NULL OR was = 'done'"
            f" AND reason NOT IN ({quoted(values.RECORDLESS)}), ?, detail) WHERE turn = ?",
            *(detail if change is PageChange.UNCHECKED else None, self._turn),
        )
        is_unchecked = change is PageChange.UNCHECKED
        is_counted = self._has_records or (self.was == PageState.JOINED and is_unchecked)
        self._db.write(
            "UPDATE pages SET change = iif(?1 = 'unchanged', coalesce(change, ?1), ?1)"
            " WHERE turn = ?2",
            *(change if is_counted else None, self._turn),
        )
        self._mark(None if is_unchecked else False)

    def finish(
        self, result: PageResult, history: PageHistory, *, links_changed: bool
    ) -> list[tuple[int, str]]:
        """Returns the id and host of each duplicate of the page that is queued again."""
        awaits_join = bool(result.unjoined) and (links_changed or not self._has_records)
        change = history.record(result.rule_effects, awaits_join=awaits_join)
        links_changed &= not result.rule_effects.everything
        self._mark(change not in (None, PageChange.UNCHANGED) or links_changed)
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

    def _mark(self, changed: bool | None) -> None:
        now, history = time.time(), self._history
        if changed is not None and self._checked_at:
            history = extend_history(history, now - self._checked_at, changed)
        sql = "UPDATE pages SET was = NULL, finished_at = ?, history = ? WHERE turn = ?"
        self._db.write(sql, now, history, self._turn)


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
        history = PageHistory(db, turn) if had_records else None
        clear_records(db, turn)
        for table in ("links", "unjoined", "needs", "parts"):
            db.write(f"DELETE FROM {table} WHERE page = ?", turn)
        db.write(
            "UPDATE pages SET (state, reason, detail, epoch, attempts, twin, fingerprint,"
            " finished_at) = ('skipped', 'not_followed', ?, 0, 0, NULL, NULL, NULL) WHERE turn = ?",
            *("no page links to it any more", turn),
        )
        if history:
            history.record()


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
