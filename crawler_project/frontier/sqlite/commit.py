"""How one batch changes the tables. The caller holds the transaction."""

import json
import sqlite3
import struct
import time
from collections import Counter

from crawler_project.frontier.changes import keeps_old_records
from crawler_project.frontier.sqlite.records import clear_records, write_records
from crawler_project.frontier.sqlite.revisits import REVISIT, Revisit, take_up_lastmod
from crawler_project.frontier.store import (
    REPAIR_PRIORITY,
    REVERSIBLE_SKIPS,
    REVISIT_PRIORITY,
    Backlog,
    Batch,
    Change,
    Edges,
    Entry,
    Receipt,
    Result,
    State,
    Yield,
)
from crawler_project.reasons import Reason
from crawler_project.tiers.tier import Tier
from crawler_project.web.urls import host_of

REVERSIBLE = ", ".join(f"'{reason}'" for reason in REVERSIBLE_SKIPS)

_ENTER = f"""
    INSERT INTO pages (id, url, host, depth, priority, referrer, request, state, reason, detail)
    VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
    ON CONFLICT (id) DO UPDATE SET
        (url, depth, priority, referrer, request, state, reason, detail) = (
            excluded.url, excluded.depth, excluded.priority, excluded.referrer, excluded.request,
            excluded.state, excluded.reason, excluded.detail)
    WHERE state = 'skipped' AND epoch = 0 AND reason IN ({REVERSIBLE})
        AND (excluded.state = 'queued' OR excluded.reason = 'depth' AND reason != 'depth')
"""
_FINISH = """
    UPDATE pages SET (state, reason, detail, twin, fingerprint, status_code, tier, escalations,
        template, final, etag, last_modified, duration_ms, finished_at, attempts)
        = (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, attempts + ?)
    WHERE turn = ?
"""


