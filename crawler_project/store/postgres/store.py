"""The store interface on PostgreSQL.

Commits take the job's lock in turn. The rules then hold as they do for one process, and records'
positions rise in the order of their commits, so that a reader can follow them.
"""

import json
import socket
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, suppress
from dataclasses import replace
from typing import Any, TypeVar

from crawler_project.errors import StoreError, UsageError
from crawler_project.job.location import shown
from crawler_project.job.options.model import LimitOptions
from crawler_project.store.cluster import Coordinator, Heartbeat, HeartbeatReply, WorkerStatus
from crawler_project.store.notes import OUTPUTS, SEEDED, Note, NoteKind
from crawler_project.store.postgres.commit import REOPEN, UNLOCK_OPENING, claim_own, commit
from crawler_project.store.postgres.connection import PostgresConnection
from crawler_project.store.postgres.heartbeat import FINISHED, IN_FLIGHT, heartbeat, renew_lease
from crawler_project.store.postgres.hosts import announce_all, take_back
from crawler_project.store.postgres.schema import TABLES, VERSION, layout_of, migrate, schema_of
from crawler_project.store.postgres.worker import LIVE, NEW_VERSION, WorkerConnection, enter_schema
from crawler_project.store.sql.dialect import SqlTransaction, listed
from crawler_project.store.sql.store import KNOWN, SqlStore, TransactionStep
from crawler_project.store.values import CommitBatch, CommitReceipt, HostClaim

T = TypeVar("T")

_MAX_OUTAGE_AT_STOP = 5
_OTHERS_AT_WORK = (
    "EXISTS (SELECT FROM workers WHERE id != ?1 AND state = 'running' AND appetite IS NOT NULL)"
)
_SHARES = """
    SELECT host, array_agg(worker), array_agg(pages) FROM (
        SELECT host, worker, count(*) AS pages FROM pages
        WHERE state IN ('done', 'joined') AND host != '' GROUP BY host, worker) AS shares
    GROUP BY host HAVING count(*) > 1 ORDER BY sum(pages) DESC, host LIMIT 10
"""


