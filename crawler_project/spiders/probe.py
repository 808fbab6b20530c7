"""The tier that each URL needs, why, and the time at each tier."""

from collections.abc import AsyncIterator
from typing import Any, Self

from scrapy.crawler import Crawler
from scrapy.http import Response

from crawler_project import signals
from crawler_project.frontier import PageVisit
from crawler_project.meta import COLUMNS
from crawler_project.pipelines.export import serialise
from crawler_project.spiders.base import JobSpider
from crawler_project.store.values import PageState
from crawler_project.tiers.routing import ROUTE, TierRoute


class ProbeSpider(JobSpider):
    """Gives a report of each URL's route through the tiers in place of its record."""

    name = "probe"
    probes = True

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        spider = super().from_crawler(crawler, *args, **kwargs)
        crawler.signals.connect(spider._report_failure, signals.page_finished)
        return spider

    async def parse(self, response: Response) -> AsyncIterator[Any]:
        yield _report(PageVisit.current())

    def _report_failure(self, visit: PageVisit) -> None:
        """That no tier gives a page is an answer too."""
        if visit.result.state in (PageState.FAILED, PageState.SKIPPED):
            visit.result.records.append(serialise(_report(visit)))


def _report(visit: PageVisit) -> dict[str, Any]:
    result, meta = visit.result, visit.request.meta
    route: TierRoute = meta.get(ROUTE) or TierRoute()
    _, reason, detail = route.escalations[-1] if route.escalations else (None, None, None)
    seconds = {"http": meta["download_latency"]} if "download_latency" in meta else {}
    seconds |= route.seconds.items()
    return {
        "url": visit.lease.url,
        "final_url": visit.request.url,
        "status_code": result.status_code,
        "tier": route.tier if result.state is PageState.DONE else None,
        "reason": reason if result.state is PageState.DONE else result.reason or reason,
        "detail": result.detail or detail or None,
        "incomplete": route.incomplete,
        "escalations": [
            {"from": source, "reason": why, "detail": words}
            for source, why, words in route.escalations
        ],
        "duration_ms": {tier: round(time * 1000) for tier, time in seconds.items()},
    } | ({"columns": meta[COLUMNS]} if COLUMNS in meta else {})
