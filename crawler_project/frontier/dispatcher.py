"""Which request may go now, and what a reply or its absence means for the host."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from functools import partial

from scrapy.crawler import Crawler
from scrapy.http import Response

from crawler_project.errors import PageError
from crawler_project.frontier.buffer import StoreBuffer
from crawler_project.frontier.failures import THROTTLING, wait_asked_by
from crawler_project.frontier.hosts.queues import HostQueue, HostQueues
from crawler_project.frontier.hosts.reachability import ReachabilityMonitor
from crawler_project.frontier.hosts.robots import RobotsFetcher
from crawler_project.frontier.visit import PageVisit
from crawler_project.job.run import JobRun
from crawler_project.network.guard import guard_of
from crawler_project.network.responses import page_of
from crawler_project.reasons import Reason
from crawler_project.store.interface import NoteReader
from crawler_project.store.notes import ANSWERING_ORIGINS, PAUSES, ZONES
from crawler_project.tiers.validity.walls import wall
from crawler_project.web.page import Page
from crawler_project.web.urls import host_of


class RequestDispatcher:
    def __init__(
        self, crawler: Crawler, hosts: HostQueues, buffer: StoreBuffer, changed: Callable[[], None]
    ) -> None:
        self.in_flight = 0
        self.paused = False
        self._on_wire = 0
        self._job = job = JobRun.of(crawler)
        self._hosts = hosts
        self._buffer = buffer
        self._changed = changed
        self._guard = guard_of(crawler)
        remember = partial(buffer.set_note, ANSWERING_ORIGINS)
        self._reachability = ReachabilityMonitor(job, self._guard, remember)
        self._robots = RobotsFetcher(
            crawler, hosts, self._reachability, turn=self._detour, changed=changed
        )

    async def open(self, store: NoteReader) -> None:
        # A resumed job does not fetch its seeds again, and so would not learn where they are.
        await self._buffer.follow_notes(ZONES, lambda zone, _: self._guard.open_zones([zone]))
        self._guard.opened = lambda zone: self._buffer.set_note(ZONES.note(zone), True)
        self._reachability.witnesses = await store.note(ANSWERING_ORIGINS) or []
        await self._buffer.follow_notes(PAUSES, self._pause)

    def _pause(self, name: str, until: float | None) -> None:
        if until and until <= time.time():
            self._buffer.set_note(PAUSES.note(name), None)
        elif until:
            host = self._hosts[name]
            host.throttle.pause(time.monotonic() + until - time.time(), "Retry-After")
            self._hosts.review(host)

    def close(self) -> None:
        self._robots.close()
        self._reachability.close()

    @property
    def is_full(self) -> bool:
        """Whether the pages that are done or in flight reach ``max_pages``."""
        limit = self._buffer.max_pages
        return limit is not None and self._buffer.done + self.in_flight >= limit

    @property
    def has_room(self) -> bool:
        limit = 0 if self.paused else self._job.options.politeness.global_concurrent
        if self._hosts.is_shared and time.monotonic() >= self._hosts.held_until:
            return False
        return self._on_wire + len(self._robots.fetches) < limit and not self.is_full

    def take(self) -> tuple[PageVisit, PageError | None] | None:
        """The next visit, which is then in flight, and why it ends without a request if it does."""
        while self.has_room:
            host = self._hosts.next_ready()
            if host is None:
                if self._hosts.any_hungry:
                    self._buffer.feed()
                break
            now, url = time.monotonic(), host.head.request.url
            origin = host.origin(url)
            refusal = origin.closed if origin.closed_until > now else None
            obeys = url.startswith("http") and not host.head.request.meta.get("dont_obey_robotstxt")
            if refusal is None and obeys and self._robots.is_due(origin):
                self._robots.fetch(host)
                continue
            if refusal is None and obeys and origin.robots and not origin.robots.allows(url):
                refusal = PageError(Reason.ROBOTS, "robots.txt forbids it")
            visit = self._hosts.pop(host)
            visit.sent_at = now
            self.in_flight += 1
            host.in_flight += 1
            if refusal is None:
                visit.on_wire = True
                self._on_wire += 1
                host.on_wire += 1
                host.throttle.sent_at = now
            self._hosts.review(host)
            return visit, refusal
        return None

    async def wait_to_write(self, url: str) -> None:
        host = self._hosts[host_of(url)]
        if host.throttle.floor and (wait := host.throttle.wait_to_write(time.monotonic())):
            await asyncio.sleep(wait)
        self._buffer.check_hold(host)

    def record_reply(self, visit: PageVisit, response: Response) -> None:
        """A wall that answers 429 or 503 is no request to slow down."""
        if response.status not in THROTTLING:
            self.replied(visit, response.status)
        elif wall(page_of(response)):
            self.replied(visit, 403)
        else:
            self.throttled(visit, page_of(response))

    def replied(self, visit: PageVisit, status: int) -> None:
        """Free the host's slot, so that a page which goes on to a browser holds none."""
        host, url = self._hosts[visit.host], visit.request.url
        self._reachability.answered(host.origin(url), url)
        if status >= 500:
            host.throttle.erred()
        else:
            host.throttle.answered(visit.request.meta.get("download_latency", 0))
        self._leave_wire(visit, host)

    def throttled(self, visit: PageVisit, page: Page) -> None:
        host, asked = self._hosts[visit.host], wait_asked_by(page)
        if page.status == 503 and asked is None and visit.lease.attempts:
            # It is this page that keeps failing, which is no news about the host.
            self.replied(visit, page.status)
            return
        error = PageError(Reason.HTTP_STATUS, f"HTTP {page.status}")
        self._reachability.throttled(host, page.url, error, asked, visit.sent_at)
        if asked and asked <= self._job.options.limits.retry_after:
            self._buffer.set_note(PAUSES.note(host.name), time.time() + asked)
        self._leave_wire(visit, host)

    def unreachable(self, visit: PageVisit, error: PageError) -> None:
        self._reachability.unreachable(self._hosts[visit.host], visit.request, error, visit.sent_at)

    def landed(self, visit: PageVisit, error: PageError | None = None) -> None:
        """The visit is no longer in flight: it has ended, or is about to be queued again."""
        host = self._hosts[visit.host]
        if visit.on_wire and error and error.reason in (Reason.TIMEOUT, Reason.CONNECTION):
            host.throttle.erred()
        self.in_flight -= 1
        host.in_flight -= 1
        self._leave_wire(visit, host)

    def _leave_wire(self, visit: PageVisit, host: HostQueue) -> None:
        if visit.on_wire:
            visit.on_wire = False
            self._on_wire -= 1
            host.on_wire -= 1
        self._hosts.held = self.in_flight - self._on_wire
        self._hosts.review(host)
        self._changed()

    @asynccontextmanager
    async def navigation(self, url: str) -> AsyncIterator[None]:
        """Let a browser ask for a document. When it will is unknown, so the host waits for it."""
        host = self._hosts[host_of(url)]
        paced = host.throttle.interval > 0
        host.busy += paced
        try:
            await self._turn(url)
            self._buffer.check_hold(host)
            yield
        finally:
            host.busy -= paced
            host.throttle.sent_at = max(host.throttle.sent_at, time.monotonic())
            self._hosts.review(host)
            self._changed()

    @asynccontextmanager
    async def _detour(self, url: str) -> AsyncIterator[None]:
        """For a request that cannot be handed to the worker that has its host."""
        host = await self._buffer.borrow(host_of(url))
        host.borrowed += 1
        try:
            await self._turn(url)
            yield
        finally:
            host.borrowed -= 1

    async def _turn(self, url: str) -> None:
        """Wait for the host's next moment, for a request that is not in its queue."""
        host, now = self._hosts[host_of(url)], time.monotonic()
        host.throttle.sent_at = at = max(now, host.throttle.next_at)
        self._hosts.review(host)
        await asyncio.sleep(at - now)
