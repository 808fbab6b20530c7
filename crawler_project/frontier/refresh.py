"""Choose the pages that a refresh revisits, and queue them again."""

import json
import time
from collections.abc import AsyncIterator

from crawler_project.frontier.rank import link_rank
from crawler_project.frontier.schedule import Bounds, Outlook, outlook
from crawler_project.frontier.store import JOB, REVISIT_PRIORITY, State, Store, Visited
from crawler_project.job.options import Options
from crawler_project.meta import SITEMAP

_UNLINKED_RANK = 0.15


async def begin_refresh(store: Store, options: Options, *, everything: bool) -> None:
    now, limit = time.time(), options.crawl.max_pages
    sitemaps, due = [], []
    async for page, ahead in _outlooks(store, options):
        age = now - page.checked_at
        if page.state is State.READ:
            sitemaps.append(page.id)
        elif everything or age >= ahead.interval:
            due.append((page.state is State.DONE, ahead.worth(age), page.id))
    due.sort(reverse=True)
    order = [*sitemaps, *(page for _, _, page in due[:limit])]
    # A revisit takes its page's place among the done, so there must be room for all of those.
    ceiling = limit and max(limit, (await store.tally()).states[State.DONE])
    notes = {"finished_at": None, "refresh": {"started_at": now, "ceiling": ceiling}}
    await store.revisit(
        {page: REVISIT_PRIORITY - place for place, page in enumerate(order)},
        {(JOB, key): value for key, value in notes.items()},
    )


async def next_due(store: Store, options: Options) -> float | None:
    """The Unix time at which the first page is due."""
    times = [page.checked_at + ahead.interval async for page, ahead in _outlooks(store, options)]
    return min(times, default=None)


async def _outlooks(store: Store, options: Options) -> AsyncIterator[tuple[Visited, Outlook]]:
    refresh, ranks = options.refresh, await link_rank(store)
    bounds = Bounds(
        refresh.interval, min(refresh.min_interval, refresh.interval), refresh.max_interval
    )
    async for pages in store.visited():
        for page in pages:
            sitemap = json.loads(page.request or "{}").get("meta", {}).get(SITEMAP, {})
            history = json.loads(page.history or "[]")
            rank = ranks.get(page.id, _UNLINKED_RANK)
            yield page, outlook(sitemap, rank, history, page.checked_at, bounds)
