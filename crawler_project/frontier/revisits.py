"""Choose the pages that a refresh revisits, and queue them again."""

import json
import time
from collections.abc import AsyncIterator

from crawler_project.job.options.model import JobOptions
from crawler_project.meta import EARLIER_PAGES, SITEMAP
from crawler_project.refresh.schedule import ChangeForecast, IntervalBounds, forecast
from crawler_project.store.interface import JobStore, StoreReader
from crawler_project.store.link_rank import link_rank
from crawler_project.store.notes import FINISHED_AT, REFRESH, NoteUpdates, RefreshState
from crawler_project.store.values import REVISIT_PRIORITY, PageState, VisitedPage

_UNLINKED_RANK = 0.15


async def begin_refresh(store: JobStore, options: JobOptions, *, everything: bool) -> None:
    now, limit = time.time(), options.crawl.max_pages
    sitemaps, due = [], []
    async for page, ahead in _forecasts(store, options):
        age = now - page.checked_at
        if page.state is PageState.READ or (page.state is PageState.FAILED and _is_sitemap(page)):
            sitemaps.append(page.id)
        elif everything or age >= ahead.interval:
            due.append((page.state is PageState.DONE, ahead.revisit_value(age), page.id))
    due.sort(reverse=True)
    order = [*sitemaps, *(page for _, _, page in due[:limit])]
    # A revisit takes its page's place among the done, so there must be room for all of those.
    ceiling = limit and max(limit, (await store.totals()).states[PageState.DONE])
    notes: NoteUpdates = {FINISHED_AT: None, REFRESH: RefreshState(started_at=now, ceiling=ceiling)}
    await store.revisit(
        {page: REVISIT_PRIORITY - place for place, page in enumerate(order)},
        notes,
    )


async def tidy_refresh(store: JobStore) -> int:
    """For when the queue has run dry. Returns how many pages it has queued."""
    if not await store.note(REFRESH):
        return 0
    return await store.tidy_refresh(await _unlinked(store))


async def _unlinked(store: JobStore) -> set[int]:
    """Broken links that were mended, and next pages that their listing no longer leads to.

    An old cursor may go on answering, and would repeat records. Any other page stays for as long
    as it answers.
    """
    doubtful: set[int] = set()
    async for pages in store.visited():
        wanted = [
            p.id for p in pages if p.state is PageState.FAILED or EARLIER_PAGES in (p.request or "")
        ]
        outcomes = await store.outcomes_of(wanted)
        sources = {one.referrer_id for one in outcomes.values() if one.referrer_id is not None}
        referrers = await store.outcomes_of(sources)
        # Seeds have no referrer, and a sitemap's entries are not kept as links.
        linking = {page for page, one in referrers.items() if one.state is not PageState.READ}
        doubtful.update(one.id for one in outcomes.values() if one.referrer_id in linking)
    reached: list[int] = []
    onward: dict[int, set[int]] = {}
    has_links = False
    if doubtful:
        async for group in store.links():
            has_links = True
            for page, targets in group:
                if page in doubtful:
                    onward[page] = doubtful.intersection(targets)
                else:
                    reached += doubtful.intersection(targets)
    while reached:
        doubtful.discard(page := reached.pop())
        reached += onward.pop(page, ())
    return doubtful if has_links else set()


def _is_sitemap(page: VisitedPage) -> bool:
    return bool(json.loads(page.request or "{}").get("callback") == "parse_sitemap")


async def next_due(store: StoreReader, options: JobOptions) -> float | None:
    """The Unix time at which the first page is due."""
    times = [page.checked_at + ahead.interval async for page, ahead in _forecasts(store, options)]
    return min(times, default=None)


async def _forecasts(
    store: StoreReader, options: JobOptions
) -> AsyncIterator[tuple[VisitedPage, ChangeForecast]]:
    refresh, ranks = options.refresh, await link_rank(store)
    bounds = IntervalBounds(
        refresh.interval, min(refresh.min_interval, refresh.interval), refresh.max_interval
    )
    async for pages in store.visited():
        for page in pages:
            sitemap = json.loads(page.request or "{}").get("meta", {}).get(SITEMAP, {})
            history = json.loads(page.history or "[]")
            rank = ranks.get(page.id, _UNLINKED_RANK)
            yield page, forecast(sitemap, rank, history, page.checked_at, bounds)
