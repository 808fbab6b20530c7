"""What a run tells its user at the end, and what to look at next."""

import logging
import shlex
from collections import Counter
from collections.abc import Iterator
from typing import Self

from scrapy import signals as scrapy_signals
from scrapy.crawler import Crawler

from crawler_project.errors import UsageError
from crawler_project.frontier.frontier import Frontier
from crawler_project.frontier.store import Change, Outcome, State, Tally
from crawler_project.job.folders import home
from crawler_project.job.job import Job
from crawler_project.job.place import shown
from crawler_project.tiers.tier import Tier

logger = logging.getLogger(__name__)


class Summary:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._job = Job.of(crawler)
        crawler.signals.connect(self._report, scrapy_signals.spider_closed)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def _report(self) -> None:
        job, frontier = self._job, Frontier.of(self._crawler)
        tally = frontier.tally
        failures = list(map(described, frontier.first_failures))
        if tally and tally.states:
            if not job.passing:
                lines = [*self._counts(tally), *failures, *self._advice(tally)]
                logger.info("\n  ".join(lines), extra={"facts": {"summary": _facts(tally)}})
            for name, empty in tally.fills.empty.items():
                if empty == tally.fills.rows:
                    logger.warning("The field %s matched nothing on any page.", name)
            if not tally.fetched and not job.stop_reason:
                logger.error("no page could be fetched: %s", "; ".join(failures))
        # A command reports bad usage itself, in plain words.
        if job.error and not (job.invocation and isinstance(job.error, UsageError)):
            logger.error("%s", job.error)

    def _counts(self, tally: Tally) -> Iterator[str]:
        states, counts, fills = tally.states, tally.counts, tally.fills
        verb = "Stopped" if self._job.stop_reason else "Finished"
        pages = _n(states[State.DONE], "page")
        yield f"{verb} {self._job.id}: {_n(tally.records, 'record')}, {pages}"
        if tally.changes or self._crawler.settings["TIERCRAWL_REVISIT"]:
            shown = [
                change
                for change in Change
                if tally.changes[change] or change is not Change.UNCHECKED
            ]
            yield "last refresh: " + ", ".join(f"{one} {tally.changes[one]:,}" for one in shown)
        if tally.tiers:
            yield "tiers: " + _listed({tier: tally.tiers[tier] for tier in Tier})
        if counts["audits"]:
            yield ", ".join(f"{name}: {counts[name]:,}" for name in ("audits", "misses", "repairs"))
        if fills.rows:
            rates = ((name, fills.rate(name)) for name in self._fields)
            yield "filled: " + ", ".join(
                f"{name} {int(rate * 100 + 1e-9)}%" for name, rate in rates
            )
        if tally.dropped:
            yield "dropped: " + _listed(dict(tally.dropped.most_common(5)))
        if states[State.QUEUED]:
            yield f"still queued: {states[State.QUEUED]:,}"
        for state in (State.DUPLICATE, State.SKIPPED, State.FAILED):
            reasons = Counter({why: n for (of, why), n in tally.reasons.items() if of is state})
            if reasons:
                yield f"{state}: " + _listed(dict(reasons.most_common()))

    @property
    def _fields(self) -> list[str]:
        return list(self._job.options.extract)

    def _advice(self, tally: Tally) -> Iterator[str]:
        job = self._job
        name = shlex.quote(job.id if job.folder.parent == home() / "jobs" else str(job.folder))
        if job.place.store:
            name = f"{job.id} --store {shlex.quote(shown(job.place.store))}"
        if tally.states[State.FAILED]:
            yield f"To see the failures: tiercrawl failures {name}"
        if tally.records and not self._crawler.settings["FEEDS"]:
            yield f"To get the records: tiercrawl export {name} -o pages.csv"
        if job.stop_reason and job.invocation:
            yield f"To resume: tiercrawl resume {name}"
        elif job.stop_reason and job.place.store:
            yield "To resume, run the same command"
        elif job.stop_reason:
            yield f"To resume, run the same command with -s JOBDIR={shlex.quote(str(job.folder))}"


def described(failure: Outcome) -> str:
    return ": ".join(filter(None, (failure.url, failure.reason, failure.detail)))


def _n(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _listed(counts: dict[str, int]) -> str:
    return ", ".join(f"{name} {count:,}" for name, count in counts.items() if count)


def _facts(tally: Tally) -> dict[str, object]:
    audits = {name: tally.counts[name] for name in ("audits", "misses", "repairs")}
    audits |= {change: tally.changes[change] for change in Change}
    return {"records": tally.records, "pages": tally.states, "tiers": tally.tiers} | audits
