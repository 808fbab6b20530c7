"""Progress and a partial sitemap, kept fresh in the folder that scrapyd serves as ``/logs``."""

import asyncio
import logging
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Self

from scrapy import signals as scrapy_signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from crawler_project import signals
from crawler_project.errors import TiercrawlError
from crawler_project.extensions.meter import PROGRESS, ProgressMeter, progress_json
from crawler_project.extensions.partial_sitemap import PartialSitemap
from crawler_project.frontier import Frontier
from crawler_project.job.run import JobRun, shared

logger = logging.getLogger(__name__)


class ScrapydReports:
    """Keeps ``progress.json`` and a sitemap up to date where scrapyd's web server finds them."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._job = JobRun.of(crawler)
        self._meter = shared(crawler, ProgressMeter)
        self._log = log = Path(crawler.settings["LOG_FILE"]).absolute()
        # Not among the logs: scrapyd keeps only the newest few entries there, whatever they are.
        self._folder = log.parent.with_name(f"{log.parent.name}.live") / log.stem
        self._sitemap = shared(crawler, PartialSitemap)
        self._has_sitemap = crawler.settings.getbool("TIERCRAWL_PARTIAL_SITEMAP", True)
        self._revision = 0
        self._sitemap_task: asyncio.Task[None] | None = None
        self._is_open = self._has_warned = False
        # A second process with this job's id never opens it, and so leaves the reports alone.
        crawler.signals.connect(self._open, signals.job_opened)
        crawler.signals.connect(self._tick, signals.job_ticked)
        crawler.signals.connect(self._last_sitemap, signals.job_closing)
        crawler.signals.connect(self._close, scrapy_signals.spider_closed)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        # Any other log is not in scrapyd's folder.
        if Path(crawler.settings["LOG_FILE"] or "").stem != getattr(crawler.spider, "_job", None):
            raise NotConfigured
        return cls(crawler)

    def _open(self) -> None:
        self._is_open = True
        for folder in self._folder.parent.glob("*"):
            if not self._log.with_name(folder.name + self._log.suffix).exists():
                shutil.rmtree(folder, ignore_errors=True)

    def _tick(self) -> None:
        with self._warning_once():
            self._write(PROGRESS, progress_json(self._crawler))
        # scrapyd deletes the logs that were least recently written, even a running job's.
        with suppress(OSError):
            os.utime(self._log)
        if self._has_sitemap and (self._sitemap_task is None or self._sitemap_task.done()):
            self._sitemap_task = asyncio.create_task(self._write_sitemap())

    async def _last_sitemap(self) -> None:
        if self._sitemap_task:
            self._sitemap_task.cancel()
            await asyncio.wait([self._sitemap_task])
        if self._has_sitemap and not self._job.stop_reason:
            await self._write_sitemap(force=True)

    def _close(self) -> None:
        if not self._is_open:
            return
        if totals := Frontier.of(self._crawler).totals:
            self._meter.set_totals(totals)
        state = "interrupted" if self._job.stop_reason else "finished"
        with self._warning_once():
            self._write(PROGRESS, progress_json(self._crawler, state))

    async def _write_sitemap(self, *, force: bool = False) -> None:
        with self._warning_once():
            await self._sitemap.update(force=force)
            if self._revision != self._sitemap.revision:
                for name in self._sitemap.names:
                    self._write(name, self._sitemap.read(name))
                self._revision = self._sitemap.revision

    def _write(self, name: str, data: bytes) -> None:
        self._folder.mkdir(parents=True, exist_ok=True)
        # Workers that share a job may share this folder too.
        draft = self._folder / f".{os.getpid()}.part"
        draft.write_bytes(data)
        draft.replace(self._folder / name)

    @contextmanager
    def _warning_once(self) -> Iterator[None]:
        try:
            yield
        except (OSError, TiercrawlError) as error:
            if not self._has_warned:
                self._has_warned = True
                logger.warning("The crawl goes on, but %s is stale: %s", self._folder, error)
