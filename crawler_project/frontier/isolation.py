"""Tell a page that kills the crawler from one that was only in flight when it was killed.

A dead process leaves no word of why it died. So a suspect page is tried alone, and the store holds
a strike against it for just as long as the process works on it. A death leaves the strike there,
and a death while the page waits clears all its strikes.

After a first strike, each piece of work starts after a random pause. A page's own doing follows it
there, whereas kills that come often or by a timer fall into the pause.
"""

import asyncio
import random
import resource
import signal
import sys
import threading
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from functools import partial
from types import FrameType

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from crawler_project.errors import TiercrawlError
from crawler_project.frontier.tracker import VisitTracker
from crawler_project.frontier.visit import PageVisit
from crawler_project.job.run import JobRun, shared
from crawler_project.signals import stop_requested

_POLL = 0.05
_LONGEST_PAUSE = 1
_RUNAWAY_BYTES = 128 * 2**20
"""A page that has made the process grow by so much is not merely waiting."""

_SignalHandler = Callable[[int, FrameType | None], object]


class SuspectMonitor:
    """Keeps the stored strikes of the suspect page that is in flight true to what it is doing."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._job = JobRun.of(crawler)
        self._tracker = shared(crawler, VisitTracker)
        self._visit: PageVisit | None = None
        self._watcher: asyncio.Task[None] | None = None
        self._writing = asyncio.Lock()
        self._stored: int | None = None
        self._waits = 0
        self._peak_before = 0

    async def begin(self, visit: PageVisit) -> None:
        """To be awaited before each request of a suspect page."""
        if self._watcher is None:
            self._watch_waits()
        self.close()
        self._visit, self._stored, self._peak_before = visit, None, _peak_bytes()
        async with self._waiting():
            pass
        self._watcher = asyncio.create_task(self._watch(visit))

    def close(self) -> None:
        self._visit = None
        if self._watcher:
            self._watcher.cancel()

    def _watch_waits(self) -> None:
        """Only a run that meets a suspect pays for this."""
        handlers = self._crawler.engine.downloader.handlers
        download = handlers.download_request_async

        async def watched(request: Request) -> Response:
            async with self._waiting():
                return await download(request)

        handlers.download_request_async = watched  # type: ignore[method-assign]
        self._job.around_wait = self._waiting

    @asynccontextmanager
    async def _waiting(self) -> AsyncIterator[None]:
        self._waits += 1
        try:
            await self._record(is_at_work=False)
            yield
            if self._visit and self._visit.lease.strikes and not self._visit.is_over:
                await asyncio.sleep(random.uniform(0, _LONGEST_PAUSE))
        finally:
            self._waits -= 1
            # Even if other waits go on, what this one has brought is read now.
            await self._record(is_at_work=True)

    async def _watch(self, visit: PageVisit) -> None:
        while not visit.is_over:
            await asyncio.sleep(_POLL)
            is_growing = _peak_bytes() - self._peak_before > _RUNAWAY_BYTES
            await asyncio.shield(self._record(is_at_work=is_growing or not self._waits))

    async def _record(self, *, is_at_work: bool) -> None:
        async with self._writing:
            if (visit := self._visit) is None or visit.is_over:
                return
            # Between a redirect and its host's turn the page is not in flight.
            is_alone = self._tracker.dispatcher.in_flight == 1
            strikes = (visit.lease.strikes or 0) + 1 if is_at_work and is_alone else 0
            if strikes != self._stored:
                self._stored = strikes
                try:
                    await self._tracker.store.set_strikes(visit.lease, strikes)
                except TiercrawlError as error:
                    self._job.fail(error)


class StopRecorder:
    """Tells the store of a stop that was asked for, so that no page is blamed if it is cut short.

    A signal is recorded in its handler, since a second one may come before the loop turns again.
    """

    def __init__(self, crawler: Crawler) -> None:
        self._job = JobRun.of(crawler)
        self._store = shared(crawler, VisitTracker).store
        self._replaced: dict[int, tuple[_SignalHandler, _SignalHandler]] = {}
        self._is_due = False
        crawler.signals.connect(self._stop_requested, stop_requested)

    def open(self) -> None:
        self._is_due = True
        for number in (signal.SIGINT, signal.SIGTERM):
            theirs = signal.getsignal(number)
            if callable(theirs) and threading.current_thread() is threading.main_thread():
                signal.signal(number, ours := partial(self._handle, theirs))
                self._replaced[number] = ours, theirs

    def close(self) -> None:
        self._is_due = False
        for number, (ours, theirs) in self._replaced.items():
            if signal.getsignal(number) is ours:
                signal.signal(number, theirs)

    def _handle(self, theirs: _SignalHandler, number: int, frame: FrameType | None) -> None:
        try:
            self._record()
        finally:
            theirs(number, frame)

    def _stop_requested(self) -> None:
        if self._job.stop_reason == "shutdown":
            self._record()

    def _record(self) -> None:
        if self._is_due:
            self._store.record_stop()
            self._is_due = False


def _peak_bytes() -> int:
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit
