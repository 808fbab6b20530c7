"""The store for a job's place. Nothing else knows which kinds there are."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.util import find_spec

from crawler_project.errors import UsageError
from crawler_project.frontier.sqlite import SqliteStore
from crawler_project.frontier.store import Store
from crawler_project.job.options import Limits
from crawler_project.job.place import Place, place_of


def store_at(place: Place, limits: Limits | None = None) -> Store:
    if place.store is None:
        return SqliteStore(place.folder)
    _need_driver()
    from crawler_project.frontier.postgres.store import PostgresStore

    limits = limits or Limits()
    return PostgresStore(place.store, place.id, term=limits.lease, patience=limits.outage)


@asynccontextmanager
async def snapshot(place: Place) -> AsyncIterator[Store]:
    """The job as it is now, to read."""
    store = store_at(place)
    try:
        await store.open_to_read()
        yield store
    finally:
        await store.close()


async def shared_jobs(store: str) -> list[Place]:
    place_of("any", store)  # It refuses a URL that is wrong.
    _need_driver()
    from crawler_project.frontier.postgres.schema import job_names

    return [Place.shared(store, name) for name in await job_names(store)]


def _need_driver() -> None:
    if not find_spec("psycopg"):
        raise UsageError("a shared job needs a driver: pip install 'tiercrawl[postgres]'")
