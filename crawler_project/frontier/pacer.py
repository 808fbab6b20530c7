"""Each host's limits at the last step before the network, for another project's downloads."""

import asyncio
import logging
import time
from urllib.parse import urlsplit
from weakref import WeakValueDictionary

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.http import Response

from crawler_project.errors import PageError, UnreachableError
from crawler_project.frontier.hosts.throttle import backoff
from crawler_project.frontier.tracker import VisitTracker
from crawler_project.frontier.visit import PageVisit, current_download
from crawler_project.job.run import JobRun, shared
from crawler_project.meta import OURS
from crawler_project.network.failures import as_scrapy_raises, own_error
from crawler_project.reasons import Reason
from crawler_project.signals import job_ticked
from crawler_project.web.urls import host_of

logger = logging.getLogger(__name__)

_LONGEST_WAIT_AT_SHUTDOWN = 10


class DownloadPacer:
    """Paces the downloads that bypass the scheduler together with those that came through it.

    A slot is held for the transfer alone, so a middleware or a callback may wait for a download.
    """

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._job = JobRun.of(crawler)
        self._tracker = shared(crawler, VisitTracker)
        self._slots: WeakValueDictionary[str, asyncio.Semaphore] = WeakValueDictionary()
        self._transfers: dict[Request, asyncio.Semaphore] = {}
        self._refused_hosts: set[str] = set()
        crawler.signals.connect(self._free_slot, signals.request_left_downloader)
        crawler.signals.connect(self._end_long_waits, job_ticked)

    def begin_download(self, request: Request) -> bool:
        """Note a request that enters the middlewares. Returns whether one of them has made it."""
        outer = current_download.get()
        current_download.set(request)
        if request in self._tracker.downloading or OURS in request.meta:
            return False
        # The address guard is for what pages and redirects lead to, and not what the project names.
        is_named = _hostname(request) != _hostname(outer) if outer else not PageVisit.find()
        if is_named and "redirect_urls" not in request.meta:
            self._tracker.trust(request.url)
        return outer is not None

    async def wait_to_send(self, request: Request) -> None:
        host, visit = self._tracker.hosts[host_of(request.url)], self._visit_of(request)
        origin = host.origin(request.url)
        if origin.closed and origin.closed_until > time.monotonic():
            raise as_scrapy_raises(origin.closed)
        has_turn = visit or OURS.of(request) == "part of a page"
        slots = self._slots.setdefault(host.name, asyncio.Semaphore(host.concurrency))
        try:
            async with self._job.waiting(), self._job.deadline():
                if not has_turn and (retries := request.meta.get("retry_times")):
                    await asyncio.sleep(backoff(retries))
                await slots.acquire()
                self._transfers[request] = slots
                if not has_turn:
                    await self._tracker.dispatcher.wait_for_turn(request.url)
                while (pause := host.throttle.paused_until - time.monotonic()) > 0:  # noqa: ASYNC110
                    await asyncio.sleep(pause)
        except BaseException:
            self._free_slot(request)
            raise
        if visit:
            visit.was_sent = True

    def _free_slot(self, request: Request) -> None:
        if slots := self._transfers.pop(request, None):
            slots.release()

    def _end_long_waits(self) -> None:
        """At Ctrl-C Scrapy waits for every download, and does not tell the scheduler until then."""
        if self._crawler.crawling:
            return
        limit, hosts = time.monotonic() + _LONGEST_WAIT_AT_SHUTDOWN, self._tracker.hosts
        if any(hosts[host_of(one.url)].throttle.next_at > limit for one in self._transfers):
            self._job.stop("shutdown")

    def record_response(self, request: Request, response: Response) -> None:
        dispatcher, visit = self._tracker.dispatcher, self._visit_of(request)
        if visit:
            visit.reply = response.status
            # A middleware may retry it before the reply is recorded in the usual place.
            asks_for_pause = response.status in (429, 503) and b"Retry-After" in response.headers
            if visit.was_sent and asks_for_pause:
                dispatcher.record_reply(visit, response)
        elif "cached" not in response.flags and OURS.of(request) != "part of a page":
            sent_at = time.monotonic() - request.meta.get("download_latency", 0)
            is_retry = "retry_times" in request.meta
            dispatcher.adjust_rate(request, response, sent_at, is_retry=is_retry)

    def record_exception(self, request: Request, exception: Exception) -> None:
        if not (error := own_error(exception)):
            return
        self.warn_of_refusal(request, error)
        is_strain = error.reason in (Reason.TIMEOUT, Reason.CONNECTION)
        if is_strain and not isinstance(error, UnreachableError):
            self._tracker.hosts[host_of(request.url)].throttle.record_error()

    def warn_of_refusal(self, request: Request, error: PageError) -> None:
        """Say once why a host gets none of the requests that Scrapy alone would have sent it."""
        host = self._tracker.hosts[host_of(request.url)]
        origin = host.origin(request.url)
        if error.reason is Reason.PRIVATE_ADDRESS:
            why = f"{error.detail}. To allow it, set allow_private in TIERCRAWL_HTTP"
        elif origin.closed and origin.closed_until > time.monotonic():
            why = origin.closed.detail
        else:
            return
        if host.name not in self._refused_hosts:
            self._refused_hosts.add(host.name)
            logger.warning("Requests to %s fail without being sent: %s.", host.name, why)

    def _visit_of(self, request: Request) -> PageVisit | None:
        return self._tracker.downloading.get(request)


def _hostname(request: Request) -> str | None:
    return urlsplit(request.url).hostname