class PostgresStore(SqlStore):
    """The store of a job that workers share, which is also their ``Coordinator``."""

    def __init__(self, url: str, name: str, limits: LimitOptions) -> None:
        self._name = name
        self._title = f"{name} at {shown(url)}"
        self._max_outage = limits.outage
        self._worker = WorkerConnection(url, name, limits.lease)
        # Its own connection, so that counting a large job holds up no commit.
        self._reader = PostgresConnection(url, primary=False, prepare=self._prepare_reader)
        self._outputs = f"{OUTPUTS} on {socket.gethostname()}"
        self._has_joined = self._is_present = self._is_opener = False
        self._in_snapshot = False
        self._snapshot_version: int | None = None
        self._last_news = 0

    @property
    def coordinator(self) -> Coordinator:
        return self

    async def open(self) -> None:
        # Before the first answer there is no telling a wrong URL from an outage, so no waiting.
        await self._worker.join()
        # A worker acts on what it reads, and a standby may not have its commits yet.
        self._reader.needs_primary = True
        self._has_joined = self._is_present = True
        self._worker.connection.max_outage = self._reader.max_outage = self._max_outage

    async def open_exclusive(self) -> None:
        await self._worker.connection.run_once(self._find)
        await self.open()
        if not await self.lock_opening(alone=True):
            raise StoreError(f"the job {self._title} is running; stop its workers first")

    async def open_to_read(self) -> None:
        if await self._reader.run_once(self._find) < VERSION:
            await self._worker.connection.run_once(lambda db: migrate(db, self._name))
        await self._freeze_reads()

    def _find(self, db: SqlTransaction) -> int:
        if not (layout := layout_of(db, self._name)):
            advice = "`tiercrawl status --store` lists them"
            raise UsageError(f"there is no job {self._title}; {advice}")
        return layout

    def _prepare_reader(self, db: SqlTransaction) -> None:
        enter_schema(db, self._name)
        db.write("SET idle_in_transaction_session_timeout = 0")
        if self._in_snapshot:
            self._begin_snapshot(db)

    async def _freeze_reads(self) -> None:
        await self._reader.run_retrying(self._begin_snapshot)
        self._in_snapshot = True

    def _begin_snapshot(self, db: SqlTransaction) -> None:
        """A snapshot that broke with its connection can be taken again if nothing has changed."""
        db.write("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")
        [(version,)] = db.query("SELECT version FROM job")
        if self._snapshot_version not in (None, version):
            raise StoreError(f"the connection broke while {self._title} was read; try again")
        self._snapshot_version = version

    async def close(self) -> None:
        self._worker.connection.max_outage = 0
        if self._is_present:
            # If this fails, the lease runs out instead.
            with suppress(StoreError):
                await self._leave()
        await self._worker.connection.close()
        await self._reader.close()
        self._in_snapshot, self._snapshot_version = False, None

    async def remove(self) -> None:
        drop = f"SET client_min_messages = warning; DROP SCHEMA {schema_of(self._name)} CASCADE"
        try:
            await self.open_exclusive()
            await self._worker.connection.run_once(lambda db: db.write(drop))
            self._is_present = False
        finally:
            self._worker.stop_keepalive()
            await self.close()

    async def is_running(self) -> bool:
        return bool(await self._query(f"SELECT FROM workers WHERE {LIVE}"))

    async def workers(self) -> Sequence[WorkerStatus]:
        rows = await self._query(
            f"SELECT id, machine, process, iif(state != 'running' OR {LIVE}, state, 'lost'),"
            " pages, hosts, joined_at, seen_at FROM workers WHERE appetite IS NOT NULL"
            " OR state = 'running' ORDER BY joined_at"
        )
        shares: defaultdict[int, dict[str, int]] = defaultdict(dict)
        for host, workers, pages in await self._query(_SHARES) if rows[1:] else ():
            for worker, count in zip(workers, pages, strict=True):
                shares[worker][host] = count
        return [WorkerStatus._make((*row, shares[row[0]])) for row in rows]

    async def notes(self, kind: NoteKind[T]) -> dict[str, T]:
        if kind != OUTPUTS:
            return await super().notes(kind)
        # They describe files as they are now, so a snapshot's would mislead a writer.
        connection = self._worker.connection if self._has_joined else self._reader
        sql = "SELECT key, value FROM notes WHERE kind = ?"
        rows = await connection.run_retrying(lambda db: db.query(sql, self._outputs))
        return {key: json.loads(value) for key, value in rows}

    async def records_version(self) -> str:
        [(version,)] = await self._query("SELECT version FROM job")
        return str(version)

    async def known(self, ids: Collection[int]) -> set[int]:
        # Pages wait for this, so it must not queue behind a long read.
        rows = await self._worker.connection.run_retrying(lambda db: db.query(KNOWN, listed(ids)))
        return {page for (page,) in rows}

    async def clear(self) -> None:
        def work(db: SqlTransaction) -> None:
            self._check_opener(db)
            # Not TRUNCATE, which would empty the snapshots of workers that are still exporting.
            for table in TABLES:
                db.write(f"DELETE FROM {table}")
            # One that is only frozen would wake and take the new run's links for seen.
            db.write("DELETE FROM workers WHERE state = 'lost'")
            db.write(NEW_VERSION)

        await self._transact(work)

    async def commit(
        self, batch: CommitBatch, max_pages: int | None = None, per_host: int | None = None
    ) -> CommitReceipt:
        own: dict[str, str] = {OUTPUTS: self._outputs}
        notes = {Note[Any](own.get(kind, kind), key): v for (kind, key), v in batch.notes.items()}
        batch = replace(batch, notes=notes)
        receipt = await self._transact(
            lambda db: commit(db, self._worker, batch, max_pages, per_host)
        )
        if SEEDED in notes:
            self._opening_ended()
        return receipt

    async def claim(
        self, wanted: Mapping[str, int], *, parts_only: bool = False
    ) -> Mapping[str, HostClaim]:
        if not wanted:
            return {}
        me = self._worker.id
        return await self._worker.transact(
            lambda db: claim_own(db, me, wanted, parts_only), locks_job=False
        )

    async def lock_opening(self, *, alone: bool = False) -> bool:
        def work(db: SqlTransaction) -> int | None:
            renew_lease(db, me := self._worker.id)
            # The workers of a run that has finished must all learn so before another begins.
            taken = db.query(
                f"""
                UPDATE job SET opener = ?1 WHERE opener IS NULL AND NOT (
                    (?2 OR EXISTS (SELECT FROM notes WHERE {FINISHED})) AND {_OTHERS_AT_WORK})
                RETURNING (SELECT coalesce(max(serial), 0) FROM news)
                """,
                *(me, alone),
            )
            if taken and not alone:
                # As for one process, a new run gives hosts that were given up on another chance.
                db.write(f"DELETE FROM knowledge WHERE NOT {_OTHERS_AT_WORK}", me)
                db.write("UPDATE workers SET appetite = 0 WHERE id = ?", me)
            return taken[0][0] if taken else None

        if (last_news := await self._transact(work)) is None:
            return False
        self._last_news, self._is_opener = last_news, True
        self._worker.start_keepalive()
        return True

    async def unlock_opening(self) -> None:
        if self._is_opener:
            await self._transact(lambda db: db.write(UNLOCK_OPENING, self._worker.id))
            self._opening_ended()

    def _opening_ended(self) -> None:
        self._is_opener = False
        self._worker.stop_keepalive()

    def _check_opener(self, db: SqlTransaction) -> None:
        if self._is_opener and not db.query("SELECT FROM job WHERE opener = ?", self._worker.id):
            raise StoreError("another worker began the job while this one stalled; run it again")

    async def heartbeat(self, beat: Heartbeat) -> HeartbeatReply:
        worker = self._worker
        reply, self._last_news = await self._transact(
            lambda db: heartbeat(db, worker.id, beat, self._last_news, worker.state == "lost")
        )
        return reply

    def stop_waiting(self) -> None:
        for connection in (self._worker.connection, self._reader):
            connection.max_outage = min(connection.max_outage, _MAX_OUTAGE_AT_STOP)

    def record_stop(self) -> None:
        self._worker.record_stop()

    async def leave(self) -> None:
        # First, since a worker that has left keeps nobody from restarting the job.
        await self._freeze_reads()
        await self._leave()

    async def _leave(self) -> None:
        self._opening_ended()
        await self._transact(lambda db: take_back(db, [self._worker.id], crashed=False))
        self._is_present = False

    async def _query(self, sql: str, *parameters: object) -> list[Any]:
        return await self._reader.run_retrying(lambda db: db.query(sql, *parameters))

    async def _transact(self, work: Callable[[SqlTransaction], T]) -> T:
        return await self._worker.transact(work)

    def _in_steps(self) -> AbstractAsyncContextManager[TransactionStep]:
        return self._worker.in_steps()

    async def _requeue(self, work: Callable[[SqlTransaction], int]) -> int:
        def announced(db: SqlTransaction) -> int:
            self._check_opener(db)
            if count := work(db):
                db.write(f"{NEW_VERSION}; {REOPEN}")
                announce_all(db)
            return count

        return await self._transact(announced)

    def _requeue_deferred(self, db: SqlTransaction) -> int:
        """Not if another worker has just found work: audits and suspects may be under way."""
        [(is_busy,)] = db.query(
            f"SELECT {IN_FLIGHT} OR EXISTS (SELECT FROM hosts WHERE worker IS NOT NULL)"
            " AND EXISTS (SELECT FROM pages WHERE state = 'queued')"
        )
        return 0 if is_busy else super()._requeue_deferred(db)
