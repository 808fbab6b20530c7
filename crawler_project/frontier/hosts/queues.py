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

MAX_HELD_PER_HOST = 64
"""Fetched pages of one host that may wait for a browser before the host is left to rest."""

# With so many waiting in all, the room that is left is for the hosts that need no browser.
_CROWD = 160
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
    """Rounds of requests in a row that did not reach it, or that it turned away."""
    witnessed: int = 0
    """How many of those came while the network was known to be up."""
    first_failure: float = 0
    last_failure: float = 0
    closed: PageError | None = None
    """Its pages end with this, without a request, until ``closed_until``."""
    closed_until: float = 0


@dataclass(frozen=True)
class HostWait:
    """Why a host that has work is not being asked, and for how long."""

    host: str
    why: str
    seconds: float


@dataclass(eq=False, slots=True)
class HostQueue:
    name: str
    throttle: HostThrottle
    interval: float
    """The user's limit, which robots.txt may lengthen."""
    concurrency: int
    visits: list[tuple[tuple[int, int], int, PageVisit]] = field(default_factory=list)
    backlog: HostBacklog | None = None
    origins: dict[str, OriginState] = field(default_factory=dict)
    on_wire: int = 0
    in_flight: int = 0
    """Pages on the wire, in a browser or in a callback."""
    busy: int = 0
    """Requests that need the host to themselves: for its robots.txt, or by a browser."""
    borrowed: int = 0
    """Requests for another host's robots.txt that were redirected here."""
    away: bool = False
    """Workers share the job, and this one may start no request to the host."""
    serial: int = 0
    ticket: int = 0
    """Its one valid place in the heaps. Older places are ignored when they come up."""

    @property
    def head(self) -> PageVisit:
        return self.visits[0][2]

    @property
    def is_in_use(self) -> bool:
        return bool(self.in_flight or self.busy or self.borrowed)

    def wait(self, usual_interval: float) -> HostWait | None:
        """What the host's next page is waiting for, if anything."""
        now, throttle = time.monotonic(), self.throttle
        if not self.visits and not self.backlog:
            return None
        if throttle.paused_until > now:
            return HostWait(self.name, throttle.pause_cause, throttle.paused_until - now)
        if self.busy:
            return HostWait(self.name, "robots.txt or a wall", 0)
        if self.backlog and not self.visits and self.backlog.due > time.time():
            return HostWait(self.name, "a retry", self.backlog.due - time.time())
        if throttle.next_at <= now:
            return None
        why = "Crawl-delay" if throttle.floor > usual_interval else "the rate limit"
        return HostWait(self.name, "slowed down" if throttle.penalty else why, throttle.interval)

    def origin(self, url: str) -> OriginState:
        scheme = url[:5]
        return self.origins.get(scheme) or self.origins.setdefault(scheme, OriginState())


