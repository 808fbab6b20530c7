"""Hands the items of another project's spider to the store."""

from typing import Any, Self

from scrapy import signals
from scrapy.crawler import Crawler

from crawler_project.errors import PageError
from crawler_project.exporters.stored_items import record_of
from crawler_project.extensions.feeds import Feeds
from crawler_project.frontier import Frontier, PageVisit
from crawler_project.pipelines.export import add_drop_to_visit, add_to_visit
from crawler_project.reasons import Reason


class ItemRecorder:
    """Takes each item when Scrapy's feed exporter would, which is after every pipeline."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._frontier = Frontier.of(crawler)
        crawler.signals.connect(self._record, signals.item_scraped)
        crawler.signals.connect(add_drop_to_visit, signals.item_dropped)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def _record(self, item: Any) -> None:
        feeds, visit = self._crawler.get_extension(Feeds), PageVisit.find()
        try:
            record = record_of(item, feeds.binary_feeds if feeds else ())
        except Exception as error:
            if visit:
                visit.end_with(PageError(Reason.ERROR, f"an item cannot be stored: {error!r}"))
            raise
        if visit:
            add_to_visit(visit, record)
        else:
            self._frontier.add_record(record)
