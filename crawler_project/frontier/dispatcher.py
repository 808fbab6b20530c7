"""Which request may go now, and what a reply or its absence means for the host."""

import asyncio
import math
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from functools import partial

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from crawler_project.errors import PageError, StoreError, UnsentError
from crawler_project.frontier.buffer import StoreBuffer
from crawler_project.frontier.hosts.addon_robots import AddonRobotsFetcher
from crawler_project.frontier.hosts.queues import HostQueue, HostQueues
from crawler_project.frontier.hosts.reachability import ReachabilityMonitor
from crawler_project.frontier.hosts.robots import RobotsFetcher
from crawler_project.frontier.hosts.throttle import backoff
from crawler_project.frontier.visit import PageVisit
from crawler_project.job.run import JobRun
from crawler_project.meta import OURS, PART
from crawler_project.network.failures import page_error
from crawler_project.network.guard import guard_of
from crawler_project.network.responses import page_of
from crawler_project.network.shared_throttle import SharedThrottle
from crawler_project.reasons import Reason
from crawler_project.store.interface import NoteReader
from crawler_project.store.notes import ANSWERING_ORIGINS, PAUSES, ZONES
from crawler_project.tiers.validity.walls import wall
from crawler_project.web.page import Page
from crawler_project.web.retry_after import wait_asked_by
from crawler_project.web.urls import host_of

_THROTTLING = (429, 503)


