"""Run one job in this process, and turn how it ended into an exit status."""

import asyncio
import contextlib
import os
import resource
import signal
from collections.abc import Mapping
from types import FrameType
from typing import Any

from scrapy.crawler import AsyncCrawlerProcess, Crawler

from crawler_project.errors import TiercrawlError
from crawler_project.extensions.summary import say, say_summary
from crawler_project.frontier.frontier import Frontier
from crawler_project.job.job import Job

_OPEN_FILES = 10240


def run_job(process: AsyncCrawlerProcess, crawler: Crawler, arguments: Mapping[str, Any]) -> int:
    _allow_more_files()
    interruption = _Interruption(crawler)
    crawl = process.crawl(crawler, **arguments)
    process.start(install_signal_handlers=False)
    job = Job.find(crawler)
    error = crawl.exception() or (job and job.error)
    if error and not isinstance(error, TiercrawlError):
        raise error
    tally = Frontier.of(crawler).tally if job else None
    if job and tally and not (error and not tally.states):
        say_summary(job, tally, Frontier.of(crawler).first_failures)
    if isinstance(error, TiercrawlError):
        say(f"error: {error}")
        return error.exit_status
    if interruption.number and job and job.stop_reason:
        return 128 + interruption.number
    return 1 if job and not (tally and tally.fetched) else 0


class _Interruption:
    """The first signal stops the job cleanly. A second ends the process, which is safe too."""

    def __init__(self, crawler: Crawler) -> None:
        self.number = 0
        self._crawler = crawler
        self._loop = asyncio.get_event_loop()
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, self._handle)

    def _handle(self, number: int, frame: FrameType | None) -> None:
        if self.number:
            os._exit(128 + number)
        self.number = number
        self._loop.call_soon_threadsafe(self._stop)

    def _stop(self) -> None:
        if job := Job.find(self._crawler):
            job.stop("shutdown")
        else:
            self._loop.create_task(self._crawler.stop_async())


def _allow_more_files() -> None:
    """macOS starts a process with 256, which is too few for 200 requests in flight."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 <= soft < _OPEN_FILES:
        with contextlib.suppress(ValueError, OSError):
            wanted = _OPEN_FILES if hard < 0 else min(_OPEN_FILES, hard)
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
