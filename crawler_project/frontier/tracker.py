"""A page's way from its lease to its outcome: redirects, retries and handoffs between workers."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from urllib.parse import urlsplit

from scrapy import Request
from scrapy.crawler import Crawler

from crawler_project import signals
from crawler_project.errors import (
    PageError,
    SignedOutError,
    UnreachableError,
    UnsentError,
)
from crawler_project.frontier.buffer import StoreBuffer
from crawler_project.frontier.dispatcher import RequestDispatcher
from crawler_project.frontier.hosts.queues import HostQueues
from crawler_project.frontier.hosts.throttle import backoff
from crawler_project.frontier.requests.addon_mapper import AddonRequestMapper
from crawler_project.frontier.requests.mapper import RequestMapper
from crawler_project.frontier.requests.stored import NOT_DATA, handoff_of, resume_handoff
from crawler_project.frontier.visit import PageVisit
from crawler_project.job.options.model import PolitenessOptions
from crawler_project.job.run import JobRun
from crawler_project.job.seed_bodies import with_body
from crawler_project.meta import ALTERNATIVES, CHECK, PART, SEED
from crawler_project.network.guard import guard_of
from crawler_project.reasons import Reason
from crawler_project.store.backends import store_at
from crawler_project.store.interface import JobStore
from crawler_project.store.values import JOIN_HOST, Handoff, PageLease, PageResult, PageState
from crawler_project.web.urls import host_of

MAX_FREE_RETRIES = 20
"""Of requests that never reached the site. After these they spend attempts like any other."""
_JOINS_AT_ONCE = 4


class VisitTracker:
    """Puts the frontier's parts together, and moves each visit between them."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._job = job = JobRun.of(crawler)
        self.wake: Callable[[], None] = lambda: None
        """Has the engine ask for requests."""
        self.store: JobStore = store_at(job.location, job.options.limits)
        self.hosts = HostQueues(self._limits_of)
        self.mapper = (AddonRequestMapper if job.is_addon else RequestMapper)(crawler)
        kind: Callable[..., StoreBuffer] = StoreBuffer
        if coordinator := self.store.coordinator:
            from crawler_project.frontier.cluster.buffer import SharedStoreBuffer

            kind = partial(SharedStoreBuffer, requeue=self._requeue)
            crawler.signals.connect(coordinator.stop_waiting, signals.stop_requested)
        self.buffer = kind(job, self.store, self.hosts, leased=self._leased, changed=self._wake)
        self.dispatcher = RequestDispatcher(crawler, self.hosts, self.buffer, self._wake)
        self.buffer.is_paused = lambda: self.dispatcher.paused
        self.downloading: dict[Request, PageVisit] = {}
        """The visits in the downloader, by their request."""
        self._delayed: dict[PageVisit, asyncio.TimerHandle] = {}
        """The visits that wait for a retry which an add-on's project has asked for."""
        self._guard = guard_of(crawler)
        job.bodies.visit_of = self.downloading.get
        job.before_write = self.dispatcher.wait_to_write

    def _limits_of(self, host: str) -> tuple[float, int]:
        if host == JOIN_HOST:
            return 0, _JOINS_AT_ONCE
        if not host:  # A data: or file: URL
            return 0, self._job.options.politeness.global_concurrent
        allowed = [self._job.options.politeness]
        if self._job.is_external_host(host):
            allowed.append(PolitenessOptions())
        rate = min(one.rate_per_domain for one in allowed)
        return 1 / rate, min(one.concurrent_per_domain for one in allowed)

    def _wake(self) -> None:
        self.wake()

    def has_work(self) -> bool:
        """Whether the run must go on. If all is idle, this starts a search for more work."""
        if self.dispatcher.in_flight or self._delayed:
            return True
        if not self.buffer.is_settled:
            self.buffer.commit_soon()
            return True
        if (self.hosts.buffered or self.hosts.backlogged) and not self.dispatcher.is_full:
            return True
        if not self.buffer.is_exhausted:
            self.buffer.look_for_more()
        return not self.buffer.is_exhausted

    def _leased(self, lease: PageLease) -> None:
        results = self.buffer.batch.results
        try:
            if lease.handoff:
                visit = resume_handoff(lease, lease.handoff, self.mapper.spider)
                visit.request = with_body(visit.request, self._job.options, is_redirected=True)
            else:
                request = self.mapper.request_of(lease)
                visit = PageVisit(lease, request, lease.host, PageResult(lease))
        except (ValueError, TypeError, AttributeError, KeyError) as error:
            detail = f"the request cannot be rebuilt: {error}"
            results.append(PageResult(lease, PageState.FAILED, Reason.ERROR, detail))
            return
        limit = self._job.options.crawl.depth
        is_page = not (CHECK.of(visit.request) or PART.of(visit.request))
        if self._job.follows_links and limit is not None and lease.depth > limit and is_page:
            # It was queued by a run with a higher limit.
            results.append(PageResult(lease, PageState.SKIPPED, Reason.DEPTH, attempted=False))
            return
        self.trust(SEED.of(visit.request))
        self.mapper.restore_priority(visit)
        # That is how a request from `get_retry_request` in a callback looks.
        retries = lease.referrer == lease.url and visit.request.meta.get("retry_times")
        if retries and not lease.handoff:
            self._delay(visit, backoff(retries))
        else:
            self.hosts.push(visit)

    def trust(self, seed: str | None) -> None:
        """Let the job reach the network that a URL of the user's own is in."""
        if seed:
            self._guard.trust(urlsplit(seed).hostname or "")

    def proceed(self, visit: PageVisit, request: Request, wait: float = 0) -> None:
        """Go on with another request, such as a redirect's. It waits its turn like any other."""
        self.dispatcher.release(visit)
        self._job.bodies.release(visit)
        visit.spent += time.monotonic() - visit.sent_at
        visit.request, visit.host = request, host_of(request.url)
        visit.was_sent, visit.reply = False, None
        if wait:
            self._delay(visit, wait)
        else:
            self._queue_first(visit)

    def _delay(self, visit: PageVisit, seconds: float) -> None:
        def end() -> None:
            del self._delayed[visit]
            host.unqueued -= 1
            self._queue_first(visit)
            self.wake()

        # A worker gives up a host that is not in use, and with it the host's leased pages.
        host = self.hosts[visit.host]
        host.unqueued += 1
        self._delayed[visit] = asyncio.get_running_loop().call_later(seconds, end)

    def _queue_first(self, visit: PageVisit) -> None:
        if self.hosts[visit.host].is_remote:
            self._hand_off(visit)
        else:
            self.hosts.push(visit, first=True)

    def _hand_off(self, visit: PageVisit) -> None:
        """Put the visit back in the store, for the worker that leases its new host."""
        try:
            visit.put_back(handoff=self._handoff_of(visit))
        except NOT_DATA as error:
            detail = f"the request cannot go on to {visit.host} in another worker, since {error}"
            visit.end_with(PageError(Reason.ERROR, detail))
        visit.is_over = True
        self.buffer.finish(visit)
        self.buffer.commit_soon()
        self.hosts.reschedule(self.hosts[visit.host])

    def requeue_all(self) -> None:
        """Return every waiting visit to the store, at the end of a run."""
        while self._delayed:
            visit, timer = self._delayed.popitem()
            timer.cancel()
            self.hosts[visit.host].unqueued -= 1
            self._requeue(visit)
        for host in list(self.hosts):
            while host.visits:
                self._requeue(self.hosts.pop(host))

    def _requeue(self, visit: PageVisit) -> None:
        """Return a waiting visit to the store. If it was redirected, it stays with its new host."""
        handoff = None
        if self.hosts.is_shared and visit.host != visit.lease.host:
            with suppress(*NOT_DATA):
                handoff = self._handoff_of(visit)
        visit.put_back(handoff=handoff)
        self.buffer.finish(visit)

    def _handoff_of(self, visit: PageVisit) -> Handoff:
        return handoff_of(visit, self.mapper.request_of(visit.lease), self.mapper.spider)

    def recover(self, visit: PageVisit, error: PageError, *, sent: bool) -> bool:
        """Arrange another try if the page deserves one. Otherwise the caller ends the visit."""
        request, attempts = visit.request, visit.lease.attempts + 1
        if isinstance(error, UnreachableError) and sent:
            # The page waits for its host. If that is given up on, the page comes back unsent.
            self.dispatcher.record_unreachable(visit, error)
            self.proceed(visit, request)
        elif isinstance(error, UnreachableError) and (urls := ALTERNATIVES.of(request)):
            url, *others = urls
            meta = request.meta | {ALTERNATIVES: others, SEED: url}
            self.trust(url)
            self.proceed(visit, request.replace(url=url, meta=meta))
        elif isinstance(error, UnsentError) and visit.free_retries < MAX_FREE_RETRIES:
            visit.free_retries += 1
            self.proceed(visit, request)
        elif isinstance(error, SignedOutError) or (
            # The signal that stops the job may have reached its browsers too.
            error.reason is Reason.BROWSER_CRASH and self._job.stop_reason
        ):
            visit.put_back()
            self.finish(visit)
        elif error.transient and attempts < self.attempts_for(request):
            visit.put_back(attempted=True, wait=backoff(attempts))
            self.finish(visit, error)
        else:
            return False
        return True

    def attempts_for(self, request: Request) -> int:
        retries: int = request.meta.get("max_retry_times", self._job.options.http.attempts - 1)
        return 1 if request.meta.get("dont_retry") else retries + 1

    def finish(self, visit: PageVisit, error: PageError | None = None) -> None:
        """End a visit that is in flight, and add its result to the next commit."""
        visit.result.duration_ms = visit.duration_ms
        visit.is_over = True
        if visit.result.state is not PageState.QUEUED:
            self.mapper.release(visit.lease.id)
            visit.complete_facts()
        self.buffer.finish(visit)
        self.dispatcher.release(visit, error)
        if visit.host != JOIN_HOST:
            self._crawler.signals.send_catch_log(signals.page_finished, visit=visit)
