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
    from crawler_project.llm.fallback import ModelFieldFiller

_WAITING_BYTES = 32_000_000
"""Bytes of pages that may wait for an answer before Scrapy stops downloading."""


class ModelFallback:
    """Asks a language model for the fields that the rules left empty."""

    _cache: "ModelCache"
    _filler: "ModelFieldFiller"

    def __init__(self, crawler: Crawler) -> None:
        from crawler_project.llm.client import ModelClient

        self._crawler = crawler
        self._job = JobRun.of(crawler)
        assert self._job.options.llm
        self._options = self._job.options.llm
        self._client = ModelClient(self._options)
        self._job.extractor.reviews.append(self._review)
        crawler.settings.set("SCRAPER_SLOT_MAX_ACTIVE_SIZE", _WAITING_BYTES, "addon")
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
        from crawler_project.llm.fallback import ModelFieldFiller
        from crawler_project.llm.limiter import CallLimiter

        frontier = Frontier.of(self._crawler)

        def save(key: str, value: Any) -> None:
            frontier.set_note(MODEL_CACHE.note(key), value, urgent=True)  # It was paid for.

        self._cache = ModelCache(await frontier.store.notes(MODEL_CACHE), save)
        caller = CallLimiter(self._client, self._cache, self._options.max_calls)
        self._filler = ModelFieldFiller(self._job.options, self._cache, caller)

    async def _review(self, page: Page, extracted: ExtractedRecords) -> ExtractedRecords:
        visit = PageVisit.current()
        try:
            async with self._job.waiting(), self._job.deadline():
                return await self._filler.fill(page, visit.result.template, extracted)
        except TimeoutError:  # The job is stopping, and a resume will do the page whole.
            visit.put_back()
            return ExtractedRecords([], {})

    async def _close(self) -> None:
        await self._client.close()
        filled = self._filler.filled
        summary.logger.info(
            "The model has had %d of %d calls. In this run it gave %d values, and its rules %d.",
            *(self._cache.calls, self._options.max_calls, filled["model"], filled["rule"]),
        )
