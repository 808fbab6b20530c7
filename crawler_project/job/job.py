"""One run of a job: what its components share, and how it ended."""

from pathlib import Path
from weakref import WeakKeyDictionary

from scrapy.crawler import Crawler

from crawler_project import signals
from crawler_project.errors import TiercrawlError
from crawler_project.job.folders import new_job_folder
from crawler_project.job.options import Options
from crawler_project.network.guard import AddressGuard
from crawler_project.web.links import LinkReader
from crawler_project.web.urls import Canonicaliser

_JOBS: WeakKeyDictionary[Crawler, "Job"] = WeakKeyDictionary()


class Job:
    def __init__(self, crawler: Crawler, options: Options) -> None:
        self.options = options
        self.spider_name = crawler.spidercls.name
        chosen = crawler.settings.get("JOBDIR")
        folder = Path(chosen) if chosen else new_job_folder(options.name or self.spider_name)
        self.folder = folder.expanduser().absolute()
        self.id = self.folder.name
        self.guard = AddressGuard(allow_private=options.http.allow_private)
        self.canonicalise = Canonicaliser(
            options.crawl.strip_params, options.crawl.merge_trailing_slash
        )
        self.links = LinkReader(self.canonicalise)
        self.stop_reason: str | None = None
        self.error: TiercrawlError | None = None
        self._signals = crawler.signals
        _JOBS[crawler] = self

    @staticmethod
    def of(crawler: Crawler) -> "Job":
        return _JOBS[crawler]

    @staticmethod
    def find(crawler: Crawler) -> "Job | None":
        return _JOBS.get(crawler)

    def stop(self, reason: str) -> None:
        """End the run early, in a state that resumes."""
        if self.stop_reason is None:
            self.stop_reason = reason
            self._signals.send_catch_log(signals.stop_requested)

    def fail(self, error: TiercrawlError) -> None:
        """Stop for an error. The first is kept, since the rest tend to follow from it."""
        self.error = self.error or error
        self.stop("error")
