"""The store interface on SQLite."""

import json
import sqlite3
import time
from collections.abc import AsyncIterable, AsyncIterator, Collection, Mapping, Sequence
from typing import Any

from crawler_project.frontier.sqlite.commit import REVERSIBLE, Commit, unpack
from crawler_project.frontier.sqlite.reader import CHUNK, IDS, SqliteReader
from crawler_project.frontier.sqlite.records import write_records
from crawler_project.frontier.sqlite.revisits import REVISIT
from crawler_project.frontier.store import (
    SET_ASIDE_AFTER_CRASHES,
    SUSPECT_AFTER_CRASHES,
    Backlog,
    Batch,
    Claim,
    Edges,
    Lease,
    Receipt,
    State,
    Validators,
    Yield,
)
from crawler_project.reasons import Reason

_REQUEUE = "UPDATE pages SET (state, reason, detail, attempts, due) = ('queued', NULL, NULL, 0, 0)"


class SqliteStore(SqliteReader):
    async def open(self) -> None:
        self._db.open_for_writing()
        with self._db.transaction() as db:
            db.execute(
                """
                UPDATE pages SET crashes = crashes + 1,
                    state = iif(crashes + 1 >= ?1, 'failed',
                        iif(crashes + 1 >= ?2, 'suspect', 'queued')),
                    reason = iif(crashes + 1 >= ?1, 'crashed', NULL),
                    detail = iif(crashes + 1 >= ?1, 'the crawler kept dying on this page', NULL)
                WHERE state = 'leased'
                """,
                (SET_ASIDE_AFTER_CRASHES, SUSPECT_AFTER_CRASHES),
            )

    async def clear(self) -> None:
        with self._db.transaction() as db:
            for (table,) in self._db.query("SELECT name FROM sqlite_schema WHERE type = 'table'"):
                db.execute(f'DELETE FROM "{table}"')

    async def commit(self, batch: Batch, max_pages: int | None = None) -> Receipt:
        with self._db.transaction() as db:
            return Commit(db, max_pages).apply(batch)

    async def claim(self, wanted: Mapping[str, int]) -> Mapping[str, Claim]:
        with self._db.transaction() as db:
            return {host: _claim(db, host, count) for host, count in wanted.items()}

    async def backlog(self) -> Mapping[str, Backlog]:
        rows = self._db.query(
            "SELECT host, min(attempts), max(priority) FROM pages INDEXED BY queue"
            " WHERE state = 'queued' GROUP BY host ORDER BY min(turn)"
        )
        return {host: Backlog((attempts, -priority)) for host, attempts, priority in rows}

    async def known(self, ids: Collection[int]) -> set[int]:
        rows = self._db.query(
            f"SELECT id FROM pages WHERE id IN {IDS}"
            f" AND NOT (state = 'skipped' AND epoch = 0 AND reason IN ({REVERSIBLE}))",
            json.dumps(list(ids)),
        )
        return {page for (page,) in rows}

    async def requeue(self, state: State, reasons: Collection[Reason] = ()) -> int:
        with self._db.transaction() as db:
            return db.execute(
                f"{_REQUEUE} WHERE state = ? AND host != '' AND (? OR reason IN {IDS})",
                (state, not reasons, json.dumps(list(reasons))),
            ).rowcount

    async def revisit(
        self, priorities: Mapping[int, int], notes: Mapping[tuple[str, str], Any]
    ) -> None:
        with self._db.transaction() as db:
            db.execute("DELETE FROM changes")
            db.execute("UPDATE pages SET change = NULL WHERE change IS NOT NULL")
            db.executemany(f"{REVISIT}, priority = ?2 WHERE id = ?1", priorities.items())
            db.execute(
                "REPLACE INTO counts SELECT 'done', count(*) FROM pages WHERE state = 'done'"
            )
            Commit(db, None).apply(Batch(notes=dict(notes)))

    async def requeue_stragglers(self) -> int:
        with self._db.transaction() as db:
            lost = db.execute(
                f"""{_REQUEUE} WHERE turn IN (
                    SELECT min(turn) FROM pages WHERE state = 'done'
                    AND template IN (SELECT id FROM templates WHERE tier IS NULL) GROUP BY template)
                """
            ).rowcount
            db.execute("UPDATE templates SET tier = 'http' WHERE tier IS NULL")
            db.execute("UPDATE counts SET value = value - ? WHERE name = 'done'", (lost,))
            suspect = "SELECT turn FROM pages WHERE state = 'suspect' LIMIT 1"
            return lost or db.execute(f"{_REQUEUE} WHERE turn = ({suspect})").rowcount

    async def requeue_within_depth(self, depths: Mapping[int, int]) -> int:
        with self._db.transaction() as db:
            return db.executemany(
                f"{_REQUEUE}, depth = ?2 WHERE id = ?1 AND state = 'skipped' AND reason = 'depth'",
                depths.items(),
            ).rowcount

    async def roots(self) -> AsyncIterator[Sequence[tuple[int, str, bool]]]:
        turn = 0
        while rows := self._db.query(
            """
            SELECT page.turn, page.id, page.url, page.referrer IS NULL
                OR page.reason IS 'redirect' AND source.id = page.twin AND source.referrer IS NULL
            FROM pages page LEFT JOIN pages source ON source.id = page.referrer
            WHERE page.turn > ? AND page.depth = 0 AND page.host != '' ORDER BY page.turn LIMIT ?
            """,
            *(turn, CHUNK),
        ):
            turn = rows[-1][0]
            yield [(page, url, bool(is_seed)) for _, page, url, is_seed in rows]

    async def edges(self, ids: Collection[int]) -> Sequence[Edges]:
        rows = self._db.query(
            "SELECT iif(reason = 'redirect', twin, NULL), free, followed, targets"
            f" FROM pages LEFT JOIN links ON page = turn WHERE id IN {IDS}",
            json.dumps(list(ids)),
        )
        linked = [unpack(*links) for _, *links in rows if links[0] is not None]
        return linked + [Edges(free=[twin]) for twin, *_ in rows if twin is not None]

    async def replace_records(
        self, results: AsyncIterable[tuple[int, Yield]], notes: Mapping[tuple[str, str], Any]
    ) -> None:
        with self._db.transaction() as db:
            for table in ("records", "keys", "drops"):
                db.execute(f"DELETE FROM {table}")
            db.execute("UPDATE pages SET (extracted, unfilled) = (NULL, NULL) WHERE extracted")
            db.execute("UPDATE pages SET (reason, detail) = (NULL, NULL) WHERE reason = 'dropped'")
            async for page, got in results:
                [(turn,)] = db.execute("SELECT turn FROM pages WHERE id = ?", (page,))
                write_records(db, turn, got)
            Commit(db, None).apply(Batch(notes=dict(notes)))


