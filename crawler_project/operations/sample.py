"""Fetch a few pages through the tiers, in a job that leaves nothing behind."""

import asyncio
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from crawler_project.errors import TiercrawlError
from crawler_project.items import restore
from crawler_project.job.location import JobLocation
from crawler_project.operations.run import launch
from crawler_project.store.backends import snapshot
from crawler_project.web.page import Page


def fetch_samples(
    urls: Sequence[str], arguments: Mapping[str, Any], settings: Mapping[str, Any]
) -> tuple[int, dict[str, Page]]:
    """The job's exit status, and the pages by the URLs that were asked for, in that order."""
    with tempfile.TemporaryDirectory(prefix="tiercrawl-") as folder:
        # With no fields, an audit compares all of a page's text.
        own = {"url": list(urls), "keep_pages": True}
        passing = {"JOBDIR": folder, "TIERCRAWL_PASSING": True}
        if status := launch("batch", {**arguments, **own}, {**settings, **passing}):
            return status, {}
        return 0, asyncio.run(_pages(Path(folder)))


async def _pages(folder: Path) -> dict[str, Page]:
    async with snapshot(JobLocation(folder)) as store:
        kept = {page_id: page async for group in store.kept_pages() for page_id, page in group}
        outcomes = [outcome async for outcome in store.outcomes() if outcome.referrer_id is None]
    pages: dict[int, tuple[str, Page]] = {}
    for outcome in outcomes:
        holder = outcome.id if outcome.id in kept else outcome.original_id
        if holder is None or holder not in kept:
            why = ": ".join(filter(None, (outcome.reason, outcome.detail)))
            raise TiercrawlError(f"the sample {outcome.url} could not be fetched: {why}")
        if holder not in pages:
            pages[holder] = outcome.url, restore(kept[holder])[0]
    return dict(pages.values())
