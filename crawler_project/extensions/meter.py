"""A running job's figures, for the displays that show them."""

import time
from collections import Counter, deque
from dataclasses import dataclass

from scrapy.crawler import Crawler

from crawler_project import signals
from crawler_project.frontier.frontier import Frontier
from crawler_project.frontier.store import State, Tally
from crawler_project.frontier.visit import Visit
from crawler_project.job.job import Job
from crawler_project.reasons import Reason
from crawler_project.tiers.tier import Tier

_ATTRIBUTE = "tiercrawl_meter"
_WINDOW = 20
# Counting a large store takes a while, so it gets no more than this share of the time.
_SHARE = 0.02


@dataclass(frozen=True)
class Wait:
    host: str
    why: str
    seconds: float


class Meter:
    """Pages are counted as they finish, and the store puts that right from time to time."""

    def __init__(self, crawler: Crawler) -> None:
        self.done = self.failed = self.queued = self.others = 0
        self.tiers: Counter[Tier] = Counter()
        self.reasons: Counter[tuple[State, Reason]] = Counter()
        self._job = Job.of(crawler)
        self._frontier = Frontier.of(crawler)
        self._finished = 0
        self._samples = deque([(time.monotonic(), 0)], maxlen=_WINDOW)
        self._count_at = 0.0
        crawler.signals.connect(self._count, signals.job_opened)
        crawler.signals.connect(self._count, signals.job_ticked)
        crawler.signals.connect(self._add, signals.page_finished)

    @staticmethod
    def of(crawler: Crawler) -> "Meter":
        if not hasattr(crawler, _ATTRIBUTE):
            setattr(crawler, _ATTRIBUTE, Meter(crawler))
        meter: Meter = getattr(crawler, _ATTRIBUTE)
        return meter

    @property
    def found(self) -> int:
        """Without the links that are skipped."""
        return self.done + self.failed + self.queued + self.others

    @property
    def rate(self) -> float:
        """Pages a second, of late."""
        then, finished = self._samples[0]
        return (self._finished - finished) / max(time.monotonic() - then, 1)

    @property
    def seconds_left(self) -> float | None:
        """For the pages found so far."""
        limit = self._job.options.crawl.max_pages
        left = min(self.queued, max(0, limit - self.done)) if limit else self.queued
        return left / self.rate if self.rate else None

    def waits(self, most: int) -> list[Wait]:
        """The hosts that have work and may not be asked now, longest wait first."""
        now, waits = time.monotonic(), []
        usual = 1 / self._job.options.politeness.rate_per_domain
        for host in self._frontier.hosts:
            pace = host.pace
            if not host.visits and not host.backlog:
                continue
            if pace.paused_until > now:
                waits.append(Wait(host.name, pace.pause_cause, pace.paused_until - now))
            elif host.busy:
                waits.append(Wait(host.name, "robots.txt or a wall", 0))
            elif host.backlog and not host.visits and host.backlog.due > time.time():
                waits.append(Wait(host.name, "a retry", host.backlog.due - time.time()))
            elif pace.next_at > now:
                why = "Crawl-delay" if pace.floor > usual else "the rate limit"
                waits.append(Wait(host.name, "slowed down" if pace.penalty else why, pace.interval))
        return sorted(waits, key=lambda wait: -wait.seconds)[:most]

    def _add(self, visit: Visit) -> None:
        result = visit.result
        if result.state is State.QUEUED:
            return
        self._finished += 1
        self.queued = max(0, self.queued - 1)
        self.done += result.state is State.DONE
        self.failed += result.state is State.FAILED
        if result.state is State.DONE and result.tier:
            self.tiers[result.tier] += 1

    async def _count(self) -> None:
        started = time.monotonic()
        self._samples.append((started, self._finished))
        if started < self._count_at:
            return
        await self._frontier.ledger.commit()
        tally = await self._frontier.store.tally()
        self._count_at = started + (time.monotonic() - started) / _SHARE
        self.take(tally)

    def take(self, tally: Tally) -> None:
        self.reasons = tally.reasons
        self.done, self.failed = tally.states[State.DONE], tally.states[State.FAILED]
        self.queued, self.others, self.tiers = tally.queued, tally.fetched - self.done, tally.tiers
