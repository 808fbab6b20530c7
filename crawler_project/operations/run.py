"""Run one job in this process, and turn how it ended into an exit status."""

import asyncio
import contextlib
import os
import signal
import sys
import tempfile
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from types import FrameType
from typing import Any

from scrapy.crawler import AsyncCrawlerProcess, Crawler
from scrapy.settings import Settings

from crawler_project import signals
from crawler_project.errors import UsageError
from crawler_project.frontier import Frontier
from crawler_project.job.folders import STDIN_COPY
from crawler_project.job.invocation import JobInvocation
from crawler_project.job.location import JobLocation
from crawler_project.job.options.keys import anchored, long_key
from crawler_project.job.options.model import JobOptions
from crawler_project.job.readers.arguments import SAVED_JOB_FILE
from crawler_project.job.run import JobRun
from crawler_project.operations import garbage_collection, logs
from crawler_project.operations.snapshots import read_here
from crawler_project.store.notes import INVOCATION, REFRESH
from crawler_project.store.values import JobTotals

Values = Mapping[str, Any]
Prepare = Callable[[Crawler], None] | None
"""Is given the crawler before it starts."""


def spider_for(options: JobOptions) -> str:
    """The spider to run when the user names none."""
    crawls = options.seeds or options.crawl.depth or options.crawl.follow or options.check
    return "site" if crawls else "batch"


@contextlib.contextmanager
def temporary_job() -> Iterator[dict[str, Any]]:
    """Gives the settings of a job that is never listed, and is deleted when the block ends."""
    with tempfile.TemporaryDirectory(prefix="tiercrawl-") as folder:
        yield {"JOBDIR": folder, "TIERCRAWL_PASSING": True}


def launch(spider: str, arguments: Values, given: Values, prepare: Prepare = None) -> int:
    """Run a spider with tiercrawl's own settings, whatever project the folder is in."""
    settings = Settings()
    settings.setmodule("crawler_project.settings", "project")
    settings.setdict({**given, "LOG_INSTALL_ROOT_HANDLER": False}, "cmdline")
    # Users' own checks and cleaning steps are named by dotted path.
    sys.path.append(str(Path.cwd()))
    process = AsyncCrawlerProcess(settings)
    crawler = process.create_crawler(spider)
    if prepare:
        prepare(crawler)
    return run_job(process, crawler, arguments)


def relaunch(
    location: JobLocation,
    arguments: Values,
    settings: Values,
    prepare: Prepare = None,
    earlier: Values | None = None,
) -> int:
    """Run a job again as it was last started, with these changes.

    The ``earlier`` arguments and settings supply the secrets that the job has not stored.
    """
    saved = _invocation(location)
    secrets = saved.secrets_among(earlier or {})
    changes = {
        name: anchored(long_key(name), value, Path.cwd()) for name, value in arguments.items()
    }
    with contextlib.suppress(OSError):
        os.chdir(saved.folder)
    if location.store or (location.folder / STDIN_COPY).exists():
        sys.stdin = Path(os.devnull).open()  # noqa: SIM115
    # A later argument beats an earlier one, also where the two spell one key differently.
    arguments = {k: secrets.get(k, v) for k, v in saved.arguments.items() if k not in changes}
    arguments |= changes
    arguments.setdefault("if_finished", "keep")
    arguments[SAVED_JOB_FILE] = saved.job_file
    if location.store:
        arguments |= {"store": location.store, "job": location.name}
    kept = {name: secrets.get(name, value) for name, value in saved.settings.items()}
    settings = {**kept, **settings, "JOBDIR": str(location.folder)}
    return launch(saved.spider, arguments, settings, prepare)


def _invocation(location: JobLocation) -> JobInvocation:
    if not (saved := read_here(location, lambda store: store.note(INVOCATION))):
        how = "" if location.store else ", with the same JOBDIR"
        raise UsageError(
            f"{location.title} belongs to a spider of another project; "
            f"run its `scrapy crawl` command again{how}"
        )
    return JobInvocation(*saved)


def run_job(process: AsyncCrawlerProcess, crawler: Crawler, arguments: Values) -> int:
    """Returns the exit status. Bad usage is raised, and any other error has been logged."""
    crawler.signals.connect(garbage_collection.freeze_loaded_objects, signals.job_opened)
    crawler.signals.connect(garbage_collection.collect_periodically, signals.job_ticked)
    logs.install(crawler.settings, lambda: job.id if (job := JobRun.find(crawler)) else None)
    interruption = _SignalHandler(crawler)
    crawl = process.crawl(crawler, **arguments)
    process.start(install_signal_handlers=False)
    if error := crawl.exception():
        raise error
    job = JobRun.find(crawler)
    if job is None:
        return 0
    if isinstance(job.error, UsageError):
        raise job.error
    if job.error:
        return job.error.exit_status
    if interruption.number and job.stop_reason:
        return 128 + interruption.number
    return _exit_status(job, Frontier.of(crawler).totals)


def _exit_status(job: JobRun, totals: JobTotals | None) -> int:
    if totals is None or not (totals.fetched or job.stop_reason):
        return 1
    return 3 if failed_on(job, totals) else 0


def failed_on(job: JobRun, totals: JobTotals | None) -> list[str]:
    """Those of the values of ``fail_on`` that a run has met."""
    wanted: list[str] = [*(job.options.fail_on or ())]
    if job.is_refreshing and (state := read_here(job.location, lambda store: store.note(REFRESH))):
        wanted += state.get("fail_on", ())
    met = ["broken"] if "broken" in wanted and totals and totals.broken else []
    if "changed" in wanted and job.is_refreshing:
        counts = read_here(job.location, lambda store: store.count_history(latest_only=True))
        met += ["changed"] if counts else []
    return met


class _SignalHandler:
    """The first signal stops the job cleanly. A second ends the process, which is safe too."""

    def __init__(self, crawler: Crawler) -> None:
        self.number = 0
        self._crawler = crawler
        self._loop = asyncio.get_event_loop()
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, self._handle)

    def _handle(self, number: int, frame: FrameType | None) -> None:
        if self.number:
            if os.isatty(2):
                os.write(2, b"\x1b[?25h\n")  # The progress display hides the cursor.
            os._exit(128 + number)
        self.number = number
        self._loop.call_soon_threadsafe(self._stop)

    def _stop(self) -> None:
        if job := JobRun.find(self._crawler):
            job.stop("shutdown")
        else:
            self._loop.create_task(self._crawler.stop_async())
