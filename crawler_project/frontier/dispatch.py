"""Which request may go now, and what a reply or its absence means for the host."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from scrapy.crawler import Crawler

from crawler_project.errors import PageError
from crawler_project.frontier.failures import wait_asked_by
from crawler_project.frontier.hosts import Host, Hosts
from crawler_project.frontier.ledger import Ledger
from crawler_project.frontier.reachability import Reachability
from crawler_project.frontier.robots import RobotsDesk
from crawler_project.frontier.roster import PAUSES
from crawler_project.frontier.store import JOB, Store
from crawler_project.frontier.visit import Visit
from crawler_project.job.job import Job
from crawler_project.reasons import Reason
from crawler_project.web.page import Page
from crawler_project.web.urls import host_of

_ZONES = "zones"


class Dispatcher:
    def __init__(
        self, crawler: Crawler, hosts: Hosts, ledger: Ledger, changed: Callable[[], None]
    ) -> None:
        self.in_flight = 0
        self.paused = False
        self._on_wire = 0
        self._job = job = Job.of(crawler)
        self._hosts = hosts
        self._ledger = ledger
        self._changed = changed
        self._reachability = Reachability(job, lambda up: ledger.note(JOB, "witnesses", up))
        self._robots = RobotsDesk(
            crawler, hosts, self._reachability, turn=self._detour, changed=changed
        )

    async def open(self, store: Store) -> None:
        # A resumed job does not fetch its seeds again, and so would not learn where they are.
        self._job.guard.open_zones(await store.notes(_ZONES))
        self._job.guard.opened = lambda zone: self._ledger.note(_ZONES, zone, True)
        self._reachability.witnesses = (await store.notes(JOB)).get("witnesses", [])
        for name, until in (await store.notes(PAUSES)).items():
            if until > time.time():
                self._pause(name, until)
            else:
                self._ledger.note(PAUSES, name, None)
        self._ledger.listeners[PAUSES] = self._pause
        self._ledger.listeners[_ZONES] = lambda zone, _: self._job.guard.open_zones([zone])

    def _pause(self, name: str, until: float | None) -> None:
        if until:
            host = self._hosts[name]
            host.pace.pause(time.monotonic() + until - time.time(), "Retry-After")
            self._hosts.review(host)

    def close(self) -> None:
        self._robots.close()
        self._reachability.close()

    @property
    def is_full(self) -> bool:
        """Whether the pages that are done or in flight reach ``max_pages``."""
        limit = self._ledger.max_pages
        return limit is not None and self._ledger.done + self.in_flight >= limit

    @property
    def has_room(self) -> bool:
        limit = 0 if self.paused else self._job.options.politeness.global_concurrent
        if self._hosts.is_shared and time.monotonic() >= self._hosts.held_until:
            return False
        return self._on_wire + len(self._robots.fetches) < limit and not self.is_full

    def take(self) -> tuple[Visit, PageError | None] | None:
        """The next visit, which is then in flight, and why it ends without a request if it does."""
        while self.has_room:
            host = self._hosts.next_ready()
            if host is None:
                if self._hosts.any_hungry:
                    self._ledger.feed()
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
                host.pace.sent_at = now
            self._hosts.review(host)
            return visit, refusal
        return None

    async def wait_to_write(self, url: str) -> None:
        host = self._hosts[host_of(url)]
        if host.pace.floor and (wait := host.pace.wait_to_write(time.monotonic())):
            await asyncio.sleep(wait)
        self._ledger.check_hold(host)

    def replied(self, visit: Visit, status: int) -> None:
        """Free the host's slot, so that a page which goes on to a browser holds none."""
        host, url = self._hosts[visit.host], visit.request.url
        self._reachability.answered(host.origin(url), url)
        if status >= 500:
            host.pace.erred()
        else:
            host.pace.answered(visit.request.meta.get("download_latency", 0))
        self._leave_wire(visit, host)

    def throttled(self, visit: Visit, page: Page) -> None:
        host, asked = self._hosts[visit.host], wait_asked_by(page)
        if page.status == 503 and asked is None and visit.lease.attempts:
            # It is this page that keeps failing, which is no news about the host.
            self.replied(visit, page.status)
            return
        error = PageError(Reason.HTTP_STATUS, f"HTTP {page.status}")
        self._reachability.throttled(host, page.url, error, asked, visit.sent_at)
        if asked and asked <= self._job.options.limits.retry_after:
            self._ledger.note(PAUSES, host.name, time.time() + asked)
        self._leave_wire(visit, host)

    def unreachable(self, visit: Visit, error: PageError) -> None:
        self._reachability.unreachable(self._hosts[visit.host], visit.request, error, visit.sent_at)

    def landed(self, visit: Visit, error: PageError | None = None) -> None:
        """The visit is no longer in flight: it has ended, or is about to be queued again."""
        host = self._hosts[visit.host]
        if visit.on_wire and error and error.reason in (Reason.TIMEOUT, Reason.CONNECTION):
            host.pace.erred()
        self.in_flight -= 1
        host.in_flight -= 1
        self._leave_wire(visit, host)

    def _leave_wire(self, visit: Visit, host: Host) -> None:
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
        paced = host.pace.interval > 0
        host.busy += paced
        try:
            await self._turn(url)
            self._ledger.check_hold(host)
            yield
        finally:
            host.busy -= paced
            host.pace.sent_at = max(host.pace.sent_at, time.monotonic())
            self._hosts.review(host)
            self._changed()

    @asynccontextmanager
    async def _detour(self, url: str) -> AsyncIterator[None]:
        """For a request that cannot be handed to the worker that has its host."""
        host = await self._ledger.borrow(host_of(url))
        host.borrowed += 1
        try:
            await self._turn(url)
            yield
        finally:
            host.borrowed -= 1

    async def _turn(self, url: str) -> None:
        """Wait for the host's next moment, for a request that is not in its queue."""
        host, now = self._hosts[host_of(url)], time.monotonic()
        host.pace.sent_at = at = max(now, host.pace.next_at)
        self._hosts.review(host)
        await asyncio.sleep(at - now)
