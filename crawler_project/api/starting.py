"""The API's functions: ``scrape``, ``crawl`` and ``open_job``."""

import os
import tempfile
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal, get_args

from scrapy.settings import Settings

from crawler_project.api.job import Job, parse_proxies
from crawler_project.api.keywords import plain
from crawler_project.api.messages import RunParameters
from crawler_project.api.results import NothingFetchedError, ScrapeError
from crawler_project.errors import TiercrawlError, UsageError
from crawler_project.items import Record
from crawler_project.job.location import location_of
from crawler_project.job.options.keys import expanded
from crawler_project.job.options.model import JobOptions
from crawler_project.job.readers.merge import read_options
from crawler_project.job.run import location_for
from crawler_project.operations.run import spider_for
from crawler_project.operations.snapshots import read
from crawler_project.reasons import Reason

Seed = str | Mapping[str, Any]
SpiderName = Literal["site", "batch", "sitemap", "probe"]


def scrape(
    url: Seed,
    *,
    proxies: str | Iterable[str] = (),
    settings: Mapping[str, Any] | None = None,
    **options: Any,
) -> Record:
    """One page's record. Raises ``ScrapeError`` if it gives none. No job is left behind."""
    return scrape_within(None, url, options, proxies, settings)


def scrape_within(
    timeout: float | None,
    url: Seed,
    options: Mapping[str, Any],
    proxies: str | Iterable[str] = (),
    settings: Mapping[str, Any] | None = None,
) -> Record:
    """``scrape``, which raises ``TimeoutError`` after so many seconds."""
    arguments: dict[str, Any] = {"keep_pages": False} | plain(options) | {"url": [url]}
    given = plain(settings or {}) | {"TIERCRAWL_PASSING": True}
    checked = _checked(arguments, given)
    if checked.each or checked.paginate or checked.urls:
        raise UsageError(
            'scrape gives one record; for each, paginate or urls use crawl(…, spider="batch")'
        )
    with (
        tempfile.TemporaryDirectory(prefix="tiercrawl-") as folder,
        crawl(spider="batch", job_dir=folder, proxies=proxies, settings=given, **arguments) as job,
    ):
        with suppress(NothingFetchedError):
            job.wait(timeout)
        for record in list(job.records()):
            return record
        for failure in list(job.failures(everything=True)):
            reason = Reason(failure["reason"])
            raise ScrapeError(failure["url"], reason, failure["detail"], failure.get("status_code"))
        if job.status()["state"] != "finished":
            raise TiercrawlError("the crawler was stopped before it had the page")
    raise ScrapeError(checked.seed_urls[0], Reason.FILTERED, "the options leave the page no record")


def crawl(
    url: Seed | Iterable[Seed] | None = None,
    *,
    spider: SpiderName | None = None,
    job_dir: str | os.PathLike[str] | None = None,
    paused: bool = False,
    proxies: str | Iterable[str] = (),
    settings: Mapping[str, Any] | None = None,
    **options: Any,
) -> Job:
    """Start a job, or resume the one in ``job_dir``. Returns once it is running.

    ``options`` are the short arguments and the job file's keys. ``settings`` are Scrapy's.
    """
    if spider not in (None, *get_args(SpiderName)):
        raise UsageError(f"argument spider: should be one of {', '.join(get_args(SpiderName))}")
    arguments = plain(options if url is None else {"url": url} | options)
    given = plain(settings or {})
    checked = _checked(arguments, given)
    name = spider or spider_for(checked)
    chosen = job_dir or given.get("JOBDIR")
    location = location_for(checked, expanded(Path(chosen)) if chosen else None, name)
    request = RunParameters(location, arguments, given, parse_proxies(proxies), paused, name)
    return Job(location, request)


def open_job(job: str | os.PathLike[str], *, store: str | None = None) -> Job:
    """By its id or its folder. It may have finished, been interrupted, or be running elsewhere.

    With a ``store``, ``job`` is the name of a job that workers share there.
    """
    location = location_of(job, store)
    if store:
        read(location, lambda found: found.is_running())  # It raises if there is no such job.
    return Job(location)


def _checked(arguments: Mapping[str, Any], settings: Mapping[str, Any]) -> JobOptions:
    options = read_options(arguments, Settings(dict(settings), "cmdline"))
    if not options.seeds and not options.urls:
        raise UsageError("nothing to crawl: give a URL, urls=FILE or a config with seeds")
    return options
