"""A running job's figures, for the displays that show them."""

import json
import time
from collections import Counter, deque
from dataclasses import asdict

from scrapy.crawler import Crawler

from crawler_project import signals
from crawler_project.frontier import Frontier, PageVisit
from crawler_project.job.run import JobRun, shared
from crawler_project.reasons import Reason
from crawler_project.store.values import JobTotals, PageState
from crawler_project.tiers.tier import Tier

PROGRESS = "progress.json"

_HOSTS_SHOWN = 10
_WINDOW = 20
# Counting a large store takes a while, so it gets no more than this share of the time.
_TIME_SHARE = 0.02


class ProgressMeter:
    """Counts pages as they finish, and corrects the counts from the store now and then."""

    def __init__(self, crawler: Crawler) -> None:
        self.done = self.failed = self.queued = self.others = 0
        self.tiers: Counter[Tier] = Counter()
        self.reasons: Counter[tuple[PageState, Reason]] = Counter()
        self._job = JobRun.of(crawler)
        self._frontier = Frontier.of(crawler)
        self._finished = 0
        self._samples = deque([(time.monotonic(), 0)], maxlen=_WINDOW)
        self._count_at = 0.0
        crawler.signals.connect(self._count, signals.job_opened)
        crawler.signals.connect(self._count, signals.job_ticked)
        crawler.signals.connect(self._add, signals.page_finished)

    @property
    def found(self) -> int:
        """The pages found so far, without the links that were skipped."""
        return self.done + self.failed + self.queued + self.others

    @property
    def rate(self) -> float:
        """Recent pages per second."""
        then, finished = self._samples[0]
        return (self._finished - finished) / max(time.monotonic() - then, 1)

    @property
    def seconds_left(self) -> float | None:
        """An estimate for the pages found so far."""
        limit = self._job.options.crawl.max_pages
        left = min(self.queued, max(0, limit - self.done)) if limit else self.queued
        return left / self.rate if self.rate else None

    def _add(self, visit: PageVisit) -> None:
        result = visit.result
        if result.state is PageState.QUEUED:
            return
        self._finished += 1
        self.queued = max(0, self.queued - 1)
        self.done += result.state is PageState.DONE
        self.failed += result.state is PageState.FAILED
        if result.state is PageState.DONE and result.tier:
            self.tiers[result.tier] += 1

    async def _count(self) -> None:
        started = time.monotonic()
        self._samples.append((started, self._finished))
        if started < self._count_at:
            return
        await self._frontier.commit()
        totals = await self._frontier.store.totals()
        self._count_at = started + (time.monotonic() - started) / _TIME_SHARE
        self.set_totals(totals)

    def set_totals(self, totals: JobTotals) -> None:
        self.reasons, self.tiers = totals.reasons, totals.tiers
        self.done, self.failed = totals.states[PageState.DONE], totals.states[PageState.FAILED]
        self.queued, self.others = totals.queued, totals.fetched - self.done


def progress_json(crawler: Crawler, state: str = "running") -> bytes:
    """The content of ``progress.json``."""
    job, meter = JobRun.of(crawler), shared(crawler, ProgressMeter)
    is_running = state == "running"
    left = meter.seconds_left if is_running else None
    waits = Frontier.of(crawler).waits()[:_HOSTS_SHOWN] if is_running else []
    report = {
        "id": job.id,
        "state": state,
        "updated_at": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()),
        "found": meter.found,
        "done": meter.done,
        "failed": meter.failed,
        "queued": meter.queued,
        "tiers": {tier: meter.tiers[tier] for tier in Tier},
        "pages_per_second": round(meter.rate, 2) if is_running else 0,
        "seconds_left": None if left is None else round(left),
        "waiting": list(map(asdict, waits)),
        "metrics_port": crawler.stats.get_value("prometheus/port"),
        "error": str(job.error) if job.error else None,
    }
    return f"{json.dumps(report, indent=2)}\n".encode()
