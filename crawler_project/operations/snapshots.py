"""Read a job's asynchronous store from plain code, whether or not an event loop is running."""

import asyncio
import os
import threading
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable, Coroutine, Iterator
from functools import cache
from typing import Any, TypeVar

from crawler_project.job.location import JobLocation
from crawler_project.store.backends import snapshot
from crawler_project.store.interface import StoreReader

T = TypeVar("T")


Query = Callable[[StoreReader], Awaitable[T]]


def read(location: JobLocation, query: Query[T]) -> T:
    """Run a query on a snapshot, in the reader thread, so the caller may have an event loop."""
    return _run(_answer(location, query))


def read_here(location: JobLocation, query: Query[T]) -> T:
    """Like ``read``, but in the calling thread, so that Ctrl-C waits for the query to clean up."""
    return asyncio.run(_answer(location, query))


async def _answer(location: JobLocation, query: Query[T]) -> T:
    async with snapshot(location) as store:
        return await query(store)


def stream(location: JobLocation, query: Callable[[StoreReader], AsyncIterator[T]]) -> Iterator[T]:
    """Like ``read``, for a query that yields. All its values come from one snapshot."""

    async def answers() -> AsyncGenerator[T]:
        async with snapshot(location) as store:
            async for value in query(store):
                yield value

    async def next_value() -> T | None:
        return await anext(values, None)

    # If the caller stops early, the loop closes the generator, and with it the store.
    values = answers()
    while (value := _run(next_value())) is not None:
        yield value


def _run(work: Coroutine[Any, Any, T]) -> T:
    future = asyncio.run_coroutine_threadsafe(work, _loop(os.getpid()))
    try:
        return future.result()
    finally:
        future.cancel()


@cache
def _loop(process: int) -> asyncio.AbstractEventLoop:
    """One for each process, since a thread does not survive a fork."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="tiercrawl-reader", daemon=True).start()
    return loop
