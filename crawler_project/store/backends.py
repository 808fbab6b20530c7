"""The store for a job's location. Nothing else knows which kinds there are."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.util import find_spec

from crawler_project.errors import UsageError, missing_extra
from crawler_project.job.location import JobLocation, location_of
from crawler_project.job.options.model import LimitOptions
from crawler_project.store.interface import JobStore, StoreReader
from crawler_project.store.sqlite.database import check_library
from crawler_project.store.sqlite.store import SqliteStore


def store_at(location: JobLocation, limits: LimitOptions | None = None) -> JobStore:
    check_library()
    if location.store is None:
        return SqliteStore(location.folder)
    _need_driver()
    from crawler_project.store.postgres.store import PostgresStore

    return PostgresStore(location.store, location.id, limits or LimitOptions())


@asynccontextmanager
async def snapshot(location: JobLocation) -> AsyncIterator[StoreReader]:
    """The job as it is now, to read."""
    store = store_at(location)
    try:
        await store.open_to_read()
        yield store
    finally:
        await store.close()


async def shared_jobs(store: str) -> list[JobLocation]:
    location_of("any", store)  # It refuses a URL that is wrong.
    _need_driver()
    from crawler_project.store.postgres.schema import job_names

    return [JobLocation.shared(store, name) for name in await job_names(store)]


def _need_driver() -> None:
    if not find_spec("psycopg"):
        raise UsageError(missing_extra("a shared job", "postgres"))