class Commit:
    def __init__(self, db: sqlite3.Connection, max_pages: int | None) -> None:
        self._db = db
        self._max_pages = max_pages
        self._queued: dict[str, Backlog] = {}
        self._counts: Counter[str] = Counter()
        row = db.execute("SELECT value FROM counts WHERE name = 'done'").fetchone()
        self._done_before: int = row[0] if row else 0
        row = db.execute(
            "SELECT value FROM notes WHERE (kind, key) = ('job', 'refresh')"
        ).fetchone()
        self._refresh = json.loads(row[0]) if row else None

    def apply(self, batch: Batch) -> Receipt:
        self._enter(batch.entries)
        self._db.executemany("REPLACE INTO inputs VALUES (?, ?, ?, ?)", batch.rows)
        for template, tier in batch.verdicts.items():
            self._settle(template, tier)
        for result in batch.results:
            self._finish(result)
        if batch.loose_records:
            holder = self._db.execute(
                "INSERT INTO pages (id, url, host, depth, priority, state)"
                " VALUES (random(), '', '', 0, 0, 'read')"
            )
            write_records(self._db, holder.lastrowid or 0, Yield(records=batch.loose_records))
        for (kind, key), value in batch.notes.items():
            if value is None:
                self._db.execute("DELETE FROM notes WHERE kind = ? AND key = ?", (kind, key))
            else:
                row = (kind, key, json.dumps(value))
                self._db.execute("REPLACE INTO notes VALUES (?, ?, ?)", row)
        self._counts.update(batch.counts)
        self._db.executemany(
            "INSERT INTO counts VALUES (?, ?)"
            " ON CONFLICT (name) DO UPDATE SET value = value + excluded.value",
            self._counts.items(),
        )
        return Receipt(self._queued, self._done)

    @property
    def _done(self) -> int:
        return self._done_before + self._counts["done"]

    def _enter(self, entries: list[Entry]) -> None:
        self._db.executemany(_ENTER, entries)
        for entry in entries:
            if entry.state is State.QUEUED:
                self._report(entry.host, Backlog((0, -entry.priority)))
        if self._refresh and not self._refresh["ceiling"]:
            for entry in (entry for entry in entries if '"lastmod"' in (entry.request or "")):
                self._counts["done"] -= take_up_lastmod(
                    self._db, entry, self._refresh["started_at"]
                )

    def _report(self, host: str, backlog: Backlog) -> None:
        self._queued[host] = backlog.merged(self._queued.get(host))

    def _settle(self, template: int, tier: Tier) -> None:
        tier = max(tier, self._verdict(template), key=lambda either: either.rank)
        self._db.execute("REPLACE INTO templates VALUES (?, ?)", (template, tier))
        for lower in list(Tier)[: tier.rank]:
            stale = self._db.execute(
                "SELECT turn, host, state FROM pages"
                " WHERE template = ? AND tier = ? AND state IN ('done', 'duplicate')",
                (template, lower),
            )
            for turn, host, state in stale.fetchall():
                self._counts["done"] -= state == State.DONE
                self._repair(turn, host)

    def _verdict(self, template: int) -> Tier:
        row = self._db.execute("SELECT tier FROM templates WHERE id = ?", (template,)).fetchone()
        return Tier(row[0]) if row and row[0] else Tier.HTTP

    def _repair(self, turn: int, host: str) -> None:
        """A record that is known to be incomplete goes at once, even if no better one comes."""
        if self._refresh:  # They are needed to tell what has changed.
            self._db.execute(f"{REVISIT} WHERE turn = ? AND state != 'leased'", (turn,))
        else:
            clear_records(self._db, turn)
        self._db.execute(
            "UPDATE pages SET (state, reason, twin, fingerprint, etag, last_modified, attempts,"
            " due, priority) = ('queued', NULL, NULL, NULL, NULL, NULL, 0, 0, ?) WHERE turn = ?",
            (REPAIR_PRIORITY, turn),
        )
        self._report(host, Backlog((0, -REPAIR_PRIORITY)))
        self._counts["repairs"] += 1

    def _finish(self, result: Result) -> None:
        lease = result.lease
        row = self._db.execute(
            "SELECT turn FROM pages WHERE id = ? AND epoch = ? AND state = 'leased'",
            (lease.id, lease.epoch),
        ).fetchone()
        if row is None:
            return  # Another lease has the page now, or a redirect has claimed it.
        turn: int = row[0]
        if result.state is State.QUEUED:
            self._put_back(turn, result, result.attempted)
        elif result.state is State.DONE and self._is_outdated(result):
            self._repair(turn, lease.host)
        elif result.state is State.DONE and self._max_pages and self._done >= self._max_pages:
            self._put_back(turn, result, attempted=False)
        elif self._refresh:
            self._revise(turn, result)
        else:
            self._conclude(turn, result)

    def _conclude(self, turn: int, result: Result) -> None:
        if result.state is not State.DONE:
            self._write(turn, result, result.state, result.reason)
        elif (twin := self._claim_final(result)) is not None:
            self._write(turn, result, State.DUPLICATE, Reason.REDIRECT, twin)
        elif (twin := self._same_content(result)) is not None:
            self._write(turn, result, State.DUPLICATE, Reason.SAME_CONTENT, twin)
        else:
            self._write(turn, result, State.DONE, result.reason)
            self._counts["done"] += 1

    def _revise(self, turn: int, result: Result) -> None:
        revisit, change = Revisit(self._db, turn), keeps_old_records(result)
        if change is Change.UNCHANGED or (change and revisit.was == State.DONE):
            revisit.leave_as_it_was(change, result)
            self._counts["done"] += revisit.was == State.DONE
            return
        links = "SELECT targets FROM links WHERE page = ?"
        before = self._db.execute(links, (turn,)).fetchone()
        self._db.execute("DELETE FROM links WHERE page = ?", (turn,))
        self._conclude(turn, result)
        links_changed = before != self._db.execute(links, (turn,)).fetchone()
        for host in revisit.conclude(result, links_changed=links_changed):
            self._report(host, Backlog((0, -REVISIT_PRIORITY)))

    def _put_back(self, turn: int, result: Result, attempted: bool) -> None:
        lease = result.lease
        self._db.execute(
            "UPDATE pages SET state = 'queued', attempts = attempts + ?, due = ? WHERE turn = ?",
            (attempted, result.due, turn),
        )
        self._report(lease.host, Backlog((lease.attempts + attempted, -lease.priority), result.due))

    def _is_outdated(self, result: Result) -> bool:
        """Whether the page's template was promoted while the page was on its way here."""
        if result.template is None or result.tier is None:
            return False
        return result.tier.rank < self._verdict(result.template).rank

    def _claim_final(self, result: Result) -> int | None:
        """Take the URL where redirects ended, or return the page that already has it."""
        lease, final = result.lease, result.final
        if final is None or final.id == lease.id:
            return None
        row = self._db.execute(
            "SELECT coalesce(was, state), twin FROM pages WHERE id = ?", (final.id,)
        ).fetchone()
        if row and row[0] == State.DONE:
            return final.id
        if row and row[0] == State.DUPLICATE:
            return None if row[1] == lease.id else int(row[1])
        self._db.execute(
            """
            INSERT INTO pages (id, url, host, depth, priority, referrer, state, reason, twin)
            VALUES (?1, ?2, ?3, ?4, 0, ?5, 'duplicate', 'redirect', ?5)
            ON CONFLICT (id) DO UPDATE
                SET (state, reason, detail, twin, was) = ('duplicate', 'redirect', NULL, ?5, NULL)
            """,
            (final.id, final.url, host_of(final.url), lease.depth, lease.id),
        )
        return None

    def _same_content(self, result: Result) -> int | None:
        if result.fingerprint is None:
            return None
        row = self._db.execute(
            "SELECT id FROM pages WHERE fingerprint = ? AND id != ?",
            (result.fingerprint, result.lease.id),
        ).fetchone()
        return int(row[0]) if row else None

    def _write(
        self,
        turn: int,
        result: Result,
        state: State,
        reason: Reason | None,
        twin: int | None = None,
    ) -> None:
        done = state is State.DONE
        self._db.execute(
            _FINISH,
            (
                *(state, reason, result.detail, twin, result.fingerprint if done else None),
                *(result.status_code, result.tier, " ".join(result.escalations) or None),
                *(result.template, result.final and result.final.id),
                *(result.etag, result.last_modified, result.duration_ms),
                *(time.time(), result.attempted, turn),
            ),
        )
        if result.lease.epoch > 1:
            clear_records(self._db, turn)
        if state is not State.DUPLICATE:
            write_records(self._db, turn, result)
            if result.kept:
                self._db.execute("INSERT INTO bodies VALUES (?, ?, ?)", (turn, *result.kept))
        if result.edges is not None:
            self._db.execute("REPLACE INTO links VALUES (?, ?, ?, ?)", (turn, *pack(result.edges)))
        if result.provisional:
            self._db.execute("INSERT OR IGNORE INTO templates (id) VALUES (?)", (result.template,))


def pack(edges: Edges) -> tuple[int, int, bytes]:
    ids = [*edges.free, *edges.followed, *edges.others]
    return len(edges.free), len(edges.followed), struct.pack(f"<{len(ids)}q", *ids)


def unpack(free: int, followed: int, targets: bytes) -> Edges:
    ids = struct.unpack(f"<{len(targets) // 8}q", targets)
    return Edges(ids[:free], ids[free : free + followed], ids[free + followed :])
