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


def read(location: JobLocation, look: Callable[[StoreReader], Awaitable[T]]) -> T:
    async def looked() -> T:
        async with snapshot(location) as store:
            return await look(store)

    return _run(looked())


def stream(location: JobLocation, look: Callable[[StoreReader], AsyncIterator[T]]) -> Iterator[T]:
    """All that it gives comes from the job as it was when the first was asked for."""

    async def looked() -> AsyncGenerator[T]:
        async with snapshot(location) as store:
            async for value in look(store):
                yield value

    async def following() -> T | None:
        return await anext(values, None)

    # If the caller stops early, the loop closes the generator, and with it the store.
    values = looked()
    while (value := _run(following())) is not None:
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
