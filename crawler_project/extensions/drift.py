"""Warns, as it happens, of a field that has stopped filling."""

import logging
import shlex
from functools import partial
from typing import Self

from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from crawler_project import signals
from crawler_project.frontier.frontier import Frontier
from crawler_project.frontier.visit import Visit
from crawler_project.infer.drift import Drift, DriftWatch
from crawler_project.infer.kin import kin_of
from crawler_project.job.extractor import Harvest
from crawler_project.job.job import Job
from crawler_project.web.page import Page

logger = logging.getLogger(__name__)

_NOTES = "drift"


class DriftWarning:
    _watch: DriftWatch

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._job = Job.of(crawler)
        options = self._job.options
        self._fields = [name for name, field in options.extract.items() if field.has_query]
        self._job.extractor.reviews.append(self._review)
        crawler.signals.connect(self._open, signals.job_opened)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        job = Job.of(crawler)
        if not job.options.extracts or job.passing:
            raise NotConfigured
        return cls(crawler)

    async def _open(self) -> None:
        frontier = Frontier.of(self._crawler)
        saved = await frontier.store.notes(_NOTES)
        self._watch = DriftWatch(saved, partial(frontier.ledger.note, _NOTES))

    async def _review(self, page: Page, harvest: Harvest) -> Harvest:
        rows = len(harvest.records)
        fills = {name: harvest.empty.get(name, 0) < rows for name in self._fields if rows}
        if self._job.options.each:
            fills["each"] = rows > 0
        kin = kin_of(page, Visit.current().result.template)
        for drift in self._watch.see(page.url, kin, fills):
            self._warn(drift)
        return harvest

    def _warn(self, drift: Drift) -> None:
        logger.warning(
            "Drift: %s has stopped filling. It filled on %s of %s pages, and on none of the last "
            "%s like them. To find a new rule: %s",
            *(drift.field, f"{drift.filled:,}", f"{drift.seen:,}", drift.misses),
            shlex.join(["tiercrawl", "infer", *drift.urls]),
            extra={"facts": {"url": drift.urls[-1], "drift": drift._asdict()}},
        )
