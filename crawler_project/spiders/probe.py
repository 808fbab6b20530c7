"""The tier that each URL needs, why, and the time at each tier."""

from collections.abc import AsyncIterator
from typing import Any, Self

from scrapy.crawler import Crawler
from scrapy.http import Response

from crawler_project import signals
from crawler_project.frontier.store import State
from crawler_project.frontier.visit import Visit
from crawler_project.meta import COLUMNS, ROUTE
from crawler_project.pipelines.export import serialise
from crawler_project.spiders.base import JobSpider
from crawler_project.tiers.trip import Route


class ProbeSpider(JobSpider):
    name = "probe"
    probes = True

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        spider = super().from_crawler(crawler, *args, **kwargs)
        crawler.signals.connect(spider._report_failure, signals.page_finished)
        return spider

    async def parse(self, response: Response) -> AsyncIterator[Any]:
        yield _report(Visit.current())

    def _report_failure(self, visit: Visit) -> None:
        """That no tier gives a page is an answer too."""
        if visit.result.state in (State.FAILED, State.SKIPPED):
            visit.result.records.append(serialise(_report(visit)))


def _report(visit: Visit) -> dict[str, Any]:
    result, meta = visit.result, visit.request.meta
    route: Route = meta.get(ROUTE) or Route()
    _, reason, detail = route.escalations[-1] if route.escalations else (None, None, None)
    seconds = {"http": meta["download_latency"]} if "download_latency" in meta else {}
    seconds |= route.seconds.items()
    return {
        "url": visit.lease.url,
        "final_url": visit.request.url,
        "status_code": result.status_code,
        "tier": route.tier if result.state is State.DONE else None,
        "reason": result.reason or reason,
        "detail": result.detail or detail or None,
        "incomplete": route.incomplete,
        "escalations": [
            {"from": source, "reason": why, "detail": words}
            for source, why, words in route.escalations
        ],
        "duration_ms": {tier: round(time * 1000) for tier, time in seconds.items()},
    } | ({"columns": meta[COLUMNS]} if COLUMNS in meta else {})
