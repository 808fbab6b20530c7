"""When workers take turns at one host, because its pages come faster than one can process them.

A host's lease is only the right to send to it. A worker that has downloaded some seconds of work
passes the lease on, and renders and extracts while the next one downloads.
"""

import asyncio
import math
import time
from collections import deque

from crawler_project.frontier.hosts.queues import MAX_PROCESSING_PER_HOST
from crawler_project.job.options.model import SessionOptions

_MIN_PAGE_TIME = 0.01
"""With quicker pages, a turn's work would be done before the next worker had the host."""
_BACKLOG_TIME = 2
_MIN_BACKLOG = 8
_MIN_TURN = 4
_GROWTH = 4
"""Pages a second, by which a limit rises while it is reached."""
_LONGEST_STEP = 0.5
_MIN_SPEED_UP = 2
_MIN_SAMPLES = 16
_MIN_SAMPLED_TIME = 0.4
"""Slow pages are judged by fewer samples, once those add up to so many seconds."""
_MAX_SAMPLES = 256
_GRACE = 0.1
_RETRY_AFTER_HOLDS = 10
_POLL = 0.01
_LONG_PAGE_TIME = 0.2


def may_take_turns(session: SessionOptions, *, is_addon: bool) -> bool:
    """A session is renewed with no page in flight, and another project keeps state of its own."""
    return not (is_addon or session.login or session.cookies or session.check)


class BacklogLimit:
    """How many of a host's pages a worker may have downloaded and unfinished.

    A downloaded page cannot go to another worker, so the limit is a few pages more than this one
    finishes in four seconds: two for a turn, and two to wait for the next. It rises for as long as
    it is reached, since a worker may be able to process many slow pages at once. Times are seconds
    on a monotonic clock.
    """

    def __init__(self) -> None:
        self._finishes: deque[float] = deque(maxlen=round(_BACKLOG_TIME / _MIN_PAGE_TIME))
        self._began_at = math.inf
        self._adjusted_at = 0.0
        self._slack: float = _MIN_BACKLOG
        self._of_peers = 0

    def record_reply(self, now: float) -> None:
        self._began_at = min(self._began_at, now)

    def record_finish(self, now: float) -> None:
        self._finishes.append(now)

    def adjust(self, now: float, *, processing: int, is_reached: bool, of_peers: int) -> None:
        """``of_peers`` is the most pages that another worker has of one host."""
        if not processing:
            self._slack = _MIN_BACKLOG
        elif is_reached:
            self._slack += _GROWTH * min(now - self._adjusted_at, _LONGEST_STEP)
        self._adjusted_at, self._of_peers = now, of_peers

    def pages(self, now: float) -> int:
        """It is no less than another worker has, so that one that joins late draws level."""
        own = int(self._slack) + 2 * self._recent(now)
        return min(max(own, self._of_peers), MAX_PROCESSING_PER_HOST)

    def has_slow_pages(self, now: float) -> bool:
        """Whether pages have lately been finished slowly enough for a turn to pay."""
        return (self._recent(now) + _MIN_BACKLOG) * _MIN_PAGE_TIME < min(
            now - self._began_at, _BACKLOG_TIME
        )

    def has_room(self, now: float, processing: int) -> bool:
        """Whether a turn would fit. A worker asks while it has work left, so it never idles."""
        turn = min(max(self._recent(now), _MIN_TURN), MAX_PROCESSING_PER_HOST // 2)
        return processing + turn <= self.pages(now)

    def is_ahead(self, now: float, processing: int) -> bool:
        """Whether a backlog of over four seconds is also more than any other worker has."""
        is_long = processing > max(2 * self._recent(now), _MIN_BACKLOG)
        return is_long and 0 < self._of_peers < processing

    def _recent(self, now: float) -> int:
        while self._finishes and self._finishes[0] < now - _BACKLOG_TIME:
            self._finishes.popleft()
        return len(self._finishes)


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
        self._held = 0
        self._until = 0.0
        self._retry_at = 0.0

    @property
    def page_time(self) -> float:
        """The mean time from one page to the next, without the longest, which may be a pause."""
        gaps = self._gaps
        total = sum(gaps) - max(gaps, default=0)
        is_known = len(gaps) >= _MIN_SAMPLES or total >= _MIN_SAMPLED_TIME
        return total / (len(gaps) - 1) if is_known else 0

    @property
    def has_slow_pages(self) -> bool:
        return self.page_time >= _MIN_PAGE_TIME

    def record_reply(self, now: float, interval: float, concurrency: int) -> None:
        """Begin a hold, or extend it. ``interval`` and ``concurrency`` are the host's limits."""
        page_time = self.page_time
        # A page that was read just before may yet hold up the event loop.
        grace = _GRACE + (page_time if page_time >= _LONG_PAGE_TIME else 0)
        if not self.is_on(now):
            if now < self._retry_at or page_time < max(_MIN_PAGE_TIME, interval * _MIN_SPEED_UP):
                return
            self._began_at, self._until, self._held = now, now + grace, 0
        self._held += 1
        earned = page_time / _MIN_SPEED_UP
        # Replies may come in bunches, but none is owed for longer than a whole bunch has earned.
        self._until = min(self._until + earned, now + grace + earned * concurrency)

    def fills_turn(self, concurrency: int) -> bool:
        """Whether the held replies are of very slow pages, and last for another worker's turn."""
        if self._began_at is None or (page_time := self.page_time) < _LONG_PAGE_TIME:
            return False
        are_many = self._held > concurrency and self._held >= _MIN_TURN
        return are_many and self._held * page_time >= _BACKLOG_TIME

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

    def end(self) -> None:
        """No more replies can come, so there is nothing to wait for."""
        if self._began_at is not None:
            self.reset()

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
        is_queued = self._lock.locked()
        async with self._lock:
            if (page_time := self.hold.page_time) >= _MIN_PAGE_TIME:
                await asyncio.sleep(0)  # So that heartbeats go on between the pages of a turn.
            # The last page holds up the loop during the first of these, and the store has the rest.
            for _ in range(3 if is_queued and page_time >= _LONG_PAGE_TIME else 0):
                await asyncio.sleep(_POLL)
            while self.hold.is_on(time.monotonic()):  # noqa: ASYNC110
                await asyncio.sleep(_POLL)
            self.hold.record_read(time.monotonic())
