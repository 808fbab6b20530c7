"""The scheduler for another project's spider, which does what Scrapy's own would."""

import time
from urllib.parse import urlsplit

from scrapy import Request
from scrapy import signals as scrapy_signals
from scrapy.crawler import Crawler
from scrapy.utils.defer import deferred_from_coro, ensure_awaitable
from twisted.internet.defer import Deferred
from twisted.python.failure import Failure

from crawler_project import signals
from crawler_project.errors import TiercrawlError
from crawler_project.frontier.engine_hook import Download
from crawler_project.frontier.hosts.throttle import backoff
from crawler_project.frontier.pacer import DownloadPacer
from crawler_project.frontier.requests.addon_mapper import AddonRequestMapper
from crawler_project.frontier.requests.duplicates import DuplicateFilter, FilterVerdict
from crawler_project.frontier.scheduler import Scheduler
from crawler_project.frontier.visit import PageVisit, current_download
from crawler_project.job.run import shared
from crawler_project.network.failures import as_scrapy_raises, page_error
from crawler_project.reasons import Reason
from crawler_project.store.values import PageState, QueueEntry
from crawler_project.web.links import Link
from crawler_project.web.urls import without_credentials

_STALLED_SECONDS = 2


class AddonScheduler(Scheduler):
    """Leaves filtering, retries and failures to the project, and keeps Scrapy's stats.

    A request that a middleware returns, for a redirect or a retry, is scheduled like any other,
    but goes on with its visit and is not stored.
    """

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        assert isinstance(self._tracker.mapper, AddonRequestMapper)
        self._mapper = self._tracker.mapper
        self._filter = DuplicateFilter(crawler)
        self.df = self._filter.project_filter
        """Under the name by which extensions find it in Scrapy's scheduler."""
        self._has_jobdir = bool(crawler.settings["JOBDIR"])
        self._returned: dict[Request, tuple[PageVisit, FilterVerdict | None]] = {}
        """The request that a middleware has returned, while the engine is scheduling it."""
        self._held: dict[int, QueueEntry] = {}
        """The links of the callbacks that are running."""
        self._scraping: dict[PageVisit, float] = {}
        self._is_idle = False
        crawler.signals.connect(self._note_idle, scrapy_signals.spider_idle)
        crawler.signals.connect(self._release_stalled_links, signals.job_ticked)

    def __len__(self) -> int:
        """The requests that this run has queued and not yet given out."""
        count = self._crawler.stats.get_value
        return max(0, int(count("scheduler/enqueued", 0) - count("scheduler/dequeued", 0)))

    async def _open(self) -> None:
        await super()._open()
        # The downloader's own limit is raised for the pages in browsers, so it is never reached.
        self._crawler.engine.downloader.needs_backout = self._needs_backout  # type: ignore[method-assign]
        for domain in filter(None, getattr(self._crawler.spider, "allowed_domains", None) or ()):
            self._tracker.trust(f"//{domain}")
        await ensure_awaitable(self.df.open())

    async def _close(self, reason: str) -> None:
        await super()._close(reason)
        await ensure_awaitable(self.df.close(reason))

    def _needs_backout(self) -> bool:
        return self._tracker.dispatcher.is_saturated and not self._job.stop_reason

    def _note_idle(self) -> None:
        self._is_idle = True

    def _wake(self) -> None:
        # Spiders count `spider_idle` signals to tell the time, and each waking would send one.
        if not self._is_idle or self.has_pending_requests():
            self._is_idle = False
            super()._wake()

    def enqueue_request(self, request: Request) -> bool:
        is_returned = request in self._returned
        visit = self._returned[request][0] if is_returned else PageVisit.find()
        page = self._mapper.identify(request, visit)
        verdict = self._filter.judge(request, page, visit, is_redirect=is_returned)
        if visit and is_returned:
            self._returned[request] = visit, verdict
        elif verdict is not FilterVerdict.DUPLICATE:
            if verdict is FilterVerdict.REPEAT:
                page = self._mapper.identify_repeat(page, visit)
            self._add(self._mapper.entry_as(page, request, visit), visit)
        elif visit and page in self._held:
            # The page that found it first may never be committed.
            visit.found.append(self._held[page])
        if verdict is FilterVerdict.DUPLICATE:
            self.df.log(request, self._mapper.spider)
            return False
        self._count("enqueued", visit.lease.id if visit and is_returned else page)
        return True

    def _add(self, entry: QueueEntry, visit: PageVisit | None) -> None:
        self._is_idle = False
        if self._has_jobdir and self._mapper.is_in_memory(entry.id):
            self._crawler.stats.inc_value("scheduler/unserializable")
        if visit:
            visit.found.append(entry)
            self._held[entry.id] = entry
        else:
            self._tracker.buffer.enqueue([entry])

    def next_request(self) -> Request | None:
        if request := super().next_request():
            self._count("dequeued", self._tracker.downloading[request].lease.id)
        return request

    def _count(self, event: str, page: int) -> None:
        is_on_disk = self._has_jobdir and not self._mapper.is_in_memory(page)
        self._crawler.stats.inc_value(f"scheduler/{event}/{'disk' if is_on_disk else 'memory'}")
        self._crawler.stats.inc_value(f"scheduler/{event}")

    def _proceed(self, visit: PageVisit, request: Request) -> Deferred[None] | None:
        self._returned[request] = visit, None
        try:
            self._crawler.engine.crawl(request)
        finally:
            _, verdict = self._returned.pop(request)
        if verdict is FilterVerdict.NEW:
            return deferred_from_coro(self._claim(visit, request))
        if verdict is FilterVerdict.REPEAT:
            self._follow(visit, request)
        elif verdict is FilterVerdict.DUPLICATE:
            self._end_as_duplicate(visit, request)
        else:
            visit.skip(Reason.IGNORED, f"{without_credentials(request.url)} was not scheduled")
            self._tracker.finish(visit)
        return None

    async def _claim(self, visit: PageVisit, request: Request) -> None:
        """Go on, unless an earlier run or another worker has had the request."""
        target = Link(request.url, self._mapper.identify(request, visit))
        try:
            is_ours = await self._tracker.store.claim_redirect(visit.lease, target)
        except TiercrawlError as error:
            self._job.fail(error)
            visit.put_back()
            self._tracker.finish(visit)
            return
        if is_ours:
            visit.result.final = target
            self._follow(visit, request)
        else:
            self._count("dequeued", visit.lease.id)
            self.df.log(request, self._mapper.spider)
            self._end_as_duplicate(visit, request)

    def _end_as_duplicate(self, visit: PageVisit, request: Request) -> None:
        result = visit.result
        result.final = Link(request.url, self._mapper.identify(request, visit))
        result.state, result.reason = PageState.DUPLICATE, Reason.REDIRECT
        result.detail = without_credentials(request.url)
        self._tracker.finish(visit)

    def _follow(self, visit: PageVisit, request: Request) -> None:
        last, wait = visit.request, 0.0
        if not visit.was_sent:
            # No reply has named this host, so the project has, as for a rendering service.
            if urlsplit(request.url).hostname != urlsplit(last.url).hostname and not visit.reply:
                self._tracker.trust(request.url)
        elif request.url == last.url and not 300 <= (visit.reply or 0) < 400:
            visit.retries += 1
            wait = backoff(visit.retries)
        self._tracker.proceed(visit, request, wait)

    def _failed(
        self, visit: PageVisit, raised: BaseException, *, sent: bool
    ) -> Deferred[None] | None:
        """What the project's middlewares have seen, and have not retried, is final."""
        error = page_error(raised, logs=False)
        if not sent:
            shared(self._crawler, DownloadPacer).warn_of_refusal(visit.request, error)
            self._count("dequeued", visit.lease.id)
        if raised is error:
            if self._tracker.recover(visit, error, sent=sent):
                self._count("enqueued", visit.lease.id)
                return None
            raised = as_scrapy_raises(error)
        visit.end_with(error)
        return self._scrape(visit, Failure(raised))  # type: ignore[no-untyped-call]

    def _scrape(self, visit: PageVisit, download: Download) -> Deferred[None]:
        self._scraping[visit] = time.monotonic()
        token = current_download.set(None)
        try:
            return super()._scrape(visit, download)
        finally:
            current_download.reset(token)

    def _scraped(self, visit: PageVisit) -> None:
        del self._scraping[visit]
        for entry in visit.found:
            self._held.pop(entry.id, None)
        if self._job.abandoned:
            # Downloads that its callback or its items waited for have been cut off.
            visit.found.clear()
            visit.put_back()
        super()._scraped(visit)

    def _release_stalled_links(self) -> None:
        """When nothing else moves, a callback may be waiting for a request that it has yielded."""
        hosts = self._tracker.hosts
        if hosts.buffered or hosts.backlogged or self._crawler.engine.downloader.active:
            return
        for visit, since in self._scraping.items():
            if time.monotonic() - since > _STALLED_SECONDS:
                self._tracker.buffer.enqueue(visit.found)
                while visit.found:
                    self._held.pop(visit.found.pop().id, None)