def _claim(db: sqlite3.Connection, host: str, count: int) -> Claim:
    rows = db.execute(
        """
        SELECT id, epoch + 1, url, host, depth, priority, attempts,
            (SELECT url FROM pages referrer WHERE referrer.id = page.referrer), request,
            was IS NOT NULL AND tier = 'http', coalesce(final, id), etag, last_modified
        FROM pages page INDEXED BY queue WHERE state = 'queued' AND host = ? AND due <= ?
        ORDER BY attempts, priority DESC, turn LIMIT ?
        """,
        (host, time.time(), count + 1),
    )
    leases = [
        Lease._make((*row[:9], Validators(*row[10:]) if row[9] and any(row[11:]) else None))
        for row in rows
    ]
    db.executemany(
        "UPDATE pages SET state = 'leased', epoch = ? WHERE id = ?",
        [(lease.epoch, lease.id) for lease in leases[:count]],
    )
    if len(leases) > count:
        following = leases.pop()
        return Claim(leases, Backlog((following.attempts, -following.priority)))
    attempts, priority, due = db.execute(
        "SELECT min(attempts), max(priority), min(due) FROM pages INDEXED BY queue"
        " WHERE state = 'queued' AND host = ?",
        (host,),
    ).fetchone()
    return Claim(leases, None if due is None else Backlog((attempts, -priority), due))
