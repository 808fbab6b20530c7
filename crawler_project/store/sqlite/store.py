"""The store interface on SQLite."""

from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

from crawler_project.errors import StoreError
from crawler_project.store.cluster import Coordinator, WorkerStatus
from crawler_project.store.sql.claims import claim
from crawler_project.store.sql.commit import BatchCommitter
from crawler_project.store.sql.dialect import SqlTransaction
from crawler_project.store.sql.store import AFTER_CRASH, AFTER_STOP, SqlStore, TransactionStep
from crawler_project.store.sqlite.database import SqliteDatabase
from crawler_project.store.values import CommitBatch, CommitReceipt, HostClaim, PageLease

T = TypeVar("T")


class SqliteStore(SqlStore):
    """The store of a job that one process runs, in its folder."""

    coordinator: Coordinator | None = None

    def __init__(self, folder: Path) -> None:
        self._db = SqliteDatabase(folder)
        # A file, since a signal's handler may have interrupted a transaction.
        self._stop_marker = folder / "stopping"
        self._is_stopping = False

    async def open(self) -> None:
        self._db.open_for_writing()
        await self._take_back()

    async def _take_back(self) -> None:
        was_stopped = self._stop_marker.exists()
        await self._transact(lambda db: db.write(AFTER_STOP if was_stopped else AFTER_CRASH))
        self._stop_marker.unlink(missing_ok=True)

    def record_stop(self) -> None:
        with suppress(OSError):
            self._stop_marker.touch()
            self._is_stopping = True

    async def open_exclusive(self) -> None:
        await self.open()

    async def open_to_read(self) -> None:
        self._db.open_for_reading()

    async def is_running(self) -> bool:
        return self._db.is_locked()

    async def workers(self) -> Sequence[WorkerStatus]:
        return []

    async def close(self) -> None:
        if self._is_stopping:
            self._is_stopping = False
            # If this fails, the next run does it.
            with suppress(StoreError):
                await self._take_back()
        self._db.close()

    async def remove(self) -> None:
        self._db.remove()

    async def clear(self) -> None:
        with self._db.transaction() as db:
            for (table,) in db.query("SELECT name FROM sqlite_schema WHERE type = 'table'"):
                db.write(f'DELETE FROM "{table}"')

    async def commit(
        self, batch: CommitBatch, max_pages: int | None = None, per_host: int | None = None
    ) -> CommitReceipt:
        return await self._transact(lambda db: BatchCommitter(db, max_pages, per_host).apply(batch))

    async def claim(
        self, wanted: Mapping[str, int], *, parts_only: bool = False
    ) -> Mapping[str, HostClaim]:
        return await self._transact(lambda db: claim(db, wanted, _lease, parts_only))

    async def _query(self, sql: str, *parameters: object) -> list[Any]:
        return self._db.query(sql, *parameters)

    async def _transact(self, work: Callable[[SqlTransaction], T]) -> T:
        with self._db.transaction() as db:
            return work(db)

    @asynccontextmanager
    async def _in_steps(self) -> AsyncIterator[TransactionStep]:
        with self._db.transaction() as db:

            async def step(work: Callable[[SqlTransaction], None]) -> None:
                work(db)

            yield step


def _lease(db: SqlTransaction, offers: list[PageLease]) -> dict[int, PageLease]:
    rows = [(offer.epoch, offer.id) for offer in offers]
    db.write_each("UPDATE pages SET state = 'leased', epoch = ? WHERE id = ?", rows)
    return {offer.id: offer for offer in offers}
