"""Each host's queue, and which host's turn it is."""

import heapq
import itertools
import math
import time
from collections import OrderedDict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from crawler_project.errors import PageError
from crawler_project.frontier.hosts.throttle import HostThrottle
from crawler_project.frontier.visit import PageVisit
from crawler_project.store.values import HostBacklog
from crawler_project.web.robots import RobotsRules

CLOSED_FOR = 300
"""Seconds for which the pages of an origin that was given up on fail without a request."""
MAX_PROCESSING_PER_HOST = 64
"""With so many downloaded pages in a browser or a callback, a host gets no more requests."""

# With so many pages being processed in all, each host may have only one. That leaves room for the
# hosts that need no browser.
_MANY_PROCESSING = 160
_FEW_PROCESSING = 16
_RECENT = 2
_IDLE_HOSTS = 5000
# A claim from a database server takes as long as several replies from a fast host.
_ROUNDS_PER_SHARED_CLAIM = 8
_FIRST = (-1, 0)
# Timers are rounded to milliseconds. The write itself still waits for its exact time.
_EARLY = 0.001


@dataclass(slots=True)
class OriginState:
    """What is known of a host under one scheme."""

    robots: RobotsRules | None = None
    robots_until: float = 0
    robots_file: tuple[str, list[str]] | None = None
    """Its bytes as Latin-1 and the agents it was read for, if another worker may need them."""
    answered: bool = False
    failures: int = 0
    """Rounds of requests in a row that did not reach it, or that it answered with 429 or 503."""
    confirmed: int = 0
    """How many of those came while the network was known to be up."""
    first_failure: float = 0
    last_failure: float = 0
    closed: PageError | None = None
    """Its pages end with this, without a request, until ``closed_until``."""
    closed_until: float = 0

    def close(self, error: PageError, seconds: float = CLOSED_FOR) -> None:
        """Give up on the origin for so many seconds."""
        self.closed, self.closed_until = error, time.monotonic() + seconds
        self.failures = self.confirmed = 0


@dataclass(frozen=True)
class HostWait:
    """Why a host that has work is not being asked, and for how long."""

    host: str
    why: str
    seconds: float


@dataclass(eq=False, slots=True, weakref_slot=True)
class HostQueue:
    """One host's leased visits, its limits, and its counts of requests under way."""

    name: str
    throttle: HostThrottle
    interval: float
    """The user's limit, which robots.txt may lengthen."""
    concurrency: int
    visits: list[tuple[tuple[int, int], int, PageVisit]] = field(default_factory=list)
    backlog: HostBacklog | None = None
    """What the store still has queued for the host."""
    origins: dict[str, OriginState] = field(default_factory=dict)
    downloading: int = 0
    in_flight: int = 0
    """Pages that are downloading, in a browser or in a callback."""
    room: float = math.inf
    """Pages that ``crawl.max_pages_per_host`` still allows, as far as the store knows."""
    uncommitted: int = 0
    """Pages that are done and not yet in the store. Counted only under that limit."""
    elsewhere: int = 0
    """Pages that other workers have downloaded in their turns, and not yet committed."""
    blockers: int = 0
    """Requests that need the host to themselves: for its robots.txt, or by a browser."""
    unqueued: int = 0
    """Delayed retries, and requests for frames, to sign in or for a redirected robots.txt."""
    is_remote: bool = False
    """Workers share the job, and this one may start no request to the host."""
    serial: int = 0
    """Rises in the order in which hosts were first seen."""
    heap_id: int = 0
    """The id of its one valid entry in the heaps. Older entries are ignored when they come up."""

    @property
    def head(self) -> PageVisit:
        return self.visits[0][2]

    @property
    def processing(self) -> int:
        return self.in_flight - self.downloading

    @property
    def is_being_asked(self) -> bool:
        return bool(self.downloading or self.blockers or self.unqueued)

    @property
    def is_in_use(self) -> bool:
        return bool(self.in_flight or self.blockers or self.unqueued)

    def wait(self, usual_interval: float) -> HostWait | None:
        """What the host's next page is waiting for, if anything."""
        now, throttle = time.monotonic(), self.throttle
        if not self.visits and not self.backlog:
            return None
        if throttle.paused_until > now:
            return HostWait(self.name, throttle.pause_cause, throttle.paused_until - now)
        if self.blockers:
            return HostWait(self.name, "robots.txt or a wall", 0)
        if self.backlog and not self.visits and self.backlog.due > time.time():
            return HostWait(self.name, "a retry", self.backlog.due - time.time())
        if throttle.next_at <= now:
            return None
        why = "Crawl-delay" if throttle.floor > usual_interval else "the rate limit"
        return HostWait(self.name, "slowed down" if throttle.penalty else why, throttle.interval)

    def origin(self, url: str) -> OriginState:
        """The state of the URL's scheme at this host."""
        scheme = url[:5]
        return self.origins.get(scheme) or self.origins.setdefault(scheme, OriginState())


