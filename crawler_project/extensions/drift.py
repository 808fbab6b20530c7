"""Warns, as it happens, of a field that has stopped filling."""

import logging
import shlex
from typing import Self

from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from crawler_project import signals
from crawler_project.frontier import Frontier, PageVisit
from crawler_project.infer.drift import DriftDetector, FieldDrift
from crawler_project.infer.page_groups import page_group_of
from crawler_project.job.extractor import ExtractedRecords
from crawler_project.job.run import JobRun
from crawler_project.store.notes import DRIFT
from crawler_project.web.page import Page

logger = logging.getLogger(__name__)


class DriftWarning:
    """Logs a warning when a field that used to fill stops filling on similar pages."""

    _detector: DriftDetector

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._job = JobRun.of(crawler)
        options = self._job.options
        self._fields = [name for name, field in options.extract.items() if field.has_query]
        self._job.extractor.reviews.append(self._review)
        crawler.signals.connect(self._open, signals.job_opened)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        job = JobRun.of(crawler)
        if not job.options.extracts or job.is_temporary:
            raise NotConfigured
        return cls(crawler)

    async def _open(self) -> None:
        frontier = Frontier.of(self._crawler)
        saved = await frontier.store.notes(DRIFT)
        self._detector = DriftDetector(saved, lambda k, new: frontier.set_note(DRIFT.note(k), new))

    async def _review(self, page: Page, extracted: ExtractedRecords) -> ExtractedRecords:
        rows = len(extracted.records)
        fills = {name: extracted.empty.get(name, 0) < rows for name in self._fields if rows}
        if self._job.options.each:
            fills["each"] = rows > 0
        page_group = page_group_of(page, PageVisit.current().result.template)
        for drift in self._detector.see(page.url, page_group, fills):
            self._warn(drift)
        return extracted

    def _warn(self, drift: FieldDrift) -> None:
        logger.warning(
            "Drift: %s has stopped filling. It filled on %s of %s pages, and on none of the last "
            "%s like them. To find a new rule: %s",
            *(drift.field, f"{drift.filled:,}", f"{drift.seen:,}", drift.misses),
            shlex.join(["tiercrawl", "infer", *drift.urls]),
            extra={"facts": {"url": drift.urls[-1], "drift": drift._asdict()}},
        )