class RequestDispatcher:
    """Hands out visits within the limits of each host and of the whole job.

    A visit is *in flight* from ``take`` until ``release``, and *downloading* until its reply comes.
    It is not sent if it is vetoed, robots.txt forbids it or its origin was given up on.
    """

    def __init__(
        self, crawler: Crawler, hosts: HostQueues, buffer: StoreBuffer, changed: Callable[[], None]
    ) -> None:
        self.in_flight = 0
        self.max_in_flight = math.inf
        self.paused = False
        self.vetoes: list[Callable[[PageVisit], PageError | None]] = []
        """Each may give the error that ends a visit before it is sent."""
        if buffer.quota:
            self.vetoes.append(buffer.quota.refuses)
        self._downloading = 0
        self._parts_in_flight = 0
        self._job = job = JobRun.of(crawler)
        self._is_addon = job.is_addon
        self._crawler = crawler
        self._hosts = hosts
        self._slot_freed = asyncio.Event()
        self._robots_lock = asyncio.Lock()
        self._buffer = buffer
        self._changed = changed
        self._guard = guard_of(crawler)
        self._shared = SharedThrottle() if job.options.politeness.shared else None
        remember = partial(buffer.set_note, ANSWERING_ORIGINS)
        self._reachability = ReachabilityMonitor(job, self._guard, remember)
        self._robots = (AddonRobotsFetcher if job.is_addon else RobotsFetcher)(
            crawler, hosts, self._reachability, self._outside_queue, changed, self._share_pause
        )

    async def open(self, store: NoteReader) -> None:
        """Restore what earlier runs learnt: private networks, answering origins and pauses."""
        # A resumed job does not fetch its seeds again, and so would not learn where they are.
        await self._buffer.follow_notes(ZONES, lambda zone, _: self._guard.open_zones([zone]))
        self._guard.opened = lambda zone: self._buffer.set_note(ZONES.note(zone), True)
        self._reachability.answering = await store.note(ANSWERING_ORIGINS) or []
        for name, until in (await store.notes(PAUSES)).items():
            if until <= time.time():
                self._buffer.set_note(PAUSES.note(name), None)
        await self._buffer.follow_notes(PAUSES, self._pause)

    def _pause(self, name: str, until: float | None) -> None:
        if until and until > time.time():
            host = self._hosts[name]
            is_mine = self._hosts.is_shared and not host.is_remote
            if is_mine and host.throttle.paused_until <= time.monotonic():
                host.throttle.record_throttling()  # It was a page in another worker's browser.
            host.throttle.pause(time.monotonic() + until - time.time(), "Retry-After")
            self._hosts.reschedule(host)

    def close(self) -> None:
        self._robots.close()
        self._reachability.close()

    @property
    def is_full(self) -> bool:
        """Whether the pages that are done or in flight reach ``max_pages``.

        Detail pages and files do not count, and those of the last pages are still fetched.
        """
        limit = self._buffer.max_pages
        if limit is None or self._buffer.takes_parts_only:
            return False
        under_way = self.in_flight - self._parts_in_flight + self._hosts.elsewhere
        return self._buffer.done + under_way >= limit

    @property
    def has_room(self) -> bool:
        """Whether the limits of the whole job allow another request."""
        is_held = self.paused or self.in_flight >= self.max_in_flight
        limit = 0 if is_held else self._job.max_downloads
        if self._hosts.is_shared and time.monotonic() >= self._hosts.leased_until:
            return False
        return self._downloading + len(self._robots.fetches) < limit and not self.is_full

    @property
    def is_saturated(self) -> bool:
        """Whether as many pages are downloading as the whole job may have."""
        return self._downloading >= self._job.max_downloads

    def take(self) -> tuple[PageVisit, PageError | None] | None:
        """The next visit, now in flight, and the error that ends it if it must not be sent."""
        while self.has_room:
            host = self._hosts.next_ready()
            if host is None:
                if self._hosts.needs_leases:
                    self._buffer.request_leases()
                break
            if self._buffer.takes_parts_only and PART not in host.head.request.meta:
                self._return_head(host)
                continue
            now, url = time.monotonic(), host.head.request.url
            origin = host.origin(url)
            refusal = next(filter(None, (veto(host.head) for veto in self.vetoes)), None)
            refusal = refusal or (origin.closed if origin.closed_until > now else None)
            if self._shared and not refusal and self._waits_for_other_jobs(host, self._shared):
                continue
            obeys = url.startswith("http") and not host.head.request.meta.get("dont_obey_robotstxt")
            if refusal is None and obeys and self._robots.is_due(origin):
                self._robots.fetch(host)
                continue
            # An add-on's project expects the refusal to come from a middleware.
            obeys = obeys and not self._is_addon
            if refusal is None and obeys and origin.robots and not origin.robots.allows(url):
                refusal = PageError(Reason.ROBOTS, "robots.txt forbids it")
            visit = self._hosts.pop(host)
            visit.sent_at = now
            self.in_flight += 1
            self._parts_in_flight += PART in visit.request.meta
            host.in_flight += 1
            if refusal is None:
                visit.is_downloading = True
                self._downloading += 1
                host.downloading += 1
                host.throttle.sent_at = now
            self._hosts.reschedule(host)
            return visit, refusal
        return None

    def _waits_for_other_jobs(self, host: HostQueue, shared: SharedThrottle) -> bool:
        try:
            wait = shared.wait_to_book(host.name)
        except StoreError as error:
            self._job.fail(error)
            wait = 1
        if wait:
            host.throttle.pause(time.monotonic() + wait, "another job")
            self._hosts.reschedule(host)
        return wait > 0

    def _share_pause(self, host: HostQueue, asked: float | None) -> None:
        if self._shared:
            seconds = max(asked or 0, host.throttle.paused_until - time.monotonic())
            self._shared.pause(host.name, min(seconds, self._job.options.limits.retry_after))

    def _return_head(self, host: HostQueue) -> None:
        visit = self._hosts.pop(host)
        visit.put_back()
        self._buffer.finish(visit)
        self._hosts.reschedule(host)

    async def wait_to_write(self, url: str) -> None:
        """Wait until a connected request may be written within its host's rate."""
        host = self._hosts[host_of(url)]
        if host.is_remote and host.in_flight and not host.is_being_asked:
            # A pipeline's request, for a page that was downloaded before the host was passed on.
            async with self._outside_queue(url):
                return await self.wait_to_write(url)
        if host.throttle.floor and (wait := host.throttle.wait_to_write(time.monotonic())):
            await asyncio.sleep(wait)
        if self._shared:
            await asyncio.sleep(self._shared.book(host.name, host.throttle.floor))
            if self._shared.pause_left(host.name):
                raise UnsentError(Reason.HTTP_STATUS, "the host asks for a pause", transient=True)
        return self._buffer.check_lease(host)

    def record_reply(self, visit: PageVisit, response: Response) -> None:
        """Adjust the host's rate, and free its slot, so that a page in a browser holds none."""
        if visit.was_sent or not self._is_addon:
            is_retry = bool(visit.lease.attempts or visit.retries)
            is_retry |= "retry_times" in visit.request.meta
            self.adjust_rate(visit.request, response, visit.sent_at, is_retry=is_retry)
        self._end_download(visit, self._hosts[visit.host])

    def adjust_rate(
        self, request: Request, response: Response, sent_at: float, *, is_retry: bool
    ) -> None:
        """Slow the host down or let it recover. A bot wall's 429 or 503 does not slow it."""
        if response.status not in _THROTTLING:
            self._record_status(request, response.status)
        elif wall(page := page_of(response)):
            self._record_status(request, 403)
        elif is_retry and wait_asked_by(page) is None and (page.status == 503 or self._is_addon):
            # It is this page that keeps failing, which is no news about the host.
            self._record_status(request, 503)
        else:
            self._record_throttling(self._hosts[host_of(request.url)], page, sent_at)

    def _record_status(self, request: Request, status: int) -> None:
        host = self._hosts[host_of(request.url)]
        self._reachability.record_answer(host.origin(request.url), request.url)
        if status >= 500:
            host.throttle.record_error()
        else:
            host.throttle.record_latency(request.meta.get("download_latency", 0))

    def _record_throttling(self, host: HostQueue, page: Page, sent_at: float) -> None:
        error, asked = PageError(Reason.HTTP_STATUS, f"HTTP {page.status}"), wait_asked_by(page)
        self._reachability.record_throttling(host, page.url, error, asked, sent_at)
        self._share_pause(host, asked)
        if asked and asked <= self._job.options.limits.retry_after:
            self._buffer.set_note(PAUSES.note(host.name), time.time() + asked)

    def back_off(self, url: str, tries: int, *, throttled: bool, asked: float | None) -> float:
        host, now = self._hosts[host_of(url)], time.monotonic()
        wait = max(backoff(tries), asked + backoff(1, first=0.05) if asked else 0)
        if throttled:
            # Pages that were rendered together are refused together, and count once.
            if host.throttle.paused_until <= now:
                host.throttle.record_throttling()
            if (asked or host.is_remote) and now + wait > host.throttle.paused_until:
                self._buffer.set_note(PAUSES.note(host.name), time.time() + (asked or wait))
            host.throttle.pause(now + wait, "a page's own request was throttled")
            self._share_pause(host, asked)
            self._hosts.reschedule(host)
        return wait

    def record_unreachable(self, visit: PageVisit, error: PageError) -> None:
        host = self._hosts[visit.host]
        self._reachability.record_unreachable(host, visit.request, error, visit.sent_at)

    def release(self, visit: PageVisit, error: PageError | None = None) -> None:
        """The visit is no longer in flight: it has ended, or is about to be queued again."""
        host = self._hosts[visit.host]
        if visit.is_downloading and error and error.reason in (Reason.TIMEOUT, Reason.CONNECTION):
            host.throttle.record_error()
        self.in_flight -= 1
        self._parts_in_flight -= PART in visit.request.meta
        host.in_flight -= 1
        self._end_download(visit, host)

    def _end_download(self, visit: PageVisit, host: HostQueue) -> None:
        if visit.is_downloading:
            visit.is_downloading = False
            self._downloading -= 1
            host.downloading -= 1
            self._slot_freed.set()
            if self._is_addon and not visit.was_sent and host.throttle.sent_at == visit.sent_at:
                # A middleware has answered or refused it, so the host's turn is still to be had.
                host.throttle.sent_at = -math.inf
        self._hosts.processing = self.in_flight - self._downloading
        self._hosts.reschedule(host)
        self._changed()

    @asynccontextmanager
    async def navigation(self, url: str) -> AsyncIterator[None]:
        """Let a browser ask for a document. When it will is unknown, so the host waits for it."""
        async with self.hold_host(url):
            host = self._hosts[host_of(url)]
            is_limited = host.throttle.interval > 0
            host.blockers += is_limited
            try:
                await self.wait_for_turn(url)
                if self._shared:
                    await asyncio.sleep(self._shared.book(host.name, host.throttle.floor))
                self._buffer.check_lease(host)
                yield
            finally:
                host.blockers -= is_limited
                host.throttle.sent_at = max(host.throttle.sent_at, time.monotonic())
                self._hosts.reschedule(host)
                self._changed()

    async def check_robots(self, request: Request) -> None:
        if request.meta.get("dont_obey_robotstxt"):
            return
        url = request.url
        origin = self._hosts[host_of(url)].origin(url)
        if self._is_addon and self._robots.is_due(origin):
            await self._robots.fetch_for(self._hosts[host_of(url)], request)
        elif self._robots.is_due(origin):
            async with self._robots_lock:
                if self._robots.is_due(origin):
                    async with self._outside_queue(url):
                        await self._robots.fetch_for(self._hosts[host_of(url)], request)
        if origin.closed and origin.closed_until > time.monotonic():
            raise PageError(origin.closed.reason, origin.closed.detail)
        if origin.robots is None and self._robots.is_due(origin):
            raise PageError(Reason.ROBOTS_UNAVAILABLE)
        if origin.robots and not origin.robots.allows(url):
            raise PageError(Reason.ROBOTS, "robots.txt forbids it")

    async def download(self, request: Request) -> Response:
        """Send a request that is not in the queue. It goes ahead of the host's queued pages."""
        if self._is_addon:  # The caller does its own retries.
            request.meta.update({OURS: "part of a page", "dont_retry": True})
        async with self._outside_queue(request.url):
            host = self._hosts[host_of(request.url)]
            host.blockers += 1
            try:
                while host.downloading >= host.concurrency:
                    self._slot_freed.clear()
                    await self._slot_freed.wait()
                host.downloading += 1
            finally:
                host.blockers -= 1
            try:
                self._hosts.reschedule(host)
                response = await self._crawler.engine.download_async(request)
                if response.status >= 500:
                    host.throttle.record_error()
                return response
            except Exception as error:
                raise page_error(error) from error
            finally:
                host.downloading -= 1
                self._slot_freed.set()
                self._hosts.reschedule(host)
                self._changed()

    @asynccontextmanager
    async def hold_host(self, url: str) -> AsyncIterator[None]:
        """Wait for a host that another worker may have leased, and keep it from the others."""
        host = await self._buffer.acquire_host(host_of(url))
        host.unqueued += 1
        try:
            yield
        finally:
            host.unqueued -= 1

    @asynccontextmanager
    async def _outside_queue(self, url: str) -> AsyncIterator[None]:
        """Wait for the host and the turn of a request that is not queued."""
        async with self._job.waiting(), self.hold_host(url):
            await self.wait_for_turn(url)
            yield

    async def wait_for_turn(self, url: str) -> None:
        """Wait until the host's rate allows a request that is not in its queue."""
        host, now = self._hosts[host_of(url)], time.monotonic()
        host.throttle.sent_at = at = max(now, host.throttle.next_at)
        self._hosts.reschedule(host)
        await asyncio.sleep(at - now)
