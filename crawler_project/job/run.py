"""One run of a job: what its components share, and how it ended."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager, nullcontext
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, cast

from scrapy import Request
from scrapy.crawler import Crawler

from crawler_project import open_files, signals
from crawler_project.errors import TiercrawlError, UsageError
from crawler_project.job.body_budget import BodyBudget
from crawler_project.job.extractor import RecordExtractor
from crawler_project.job.folders import new_job_folder
from crawler_project.job.invocation import JobInvocation
from crawler_project.job.location import JobLocation
from crawler_project.job.options.model import JobOptions
from crawler_project.web.link_rules.scope import UrlFilter
from crawler_project.web.links import LinkReader
from crawler_project.web.urls import UrlCanonicaliser

if TYPE_CHECKING:
    from crawler_project.job.files import FileFolder

T = TypeVar("T")
OUT_OF_TIME = "max_time"
"""The ``stop_reason`` of a run that ``crawl.max_time`` has stopped."""
_ATTRIBUTE = "tiercrawl_job"


def location_for(options: JobOptions, chosen: str | Path | None, spider: str) -> JobLocation:
    """Where the job of these options is kept: in the ``chosen`` folder, if there is one."""
    folder = Path(chosen).expanduser().absolute() if chosen else None
    if options.store and options.job:
        return JobLocation.shared(options.store, options.job, folder)
    if options.store or options.job:
        raise UsageError("a job that workers share needs both store=postgresql://… and job=NAME")
    return JobLocation(folder or new_job_folder(options.name or spider).absolute())


class JobRun:
    """What the components of one crawler share. They find it with ``JobRun.of(crawler)``."""

    def __init__(
        self, crawler: Crawler, options: JobOptions, *, follows_links: bool, probes: bool = False
    ) -> None:
        """A job that ``probes`` judges each page by itself, and never by its template."""
        self.probes = probes
        self.options = options
        open_files.raise_limit()
        self.max_downloads = min(options.politeness.global_concurrent, open_files.max_connections())
        """How many requests may be in flight."""
        self.follows_links = follows_links
        named = crawler.spidercls if hasattr(crawler.spidercls, "name") else crawler.spider
        self.spider_name = named.name if named else ""
        chosen = crawler.settings.get("JOBDIR")
        self.location = location_for(options, chosen, self.spider_name)
        self.folder = self.location.folder
        self.id = self.location.id
        self.shared: dict[object, Any] = {}
        crawl = options.crawl
        self.canonicalise = UrlCanonicaliser(crawl.strip_params, crawl.merge_trailing_slash)
        self.links = LinkReader(self.canonicalise)
        self.extractor = RecordExtractor(options, self.links)
        self.bodies = BodyBudget(options.limits.bodies_in_flight)
        self.language = options.http.language
        """The ``Accept-Language`` of requests that have none. A stored job may bring its own."""
        self.invocation: JobInvocation | None = None
        self.is_refreshing = False
        """Whether this run begins a refresh, or goes on with one."""
        self.adds_markdown = False
        """The user's ``content`` lacks the Markdown that an output needs, so it was added."""
        self.is_temporary = crawler.settings.getbool("TIERCRAWL_PASSING")
        """The job's folder is temporary, as for one page."""
        self.is_external_host: Callable[[str], bool] = lambda host: False
        """Whether a host is not the job's own, and so keeps the default rate at least."""
        self.before_write: Callable[[str], Awaitable[None]] = lambda url: asyncio.sleep(0)
        """Waits until a request for the URL may be written to its connection."""
        self.around_wait: Callable[[], AbstractAsyncContextManager[None]] = nullcontext
        self.stop_reason: str | None = None
        self.error: TiercrawlError | None = None
        self.abandoned = False
        self._recorded = UrlFilter(options.filters.record)
        self._deadlines: set[asyncio.Timeout] = set()
        self._signals = crawler.signals
        setattr(crawler, _ATTRIBUTE, self)

    @staticmethod
    def of(crawler: Crawler) -> "JobRun":
        job: JobRun = getattr(crawler, _ATTRIBUTE)
        return job

    @staticmethod
    def find(crawler: Crawler) -> "JobRun | None":
        """Like ``of``, but ``None`` for a crawler that has no job yet."""
        return getattr(crawler, _ATTRIBUTE, None)

    @property
    def is_addon(self) -> bool:
        """Whether the spider belongs to another project, which has the add-on."""
        return self.invocation is None

    @cached_property
    def files(self) -> "FileFolder":
        """Where the job saves files. A component that does so asks for it when it is built."""
        from crawler_project.job.files import FileFolder

        usual = (Path.cwd() if self.is_temporary else self.folder) / "files"
        folder = FileFolder(self.options.files or usual)
        self._signals.connect(folder.close, signals.job_closing)
        return folder

    def gives_records(self, url: str) -> bool:
        """Whether the page gives records. The others are only followed."""
        return not self._recorded or self._recorded.matches(url)

    def language_of(self, request: Request) -> str:
        """The ``Accept-Language`` for a browser that repeats the request, or "" for its own."""
        sent = (request.headers.get("Accept-Language") or b"").decode(errors="replace")
        return sent or self.language or ""

    def stop(self, reason: str) -> None:
        """End the run early, in a state that resumes."""
        if self.stop_reason is None:
            self.stop_reason = reason
            self._signals.send_catch_log(signals.stop_requested)

    def fail(self, error: TiercrawlError) -> None:
        """Stop for an error. The first is kept, since the rest tend to follow from it."""
        self.error = self.error or error
        self.stop("error")

    async def announce(self, signal: object) -> None:
        """Send a signal whose handlers the job cannot do without."""
        for _, answer in await self._signals.send_catch_log_async(signal, dont_log=TiercrawlError):
            if isinstance(answer, TiercrawlError):
                self.fail(answer)
            elif isinstance(answer, Exception):
                self.fail(TiercrawlError(repr(answer)))

    def waiting(self) -> AbstractAsyncContextManager[None]:
        """Surrounds a wait for something outside the process. A death in it blames no page."""
        return self.around_wait()

    def deadline(self, seconds: float | None = None) -> AbstractAsyncContextManager[None]:
        """Like ``asyncio.timeout``, but it also expires when the job abandons its work."""
        return _TrackedTimeout(asyncio.timeout(0 if self.abandoned else seconds), self._deadlines)

    def abandon(self) -> None:
        """Stop waiting for the pages in flight. They go back to the queue."""
        self.abandoned = True
        for timeout in self._deadlines:
            if not timeout.expired():
                timeout.reschedule(0)


class _TrackedTimeout:
    """A timeout that is in ``running`` while it holds. A generator would cost each page more."""

    def __init__(self, timeout: asyncio.Timeout, running: set[asyncio.Timeout]) -> None:
        self._timeout = timeout
        self._running = running

    async def __aenter__(self) -> None:
        self._running.add(await self._timeout.__aenter__())

    async def __aexit__(self, *raised: Any) -> None:
        self._running.discard(self._timeout)
        await self._timeout.__aexit__(*raised)


def shared(crawler: Crawler, make: Callable[[Crawler], T]) -> T:
    """The run's one ``make(crawler)``. Whichever component Scrapy builds first has it made."""
    made = JobRun.of(crawler).shared
    if make not in made:
        made[make] = make(crawler)
    return cast("T", made[make])
