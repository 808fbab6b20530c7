"""The frontier as Scrapy's engine sees it."""

import asyncio
import time
from typing import Self

from scrapy import Request, Spider
from scrapy import signals as scrapy_signals
from scrapy.core.scheduler import BaseScheduler
from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider
from scrapy.http import Response
from scrapy.utils.defer import deferred_from_coro
from twisted.internet.defer import Deferred
from twisted.python.failure import Failure

from crawler_project import signals
from crawler_project.errors import PageError, TiercrawlError
from crawler_project.frontier.engine_hook import Download, EngineHook
from crawler_project.frontier.frontier import Frontier
from crawler_project.frontier.isolation import StopRecorder, SuspectMonitor
from crawler_project.frontier.tracker import VisitTracker
from crawler_project.frontier.visit import PageVisit, current_visit
from crawler_project.job.run import OUT_OF_TIME, JobRun, shared
from crawler_project.network.failures import page_error
from crawler_project.reasons import Reason
from crawler_project.store.values import JOIN_HOST, PageState

GRACE_SECONDS = 3
"""How long a stopping job waits for its pages in flight."""


class Scheduler(BaseScheduler):
    """Gives the engine the frontier's requests, and reports how each of them ended."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._job = JobRun.of(crawler)
        self._frontier = Frontier.of(crawler)
        self._tracker = shared(crawler, VisitTracker)
        self._timer: asyncio.TimerHandle | None = None
        self._timer_at = 0.0
        self._grace: asyncio.TimerHandle | None = None
        self._time_limit: asyncio.TimerHandle | None = None
        self._closing: asyncio.Task[None] | None = None
        self._suspects = SuspectMonitor(crawler)
        self._stops = StopRecorder(crawler)
        self._suspect: tuple[PageVisit, PageError | None, asyncio.Task[None]] | None = None
        """One that has been taken, and may start when the store has heard of that."""
        crawler.signals.connect(self._stop, signals.stop_requested)
        crawler.signals.connect(self._fail_page, scrapy_signals.spider_error)
        crawler.signals.connect(self._fail_page, scrapy_signals.item_error)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def open(self, spider: Spider) -> Deferred[None]:
        return deferred_from_coro(self._open())

    async def _open(self) -> None:
        try:
            self._hook = EngineHook(self._crawler.engine, self._downloaded)
            self._tracker.wake = self._wake
            if seconds := self._job.options.crawl.max_time:
                loop = asyncio.get_running_loop()
                self._time_limit = loop.call_later(seconds, self._job.stop, OUT_OF_TIME)
            await self._frontier.open()
            self._stops.open()
        except TiercrawlError as error:
            # The engine cannot close properly before it has opened, so it opens and then stops.
            self._job.fail(error)

    def close(self, reason: str) -> Deferred[None]:
        if reason != "finished":
            self._job.stop(reason)
        for timer in filter(None, (self._timer, self._grace, self._time_limit)):
            timer.cancel()
        self._tracker.wake = lambda: None
        return deferred_from_coro(self._close(reason))

    async def _close(self, reason: str) -> None:
        self._stops.close()
        if self._suspect:
            visit, _, beginning = self._suspect
            await beginning
            visit.put_back()
            self._tracker.finish(visit)
        self._suspects.close()
        await self._frontier.close()

    def _wake(self) -> None:
        self._hook.wake()

    def _stop(self) -> None:
        self._grace = asyncio.get_running_loop().call_later(GRACE_SECONDS, self._job.abandon)
        self._tracker.wake()

    def has_pending_requests(self) -> bool:
        return self._job.stop_reason is not None or self._tracker.has_work()

    def enqueue_request(self, request: Request) -> bool:
        visit = PageVisit.find()
        entry = self._tracker.mapper.entry_of(request, visit)
        if not self._tracker.buffer.seen.lacks(entry):
            return False
        if visit:
            visit.found.append(entry)
        else:
            self._tracker.buffer.enqueue([entry])
        return True

    def next_request(self) -> Request | None:
        if reason := self._job.stop_reason:
            close = self._crawler.engine.close_spider_async
            self._closing = self._closing or asyncio.create_task(close(reason=reason))
            return None
        while taken := self._take():
            visit, refusal = taken
            if visit.host == JOIN_HOST:
                self._scrape(visit, Response(visit.request.url, request=visit.request))
            elif refusal is None:
                self._tracker.downloading[visit.request] = visit
                return visit.request
            else:
                self._failed(visit, refusal, sent=False)
        self._wake_at(self._tracker.hosts.next_at)
        return None

    def _take(self) -> tuple[PageVisit, PageError | None] | None:
        if self._suspect:
            visit, refusal, beginning = self._suspect
            if not beginning.done():
                return None
            self._suspect = None
            return visit, refusal
        taken = self._tracker.dispatcher.take()
        if taken and taken[0].lease.strikes is not None:
            beginning = asyncio.create_task(self._suspects.begin(taken[0]))
            beginning.add_done_callback(lambda _: self._tracker.wake())
            self._suspect = *taken, beginning
            return None
        return taken

    def _wake_at(self, at: float | None) -> None:
        """Wake the engine when a host is next due. Left alone, it would sleep for five seconds."""
        now = time.monotonic()
        if at is None or self._suspect or not self._tracker.dispatcher.has_room:
            return
        if self._timer is None or at < self._timer_at:
            if self._timer:
                self._timer.cancel()
            self._timer_at = at
            self._timer = asyncio.get_running_loop().call_later(at - now, self._timer_fired)

    def _timer_fired(self) -> None:
        self._timer = None
        self._tracker.wake()

    def _downloaded(self, download: Download, request: Request) -> Deferred[None] | None:
        visit = self._tracker.downloading.pop(request)
        if isinstance(download, Request):
            return self._proceed(visit, download)
        if not isinstance(download, Failure):
            return self._scrape(visit, download)
        if self._job.abandoned:
            visit.put_back()
            self._tracker.finish(visit)
            return None
        assert download.value is not None
        return self._failed(visit, download.value, sent=True)

    def _proceed(self, visit: PageVisit, request: Request) -> Deferred[None] | None:
        """Go on with the request that a middleware has returned, as for a redirect."""
        self._tracker.proceed(visit, request)
        return None

    def _failed(
        self, visit: PageVisit, raised: BaseException, *, sent: bool
    ) -> Deferred[None] | None:
        error = page_error(raised)
        if self._tracker.recover(visit, error, sent=sent):
            return None
        visit.end_with(error)
        if visit.request.errback:
            return self._scrape(visit, Failure(raised))  # type: ignore[no-untyped-call]
        self._tracker.finish(visit, error)
        return None

    def _scrape(self, visit: PageVisit, download: Download) -> Deferred[None]:
        token = current_visit.set(visit)
        try:
            scraped = self._hook.scrape(download, visit.request)
        finally:
            current_visit.reset(token)
        return scraped.addCallback(lambda _: self._scraped(visit))

    def _scraped(self, visit: PageVisit) -> None:
        result = visit.result
        unhandled = result.state is PageState.DONE and not result.records and not visit.found
        if unhandled and (result.status_code or 0) >= 400:
            reason = Reason.BLOCKED if result.reason is Reason.BLOCKED else Reason.HTTP_STATUS
            visit.end_with(PageError(reason, f"HTTP {result.status_code}"))
        self._tracker.finish(visit)

    def _fail_page(self, failure: Failure) -> None:
        """Scrapy only logs an exception from a callback or a pipeline."""
        if visit := PageVisit.find():
            visit.end_with(PageError(Reason.ERROR, repr(failure.value)))
        elif not (self._job.is_addon or isinstance(failure.value, CloseSpider)):
            self._job.fail(TiercrawlError(f"the spider could not start: {failure.value!r}"))
