"""Look at a job from outside."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import TypeVar

from crawler_project.job.location import JobLocation
from crawler_project.store.backends import snapshot
from crawler_project.store.interface import StoreReader

T = TypeVar("T")


def reading(location: JobLocation, look: Callable[[StoreReader], Awaitable[T]]) -> T:
    async def opened() -> T:
        async with snapshot(location) as store:
            return await look(store)

    return asyncio.run(opened())
