"""The half of the store interface that changes the job, as far as both databases agree on it."""

from abc import abstractmethod
from collections import defaultdict
from collections.abc import AsyncIterable, Awaitable, Callable, Collection, Mapping, Sequence
from contextlib import AbstractAsyncContextManager
from functools import partial
from typing import TypeVar

from crawler_project.reasons import Reason
from crawler_project.store.notes import PRESUMED, UNPROVEN, NoteUpdates
from crawler_project.store.sql.claims import SUSPECT_AFTER_CRASHES
from crawler_project.store.sql.commit import (
    IS_DONE,
    REDIRECT_TARGET,
    REVERSIBLE,
    BatchCommitter,
    done_by_host,
    write_notes,
)
from crawler_project.store.sql.dialect import AMONG, SqlTransaction, listed, quoted
from crawler_project.store.sql.history import begin_history, drop_baselines
from crawler_project.store.sql.joins import (
    release_joins,
    remove_unneeded_parts,
    wait_for_parts,
    write_unjoined,
)
from crawler_project.store.sql.reader import SqlReader
from crawler_project.store.sql.records import taken_keys, write_records
from crawler_project.store.sql.revisits import REVISIT, remove_unlinked, requeue_for_free_keys
from crawler_project.store.values import (
    JOIN_HOST,
    CommitBatch,
    HostBacklog,
    PageLease,
    PageRecords,
    PageState,
    QueueEntry,
)
from crawler_project.web.links import Link
from crawler_project.web.urls import host_of

T = TypeVar("T")
TransactionStep = Callable[[Callable[[SqlTransaction], None]], Awaitable[None]]


_IS_GUILTY = "strikes >= 5"
AFTER_CRASH = f"""
    UPDATE pages SET
        state = iif({_IS_GUILTY}, 'failed',
            iif(crashes + 1 >= {SUSPECT_AFTER_CRASHES}, 'suspect', 'queued')),
        reason = iif({_IS_GUILTY}, 'crashed', NULL),
        detail = iif({_IS_GUILTY}, 'the crawler kept dying on this page', NULL),
        crashes = iif({_IS_GUILTY}, 0, crashes + 1),
        strikes = iif({_IS_GUILTY}, 0, strikes)
    WHERE state = 'leased'
"""
AFTER_STOP = "UPDATE pages SET (state, strikes) = ('queued', 0) WHERE state = 'leased'"
KNOWN = f"""
    SELECT id FROM pages WHERE id {AMONG}
        AND NOT (state = 'skipped' AND epoch = 0 AND reason IN ({REVERSIBLE}))
"""

_REQUEUE = "UPDATE pages SET (state, reason, detail, attempts, due) = ('queued', NULL, NULL, 0, 0)"
# Suspects take turns, so that neither a slow one nor a fatal one keeps the others waiting.
_RELEASE_SUSPECT = """
    UPDATE pages SET state = 'queued' WHERE turn = (
        SELECT turn FROM pages WHERE state = 'suspect' ORDER BY crashes, turn LIMIT 1)
"""
_ANY_UNFINISHED = """
    SELECT 1 FROM pages WHERE state IN ('queued', 'leased', 'suspect', 'waiting') LIMIT 1
"""
_PAGES_PER_STEP = 50


