"""Look at a job from outside."""

import asyncio
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import TypeVar

from crawler_project.frontier.sqlite import SqliteStore
from crawler_project.frontier.store import Store

T = TypeVar("T")


def reading(folder: Path, look: Callable[[Store], Awaitable[T]]) -> T:
    async def opened() -> T:
        store = SqliteStore(folder)
        try:
            await store.open_to_read()
            return await look(store)
        finally:
            await store.close()

    return asyncio.run(opened())
