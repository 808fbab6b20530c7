"""A semaphore at which slow pages go first, so that a job does not end on one of them alone."""

import asyncio
import heapq
import itertools
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

HEAD_START = 3
"""Times its own length that a page is put forward by. It is finite, so no quick page starves."""


class Turns:
    def __init__(self, size: int) -> None:
        self._free = size
        self._queue: list[tuple[float, int, asyncio.Future[None]]] = []
        self._tickets = itertools.count()

    @asynccontextmanager
    async def take(self, expected_seconds: float) -> AsyncIterator[None]:
        turn: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        place = time.monotonic() - HEAD_START * expected_seconds
        heapq.heappush(self._queue, (place, next(self._tickets), turn))
        self._grant()
        try:
            await turn
            yield
        finally:
            self._free += not turn.cancelled()
            self._grant()

    def _grant(self) -> None:
        while self._free and self._queue:
            turn = heapq.heappop(self._queue)[2]
            if not turn.cancelled():
                self._free -= 1
                turn.set_result(None)
