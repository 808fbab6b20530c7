"""Fetch a few pages through the tiers, in a job that leaves nothing behind."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from crawler_project.errors import TiercrawlError
from crawler_project.job.location import JobLocation
from crawler_project.operations.run import launch, temporary_job
from crawler_project.operations.snapshots import read_here
from crawler_project.store.interface import StoreReader
from crawler_project.store.kept_pages import restore
from crawler_project.web.page import Page


def fetch_samples(
    urls: Sequence[str], arguments: Mapping[str, Any], settings: Mapping[str, Any]
) -> tuple[int, dict[str, Page]]:
    """The job's exit status, and the pages by the URLs that were asked for, in that order."""
    # With no fields, an audit compares all of a page's text.
    arguments = {**arguments, "url": list(urls), "keep_pages": True}
    with temporary_job() as temporary:
        if status := launch("batch", arguments, {**settings, **temporary}):
            return status, {}
        return 0, read_here(JobLocation(Path(temporary["JOBDIR"])), _pages)


async def _pages(store: StoreReader) -> dict[str, Page]:
    kept = {page_id: page async for group in store.kept_pages() for page_id, page in group}
    outcomes = [outcome async for outcome in store.outcomes() if outcome.referrer_id is None]
    pages: dict[int, tuple[str, Page]] = {}
    for outcome in outcomes:
        kept_id = outcome.id if outcome.id in kept else outcome.original_id
        if kept_id is None or kept_id not in kept:
            why = ": ".join(filter(None, (outcome.reason, outcome.detail)))
            raise TiercrawlError(f"the sample {outcome.url} could not be fetched: {why}")
        if kept_id not in pages:
            pages[kept_id] = outcome.url, restore(kept[kept_id])[0]
    return dict(pages.values())