class SqlStore(SqlReader):
    """The part of ``JobStore`` that SQLite and PostgreSQL share."""

    @abstractmethod
    async def _transact(self, work: Callable[[SqlTransaction], T]) -> T:
        """``work`` has the job to itself, and may be run again if it has come to nothing."""

    @abstractmethod
    def _in_steps(self) -> AbstractAsyncContextManager[TransactionStep]:
        """One transaction, between whose steps the caller may read from the store."""

    async def _requeue(self, work: Callable[[SqlTransaction], int]) -> int:
        """``work`` returns how many pages it has queued."""
        return await self._transact(work)

    async def backlog(self) -> Mapping[str, HostBacklog]:
        rows = await self._query(
            "SELECT host, min(attempts), max(priority) FROM pages INDEXED BY queue"
            " WHERE state = 'queued' GROUP BY host ORDER BY min(turn)"
        )
        return {host: HostBacklog((attempts, -priority)) for host, attempts, priority in rows}

    async def index_done_pages(self) -> None:
        sql = f"CREATE INDEX IF NOT EXISTS done_by_host ON pages (host) WHERE {IS_DONE}"
        await self._transact(lambda db: db.write(sql))

    async def count_done(self, hosts: Collection[str]) -> Mapping[str, int]:
        return dict(await self._query(*done_by_host(hosts)))

    async def known(self, ids: Collection[int]) -> set[int]:
        return {page for (page,) in await self._query(KNOWN, listed(ids))}

    async def claim_redirect(self, lease: PageLease, target: Link) -> bool:
        def work(db: SqlTransaction) -> bool:
            row = target.id, target.url, host_of(target.url), lease.depth, lease.id
            db.write(f"{REDIRECT_TARGET} ON CONFLICT (id) DO NOTHING", *row)
            sql = "SELECT 1 FROM pages WHERE id = ? AND twin = ?"
            return bool(db.query(sql, target.id, lease.id))

        return await self._transact(work)

    async def set_strikes(self, lease: PageLease, strikes: int) -> None:
        sql = "UPDATE pages SET strikes = ? WHERE id = ? AND epoch = ? AND state = 'leased'"
        await self._transact(lambda db: db.write(sql, strikes, lease.id, lease.epoch))

    async def requeue(self, state: PageState, reasons: Collection[Reason] = ()) -> int:
        sql = f"{_REQUEUE} WHERE state = ? AND host != ''"
        sql += f" AND reason IN ({quoted(reasons)})" if reasons else ""
        return await self._requeue(lambda db: db.change(sql, state))

    async def revisit(
        self, priorities: Mapping[int, int], notes: NoteUpdates, forget_before: float = 0
    ) -> None:
        def work(db: SqlTransaction) -> int:
            remove_unneeded_parts(db)
            write_notes(db, begin_history(db, forget_before))
            db.write_each(f"{REVISIT}, priority = ?2 WHERE id = ?1", priorities.items())
            _count_done(db)
            write_notes(db, notes)
            return len(priorities)

        await self._requeue(work)

    async def finish_refresh(self, unlinked: Collection[int]) -> int:
        def work(db: SqlTransaction) -> int:
            remove_unlinked(db, unlinked)
            # A join that waits has yet to name the files of its detail pages.
            if not db.query("SELECT 1 FROM pages WHERE part IS NOT NULL AND state = 'waiting'"):
                remove_unneeded_parts(db)
            queued = requeue_for_free_keys(db)
            if not db.query(_ANY_UNFINISHED):
                drop_baselines(db)
            _count_done(db)
            return queued

        return await self._requeue(work)

    async def replace_anchor_failures(self, failures: Sequence[QueueEntry]) -> None:
        def work(db: SqlTransaction) -> None:
            db.write("DELETE FROM pages WHERE reason = 'anchor'")
            BatchCommitter(db, None).apply(CommitBatch(entries=list(failures)))

        await self._transact(work)

    async def requeue_deferred(self) -> int:
        return await self._requeue(self._requeue_deferred)

    def _requeue_deferred(self, db: SqlTransaction) -> int:
        undecided = {key for (key,) in db.query("SELECT id FROM templates WHERE tier IS NULL")}
        unproven = (undecided | _noted(db, PRESUMED)) & _noted(db, UNPROVEN)
        repaired = _repair_templates(db, unproven) if unproven else 0
        write_notes(db, {PRESUMED.note(str(key)): True for key in undecided - unproven})
        one_of_each = f"""{_REQUEUE} WHERE turn IN (
            SELECT min(turn) FROM pages WHERE state = ?
            AND template IN (SELECT id FROM templates WHERE tier IS NULL) GROUP BY template)
        """
        lost = db.change(one_of_each, PageState.DONE)
        db.write("UPDATE counts SET value = value - ? WHERE name = 'done'", lost)
        lost += db.change(one_of_each, PageState.JOINED)
        db.write("UPDATE templates SET tier = 'http' WHERE tier IS NULL")
        lost += release_joins(db)
        return repaired + lost or db.change(_RELEASE_SUSPECT)

    async def requeue_within_depth(self, depths: Mapping[int, int]) -> int:
        levels = defaultdict(list)
        for page, depth in depths.items():
            levels[depth].append(page)
        sql = f"{_REQUEUE}, depth = ? WHERE id {AMONG} AND state = 'skipped' AND reason = 'depth'"
        return await self._requeue(
            lambda db: sum(db.change(sql, depth, listed(ids)) for depth, ids in levels.items())
        )

    async def replace_records(
        self, results: AsyncIterable[tuple[int, PageRecords]], notes: NoteUpdates
    ) -> None:
        async with self._in_steps() as step:
            await step(_forget_records)
            group: dict[int, PageRecords] = {}
            async for page, got in results:
                group[page] = got
                if len(group) == _PAGES_PER_STEP:
                    await step(partial(_write_group, group))
                    group = {}
            await step(partial(_write_group, group))
            await step(lambda db: remove_unneeded_parts(db, keep_fetched=True))
            await step(lambda db: write_notes(db, notes))


def _noted(db: SqlTransaction, kind: str) -> set[int]:
    return {int(key) for (key,) in db.query("SELECT key FROM notes WHERE kind = ?", kind)}


def _repair_templates(db: SqlTransaction, templates: set[int]) -> int:
    """Queue again the pages that went by audits which came to nothing, so that they are flagged."""
    sql = f"SELECT id FROM pages WHERE template {AMONG} AND tier = 'http'"
    sql += " AND state IN ('done', 'joined')"
    pages = {page for (page,) in db.query(sql, listed(templates))}
    notes: NoteUpdates = {PRESUMED.note(str(key)): None for key in templates}
    BatchCommitter(db, None).apply(CommitBatch(repairs=pages, notes=notes))
    return len(pages)


def _count_done(db: SqlTransaction) -> None:
    db.write("DELETE FROM counts WHERE name = 'done'")
    db.write("INSERT INTO counts SELECT 'done', count(*) FROM pages WHERE state = 'done'")


def _forget_records(db: SqlTransaction) -> None:
    drop_baselines(db)
    for table in ("records", "keys", "drops", "unjoined", "needs"):
        db.write(f"DELETE FROM {table}")
    db.write("DELETE FROM pages WHERE part IS NOT NULL AND host = ?", JOIN_HOST)
    db.write("UPDATE pages SET (extracted, unfilled) = (NULL, NULL) WHERE extracted > 0")
    db.write("UPDATE pages SET (reason, detail) = (NULL, NULL) WHERE reason = 'dropped'")


def _write_group(group: Mapping[int, PageRecords], db: SqlTransaction) -> None:
    turns = dict(db.query(f"SELECT id, turn FROM pages WHERE id {AMONG}", listed(group)))
    keys = taken_keys(db, group.values())
    for page, got in group.items():
        write_records(db, turns[page], got, keys)
        if got.part:
            db.write("UPDATE parts SET data = ? WHERE page = ?", got.part, turns[page])
        if got.unjoined:
            write_unjoined(db, turns[page], got)
        if got.unjoined and got.fills is None:
            wait_for_parts(db, [page])
