"""Look at a job from outside."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import TypeVar

from crawler_project.frontier.store import Store
from crawler_project.frontier.stores import snapshot
from crawler_project.job.place import Place

T = TypeVar("T")


def reading(place: Place, look: Callable[[Store], Awaitable[T]]) -> T:
    async def opened() -> T:
        async with snapshot(place) as store:
            return await look(store)

    return asyncio.run(opened())
