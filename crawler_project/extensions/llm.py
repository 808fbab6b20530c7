"""Gives the model fallback a running job's store, and its pages."""

from typing import TYPE_CHECKING, Any, Self

from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from crawler_project import signals
from crawler_project.extensions import summary
from crawler_project.frontier import Frontier, PageVisit
from crawler_project.job.extractor import ExtractedRecords
from crawler_project.job.run import JobRun
from crawler_project.store.notes import MODEL_CACHE
from crawler_project.web.page import Page

if TYPE_CHECKING:
    from crawler_project.llm.cache import ModelCache
    from crawler_project.llm.fallback import FieldFiller

_ROOM_TO_WAIT = 32_000_000
"""Bytes of pages that may wait for an answer before Scrapy stops downloading."""


class ModelFallback:
    _memory: "ModelCache"
    _fallback: "FieldFiller"

    def __init__(self, crawler: Crawler) -> None:
        from crawler_project.llm.client import ModelClient

        self._crawler = crawler
        self._job = JobRun.of(crawler)
        assert self._job.options.llm
        self._options = self._job.options.llm
        self._client = ModelClient(self._options)
        self._job.extractor.reviews.append(self._review)
        crawler.settings.set("SCRAPER_SLOT_MAX_ACTIVE_SIZE", _ROOM_TO_WAIT, "addon")
        crawler.signals.connect(self._open, signals.job_opened)
        crawler.signals.connect(self._close, signals.job_closing)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        job = JobRun.of(crawler)
        if not job.options.llm or job.probes:
            raise NotConfigured
        return cls(crawler)

    async def _open(self) -> None:
        from crawler_project.llm.cache import ModelCache
        from crawler_project.llm.fallback import FieldFiller
        from crawler_project.llm.limiter import CallLimiter

        frontier = Frontier.of(self._crawler)

        def save(key: str, value: Any) -> None:
            frontier.set_note(MODEL_CACHE.note(key), value, urgent=True)  # It was paid for.

        self._memory = ModelCache(await frontier.store.notes(MODEL_CACHE), save)
        caller = CallLimiter(self._client, self._memory, self._options.max_calls)
        self._fallback = FieldFiller(self._job.options, self._memory, caller)

    async def _review(self, page: Page, harvest: ExtractedRecords) -> ExtractedRecords:
        visit = PageVisit.current()
        try:
            async with self._job.deadline():
                return await self._fallback.fill(page, visit.result.template, harvest)
        except TimeoutError:  # The job is stopping, and a resume will do the page whole.
            visit.put_back()
            return ExtractedRecords([], {})

    async def _close(self) -> None:
        await self._client.close()
        filled = self._fallback.filled
        summary.logger.info(
            "The model has had %d of %d calls. In this run it gave %d values, and its rules %d.",
            *(self._memory.calls, self._options.max_calls, filled["model"], filled["rule"]),
        )
