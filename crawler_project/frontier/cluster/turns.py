"""When workers take turns at one host, because its pages come faster than one can process them.

A host's lease is only the right to send to it. A worker that has downloaded all that it may hold
passes the lease on, and renders and extracts while the next one downloads.
"""

import asyncio
import time
from collections import deque

from crawler_project.frontier.hosts.queues import MAX_PROCESSING_PER_HOST
from crawler_project.job.options.model import SessionOptions

_MIN_PAGE_TIME = 0.01
"""With quicker pages, a turn's work would be done before the next worker had the host."""
_MIN_SPEED_UP = 2
_MIN_SAMPLES = 16
_MAX_SAMPLES = 256
_GRACE = 0.1
_RETRY_AFTER_HOLDS = 10
_POLL = 0.01


def may_take_turns(session: SessionOptions, *, is_addon: bool) -> bool:
    """A session is renewed with no page in flight, and another project keeps state of its own."""
    return not (is_addon or session.login or session.cookies or session.check)


def should_pass_on(processing: int, page_time: float) -> bool:
    """Whether a worker with so many of a host's pages in process is what holds the host up."""
    return processing >= MAX_PROCESSING_PER_HOST and page_time >= _MIN_PAGE_TIME


def is_spare(*, processing: int, has_own_hosts: bool, cpu_share: float) -> bool:
    """Whether a worker can take a turn. It asks while it has work left, so that it never idles."""
    return processing < MAX_PROCESSING_PER_HOST // 2 and not (has_own_hosts and cpu_share > 0.5)


class CpuMeter:
    """The share of the last second or so for which the event loop's thread ran."""

    def __init__(self) -> None:
        self._share = 0.0
        self._since = time.monotonic(), time.thread_time()

    def read(self) -> float:
        (then, used), now = self._since, time.monotonic()
        if now - then >= 1:
            self._share = (time.thread_time() - used) / (now - then)
            self._since = now, time.thread_time()
        return self._share


class ReplyHold:
    """Decides for how long a host's replies wait unread. Times are seconds on a monotonic clock.

    Pages that wait for a browser pile up by themselves. Work on the event loop delays the next
    request instead, and looks like a slow host. So replies are held back, for as long as they then
    come twice as fast as pages were being read.
    """

    def __init__(self) -> None:
        self._gaps: deque[float] = deque(maxlen=_MAX_SAMPLES)
        self._read_at: float | None = None
        self._began_at: float | None = None
        self._until = 0.0
        self._retry_at = 0.0

    @property
    def page_time(self) -> float:
        """The mean time from one page to the next, without the longest, which may be a pause."""
        gaps = self._gaps
        return (sum(gaps) - max(gaps)) / (len(gaps) - 1) if len(gaps) >= _MIN_SAMPLES else 0

    def record_reply(self, now: float, interval: float, concurrency: int) -> None:
        """Begin a hold, or extend it. ``interval`` and ``concurrency`` are the host's limits."""
        page_time = self.page_time
        if not self.is_on(now):
            if now < self._retry_at or page_time < max(_MIN_PAGE_TIME, interval * _MIN_SPEED_UP):
                return
            self._began_at, self._until = now, now + _GRACE
        earned = page_time / _MIN_SPEED_UP
        # Replies may come in bunches, but none is owed for longer than a whole bunch has earned.
        self._until = min(self._until + earned, now + _GRACE + earned * concurrency)

    def record_read(self, now: float) -> None:
        if self._read_at is not None:
            self._gaps.append(now - self._read_at)
        self._read_at = now

    def is_on(self, now: float) -> bool:
        """A hold that runs out was time lost, so the next must wait ten times as long."""
        if self._began_at is not None and now >= self._until:
            wait = (self._until - self._began_at) * _RETRY_AFTER_HOLDS
            self.reset()
            self._retry_at = self._until + wait
        return self._began_at is not None

    def reset(self) -> None:
        """The host has changed hands, which ends a hold and is no part of any page's time."""
        self._began_at = self._read_at = None
        self._retry_at = 0


class ReplyGate:
    """Lets a host's replies be read one by one, and not during a hold."""

    def __init__(self) -> None:
        self.hold = ReplyHold()
        self._lock = asyncio.Lock()

    async def wait(self) -> None:
        async with self._lock:
            if self.hold.page_time >= _MIN_PAGE_TIME:
                await asyncio.sleep(0)  # So that heartbeats go on between the pages of a turn.
            while self.hold.is_on(time.monotonic()):  # noqa: ASYNC110
                await asyncio.sleep(_POLL)
            self.hold.record_read(time.monotonic())
