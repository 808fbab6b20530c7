"""The memory that large bodies share, from their download to their commit."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress

from scrapy import Request

LARGE = 2 * 2**20
"""Bytes up to which a body is not counted, and never waits."""
STALL_SECONDS = 5.0


class BodyBudget:
    """Admits bodies in turn while they fit in ``size`` bytes. One that never could goes alone."""

    def __init__(self, size: int) -> None:
        self.visit_of: Callable[[Request], object | None] = lambda request: None
        self._size = size
        self._held: dict[object, int] = {}
        self._turn = asyncio.Lock()
        self._freed = asyncio.Event()

    async def reserve(self, request: Request, size: int) -> None:
        """Wait for room, which the request's visit then holds until it is released.

        A visit waits once. A request outside the queue does not wait, since a visit waits for it.
        """
        visit = self.visit_of(request)
        if visit is None or visit in self._held:
            return
        async with self._turn:
            while self._held and sum(self._held.values()) + size > self._size:
                if await self._stalls():
                    break
            self._held[visit] = size

    def holds(self, visit: object) -> bool:
        return visit in self._held

    def release(self, visit: object) -> None:
        if self._held.pop(visit, 0):
            self._freed.set()

    async def _stalls(self) -> bool:
        """Wait for a release, and say if none came while the process was all but idle.

        The holders may then be waiting for the waiters, as a page's frame does for a host's slot.
        """
        self._freed.clear()
        worked = time.process_time()
        with suppress(TimeoutError):
            await asyncio.wait_for(self._freed.wait(), STALL_SECONDS)
            return False
        return time.process_time() - worked < STALL_SECONDS / 20
