"""What a run tells its user at the end, and what to look at next."""

import logging
import shlex
from collections import Counter
from collections.abc import Iterator
from typing import Self

from scrapy import signals as scrapy_signals
from scrapy.crawler import Crawler

from crawler_project.errors import UsageError
from crawler_project.frontier import Frontier
from crawler_project.job.folders import home
from crawler_project.job.location import shown
from crawler_project.job.run import OUT_OF_TIME, JobRun
from crawler_project.reasons import Reason
from crawler_project.refresh.changes import PageChange
from crawler_project.store.values import JobTotals, PageOutcome, PageState
from crawler_project.tiers.tier import Tier
from crawler_project.web.urls import without_credentials

logger = logging.getLogger(__name__)


class Summary:
    """Logs a run's totals, its first failures and the commands to run next."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._job = JobRun.of(crawler)
        crawler.signals.connect(self._report, scrapy_signals.spider_closed)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def _report(self) -> None:
        job, frontier = self._job, Frontier.of(self._crawler)
        totals = frontier.totals
        failures = list(map(describe_failure, frontier.first_failures))
        if totals and totals.states:
            if not job.is_temporary:
                lines = [*self._counts(totals), *failures, *self._advice(totals)]
                logger.info("\n  ".join(lines), extra={"facts": {"summary": _facts(totals)}})
            for name, empty in totals.fills.empty.items():
                if empty == totals.fills.rows:
                    logger.warning("The field %s matched nothing on any page.", name)
            has_rows = totals.fills.rows or totals.states[PageState.WAITING]
            if job.options.each and totals.reasons[PageState.DONE, Reason.DROPPED] and not has_rows:
                logger.warning("each (%s) matched nothing on any page.", job.options.each)
            if not totals.fetched and not job.stop_reason:
                # Scrapy logs each failure that an add-on's project has not handled.
                level = logging.WARNING if job.is_addon else logging.ERROR
                logger.log(level, "no page could be fetched: %s", "; ".join(failures))
        # A command reports bad usage itself, in plain words.
        if job.error and not (job.invocation and isinstance(job.error, UsageError)):
            logger.error("%s", job.error)

    def _counts(self, totals: JobTotals) -> Iterator[str]:
        states, counts, fills = totals.states, totals.counts, totals.fills
        verb = "Stopped" if self._job.stop_reason else "Finished"
        pages = _n(states[PageState.DONE], "page")
        yield f"{verb} {self._job.id}: {_n(totals.records, 'record')}, {pages}"
        if (changes := totals.changes) or self._crawler.settings["TIERCRAWL_REVISIT"]:
            shown = [one for one in PageChange if changes[one] or one is not PageChange.UNCHECKED]
            yield "last refresh: " + ", ".join(f"{one} {changes[one]:,}" for one in shown)
        if totals.tiers:
            yield "tiers: " + _listed({tier: totals.tiers[tier] for tier in Tier})
        if counts["audits"]:
            yield ", ".join(f"{name}: {counts[name]:,}" for name in ("audits", "misses", "repairs"))
        if fills.rows:
            rates = {name: int(fills.rate(name) * 100 + 1e-9) for name in self._job.options.fields}
            yield "filled: " + ", ".join(f"{name} {rate}%" for name, rate in rates.items())
        if totals.incomplete:
            yield "incomplete: " + _listed(dict(totals.incomplete.most_common()))
        if states[PageState.JOINED]:
            yield f"detail pages and files: {states[PageState.JOINED]:,}"
        if states[PageState.WAITING]:
            waiting = _n(states[PageState.WAITING], "page")
            yield f"waiting for detail pages or files: the records of {waiting}"
        if totals.dropped:
            yield "dropped: " + _listed(dict(totals.dropped.most_common(5)))
        if states[PageState.QUEUED]:
            yield f"still queued: {states[PageState.QUEUED]:,}"
        for state in (PageState.DUPLICATE, PageState.SKIPPED, PageState.FAILED):
            reasons = Counter({why: n for (of, why), n in totals.reasons.items() if of is state})
            if reasons:
                yield f"{state}: " + _listed(dict(reasons.most_common()))

    def _advice(self, totals: JobTotals) -> Iterator[str]:
        job = self._job
        name = shlex.quote(job.id if job.folder.parent == home() / "jobs" else str(job.folder))
        if job.location.store:
            name = f"{job.id} --store {shlex.quote(shown(job.location.store))}"
        if totals.states[PageState.FAILED]:
            yield f"To see the failures: tiercrawl failures {name}"
        if totals.changes.keys() - {PageChange.UNCHANGED, PageChange.UNCHECKED}:
            yield f"To see the changes: tiercrawl changes {name}"
        if totals.records and not self._crawler.settings["FEEDS"]:
            yield f"To get the records: tiercrawl export {name} -o pages.csv"
        if totals.states[PageState.DONE]:
            yield f"To get a report on the site: tiercrawl report {name} -o report.html"
        if job.stop_reason == OUT_OF_TIME:
            yield f"crawl.max_time has passed, with {_n(totals.queued, 'URL')} left"
        if job.stop_reason and job.invocation:
            yield f"To resume: tiercrawl resume {name}"
        elif job.stop_reason and job.location.store:
            yield "To resume, run the same command"
        elif job.stop_reason:
            yield f"To resume, run the same command with -s JOBDIR={shlex.quote(str(job.folder))}"


def describe_failure(failure: PageOutcome) -> str:
    url = without_credentials(failure.url)
    return ": ".join(filter(None, (url, failure.reason, failure.detail)))


def _n(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _listed(counts: dict[str, int]) -> str:
    return ", ".join(f"{name} {count:,}" for name, count in counts.items() if count)


def _facts(totals: JobTotals) -> dict[str, object]:
    audits = {name: totals.counts[name] for name in ("audits", "misses", "repairs")}
    audits |= {change: totals.changes[change] for change in PageChange}
    return {"records": totals.records, "pages": totals.states, "tiers": totals.tiers} | audits