class HostQueues:
    """The queues of all hosts, ordered by which may send next.

    A host with work is in at most one of three heaps: it is waiting for its time, it is ready to
    send, or it needs leases from the store.
    """

    def __init__(self, limits: Callable[[str], tuple[float, int]]) -> None:
        """``limits`` gives a host's shortest interval and its concurrency."""
        self._limits = limits
        self._hosts: dict[str, HostQueue] = {}
        self._idle: OrderedDict[str, None] = OrderedDict()
        self._ids = itertools.count(1)
        self._waiting: list[tuple[float, int, HostQueue]] = []
        self._ready: list[tuple[tuple[int, int], int, HostQueue]] = []
        self._to_refill: list[tuple[tuple[int, int, int], int, HostQueue]] = []
        self.buffered = 0
        """Visits in the queues of all hosts."""
        self.backlogged = 0
        """Hosts that have pages queued in the store."""
        self.processing = 0
        """Pages of all hosts that are in flight and no longer downloading."""
        self.max_processing = MAX_PROCESSING_PER_HOST
        """For each host. A worker that takes turns keeps it lower while its pages are slow."""
        self.elsewhere = 0
        """The like of ``HostQueue.elsewhere``, for all hosts."""
        self.is_shared = False
        self.leased_until = math.inf
        """After this the leases of a shared job's hosts may have run out."""

    def __getitem__(self, name: str) -> HostQueue:
        host = self._hosts.get(name)
        if host is None:
            interval, concurrency = self._limits(name)
            host = HostQueue(name, HostThrottle(interval), interval, concurrency)
            self._hosts[name] = host
            host.is_remote, host.serial = self.is_shared, next(self._ids)
        return host

    def __iter__(self) -> Iterator[HostQueue]:
        return iter(self._hosts.values())

    def review_limits(self, name: str | None = None) -> None:
        """Ask again for the limits of a host that is already known, or of all."""
        for host in filter(None, [self._hosts.get(name)] if name else list(self)):
            if (limits := self._limits(host.name)) != (host.interval, host.concurrency):
                host.interval, host.concurrency = limits
                rules = [one.robots for one in host.origins.values() if not one.closed]
                delays = [one.delay or 0 for one in rules if one]
                host.throttle.floor = max([host.interval, *delays])
                self.reschedule(host)

    def has_work(self, name: str) -> bool:
        host = self._hosts.get(name)
        return host is not None and bool(host.visits or (host.backlog and not host.backlog.due))

    def set_backlog(self, host: HostQueue, backlog: HostBacklog | None) -> None:
        self.backlogged += (backlog is not None) - (host.backlog is not None)
        host.backlog = backlog
        self.reschedule(host)

    def push(self, visit: PageVisit, *, first: bool = False) -> None:
        """Queue a visit. Unless it goes ``first``, the caller must then reschedule its host."""
        host = self[visit.host]
        heapq.heappush(host.visits, (_FIRST if first else visit.rank, next(self._ids), visit))
        self.buffered += 1
        if first:
            self.reschedule(host)

    def pop(self, host: HostQueue) -> PageVisit:
        self.buffered -= 1
        return heapq.heappop(host.visits)[2]

    def reschedule(self, host: HostQueue) -> None:
        """Put the host in the heap that suits its state. Call this after any change to it."""
        host.heap_id = heap_id = next(self._ids)
        self._idle.pop(host.name, None)
        backlog, now = host.backlog, time.monotonic()
        due_in = backlog.due - time.time() if backlog else 0
        is_crowded = host.processing and self.processing >= _MANY_PROCESSING
        if host.blockers or is_crowded or self.is_full_of(host):
            return
        if 0 < host.room <= host.in_flight + host.uncommitted + host.elsewhere:
            return  # Any of those may yet fail or be a duplicate, and so leave its room.
        if not host.visits and backlog is None:
            self._mark_idle(host)
        elif host.throttle.next_at > now + _EARLY:
            heapq.heappush(self._waiting, (host.throttle.next_at, heap_id, host))
        elif backlog and due_in <= 0 and (not host.visits or backlog.rank < host.visits[0][0]):
            # Hosts that were met first go first, so that only as many are under way, with their
            # connections and robots.txt, as it takes to keep the crawler busy.
            heapq.heappush(self._to_refill, ((*backlog.rank, host.serial), heap_id, host))
        elif not host.visits:
            heapq.heappush(self._waiting, (now + due_in + 2 * _EARLY, heap_id, host))
        elif host.downloading < self._concurrency_of(host):
            heapq.heappush(self._ready, (host.visits[0][0], heap_id, host))

    def is_full_of(self, host: HostQueue) -> bool:
        """Whether no more of its pages may be processed.

        One round of replies is no backlog, and nor is what a modest rate has just let through.
        """
        pages = host.processing
        if pages < self.max_processing:
            return False
        is_recent = pages < _FEW_PROCESSING and 0 < pages * host.throttle.interval < _RECENT
        return pages >= MAX_PROCESSING_PER_HOST or not (is_recent or pages <= host.concurrency)

    def _concurrency_of(self, host: HostQueue) -> int:
        """A host that is failing gets one request at a time, until it answers again."""
        return 1 if host.origin(host.head.request.url).failures else host.concurrency

    def _mark_idle(self, host: HostQueue) -> None:
        """The host that has been idle for longest is forgotten once there are too many."""
        if host.in_flight or host.downloading:
            return
        self._idle[host.name] = None
        if len(self._idle) > _IDLE_HOSTS:
            oldest = self._hosts[next(iter(self._idle))]
            is_leased = self.is_shared and not oldest.is_remote
            if oldest.throttle.next_at < time.monotonic() and not is_leased:
                del self._idle[oldest.name], self._hosts[oldest.name]
            else:
                self._idle.move_to_end(oldest.name)

    def next_ready(self) -> HostQueue | None:
        """A host that may send now. It is not offered again until it is rescheduled."""
        now = time.monotonic()
        while self._waiting and self._waiting[0][0] <= now + _EARLY:
            _, heap_id, host = heapq.heappop(self._waiting)
            if heap_id == host.heap_id:
                self.reschedule(host)
        while self._ready:
            _, heap_id, host = heapq.heappop(self._ready)
            if heap_id == host.heap_id:
                return host
        return None

    @property
    def needs_leases(self) -> bool:
        while self._to_refill and self._to_refill[0][1] != self._to_refill[0][2].heap_id:
            heapq.heappop(self._to_refill)
        return bool(self._to_refill)

    def wanted_leases(self, limit: int) -> dict[str, int]:
        """How many leases to claim, for up to ``limit`` hosts. Few, so that a kill loses few."""
        wanted: dict[str, int] = {}
        while len(wanted) < limit and self.needs_leases:
            host = heapq.heappop(self._to_refill)[2]
            most = host.concurrency * (_ROUNDS_PER_SHARED_CLAIM if self.is_shared else 1)
            if self.elsewhere:  # What a turn leaves over must go back to the store.
                most = min(most, MAX_PROCESSING_PER_HOST)
            soon = int(0.25 / host.throttle.interval) if host.throttle.interval else most
            wanted[host.name] = max(1, min(soon, most))
        return wanted

    @property
    def next_at(self) -> float | None:
        """The monotonic time at which the first waiting host is due."""
        return self._waiting[0][0] if self._waiting else None
