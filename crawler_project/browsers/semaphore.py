"""A semaphore that chooses who goes next, and lets nobody wait for ever."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

HEAD_START = 3
"""Times its own length that a page is put forward by, so that a job does not end on a slow one."""


class PrioritySemaphore:
    def __init__(self, size: int) -> None:
        self._free = size
        self._places: dict[asyncio.Future[None], Callable[[], float]] = {}

    @asynccontextmanager
    async def take(
        self, expected_seconds: float, setback: Callable[[], float] = lambda: 0
    ) -> AsyncIterator[None]:
        """``setback`` is asked at each turn how many seconds of later arrivals may go first."""
        turn: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        place = time.monotonic() - HEAD_START * expected_seconds
        self._places[turn] = lambda: place + setback()
        self._grant()
        try:
            await turn
            yield
        finally:
            self._free += not turn.cancelled()
            self._grant()

    def _grant(self) -> None:
        while self._free and self._places:
            turn = min(self._places, key=lambda waiting: self._places[waiting]())
            del self._places[turn]
            if not turn.cancelled():
                self._free -= 1
                turn.set_result(None)