class HostQueues:
    """A host is *waiting* for its time, *ready* to send, or *hungry* for leases from the store."""

    def __init__(self, limits: Callable[[str], tuple[float, int]]) -> None:
        """``limits`` gives a host's shortest interval and its concurrency."""
        self._limits = limits
        self._hosts: dict[str, HostQueue] = {}
        self._idle: OrderedDict[str, None] = OrderedDict()
        self._tickets = itertools.count(1)
        self._waiting: list[tuple[float, int, HostQueue]] = []
        self._ready: list[tuple[tuple[int, int], int, HostQueue]] = []
        self._hungry: list[tuple[tuple[int, int, int], int, HostQueue]] = []
        self.buffered = 0
        self.backlogged = 0
        self.held = 0
        """Pages of all hosts that are in flight, and off the wire."""
        self.is_shared = False
        self.held_until = math.inf
        """After this the leases of a shared job's hosts may have run out."""

    def __getitem__(self, name: str) -> HostQueue:
        host = self._hosts.get(name)
        if host is None:
            interval, concurrency = self._limits(name)
            host = self._hosts[name] = HostQueue(
                name, HostThrottle(interval), interval, concurrency
            )
            host.away, host.serial = self.is_shared, next(self._tickets)
        return host

    def __iter__(self) -> Iterator[HostQueue]:
        return iter(self._hosts.values())

    def has_work(self, name: str) -> bool:
        host = self._hosts.get(name)
        return host is not None and bool(host.visits or (host.backlog and not host.backlog.due))

    def set_backlog(self, host: HostQueue, backlog: HostBacklog | None) -> None:
        self.backlogged += (backlog is not None) - (host.backlog is not None)
        host.backlog = backlog
        self.review(host)

    def push(self, visit: PageVisit, *, first: bool = False) -> None:
        host = self[visit.host]
        heapq.heappush(host.visits, (_FIRST if first else visit.rank, next(self._tickets), visit))
        self.buffered += 1
        if first:
            self.review(host)

    def pop(self, host: HostQueue) -> PageVisit:
        self.buffered -= 1
        return heapq.heappop(host.visits)[2]

    def review(self, host: HostQueue) -> None:
        """Give the host its place. Call this after any change to it."""
        host.ticket = ticket = next(self._tickets)
        self._idle.pop(host.name, None)
        backlog, now = host.backlog, time.monotonic()
        backlog_wait = backlog.due - time.time() if backlog else 0
        may_hold = MAX_HELD_PER_HOST if self.held < _CROWD else 1
        if host.busy or host.in_flight - host.on_wire >= may_hold:
            return
        if not host.visits and backlog is None:
            self._retire(host)
        elif host.throttle.next_at > now + _EARLY:
            heapq.heappush(self._waiting, (host.throttle.next_at, ticket, host))
        elif (
            backlog and backlog_wait <= 0 and (not host.visits or backlog.rank < host.visits[0][0])
        ):
            # Hosts that were met first go first, so that only as many are under way, with their
            # connections and robots.txt, as it takes to keep the crawler busy.
            heapq.heappush(self._hungry, ((*backlog.rank, host.serial), ticket, host))
        elif not host.visits:
            heapq.heappush(self._waiting, (now + backlog_wait + 2 * _EARLY, ticket, host))
        elif host.on_wire < self._allowance(host):
            heapq.heappush(self._ready, (host.visits[0][0], ticket, host))

    def _allowance(self, host: HostQueue) -> int:
        """A host that is failing gets one request at a time, until it answers again."""
        return 1 if host.origin(host.head.request.url).failures else host.concurrency

    def _retire(self, host: HostQueue) -> None:
        if host.in_flight or host.on_wire:
            return
        self._idle[host.name] = None
        if len(self._idle) > _IDLE_HOSTS:
            oldest = self._hosts[next(iter(self._idle))]
            if oldest.throttle.next_at < time.monotonic() and (oldest.away or not self.is_shared):
                del self._idle[oldest.name], self._hosts[oldest.name]
            else:
                self._idle.move_to_end(oldest.name)

    def next_ready(self) -> HostQueue | None:
        """The host that may send now. It loses its place until it is reviewed."""
        now = time.monotonic()
        while self._waiting and self._waiting[0][0] <= now + _EARLY:
            _, ticket, host = heapq.heappop(self._waiting)
            if ticket == host.ticket:
                self.review(host)
        while self._ready:
            _, ticket, host = heapq.heappop(self._ready)
            if ticket == host.ticket:
                return host
        return None

    @property
    def any_hungry(self) -> bool:
        while self._hungry and self._hungry[0][1] != self._hungry[0][2].ticket:
            heapq.heappop(self._hungry)
        return bool(self._hungry)

    def take_hungry(self, limit: int) -> dict[str, int]:
        """How many leases each hungry host can use at once. Few, so that few are lost to a kill."""
        wanted: dict[str, int] = {}
        while len(wanted) < limit and self.any_hungry:
            host = heapq.heappop(self._hungry)[2]
            most = host.concurrency * (_ROUNDS_PER_SHARED_CLAIM if self.is_shared else 1)
            soon = int(0.25 / host.throttle.interval) if host.throttle.interval else most
            wanted[host.name] = max(1, min(soon, most))
        return wanted

    @property
    def next_at(self) -> float | None:
        return self._waiting[0][0] if self._waiting else None
