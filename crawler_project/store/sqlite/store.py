"""The store interface on SQLite."""

from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any, TypeVar

from crawler_project.store.cluster import Coordinator, WorkerStatus
from crawler_project.store.sql.claims import claim
from crawler_project.store.sql.commit import BatchCommitter
from crawler_project.store.sql.dialect import SqlTransaction
from crawler_project.store.sql.store import AFTER_CRASH, SqlStore, TransactionStep
from crawler_project.store.sqlite.database import SqliteDatabase
from crawler_project.store.values import CommitBatch, CommitReceipt, HostClaim, PageLease

T = TypeVar("T")


class SqliteStore(SqlStore):
    """The store of a job that one process runs, in its folder."""

    coordinator: Coordinator | None = None

    def __init__(self, folder: Path) -> None:
        self._db = SqliteDatabase(folder)

    async def open(self) -> None:
        self._db.open_for_writing()
        await self._transact(lambda db: db.write(AFTER_CRASH))

    async def open_exclusive(self) -> None:
        await self.open()

    async def open_to_read(self) -> None:
        self._db.open_for_reading()

    async def is_running(self) -> bool:
        return self._db.is_locked()

    async def workers(self) -> Sequence[WorkerStatus]:
        return []

    async def close(self) -> None:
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
