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
    """Queue the sitemaps, and then the pages that are due, with the most valuable first."""
    now, limit = time.time(), options.crawl.max_pages
    sitemaps, parts, due = [], [], []
    async for page, expected in _forecasts(store, options):
        age = now - page.checked_at
        if page.state is PageState.READ or (page.state is PageState.FAILED and _is_sitemap(page)):
            sitemaps.append(page.id)
        elif not everything and age < expected.interval:
            continue
        elif page.part is not None:
            parts.append(page.id)
        else:
            due.append((page.state is PageState.DONE, expected.revisit_value(age), page.id))
    due.sort(reverse=True)
    order = [*sitemaps, *(page for _, _, page in due[:limit]), *parts]
    # A revisit takes its page's place among the done, so there must be room for all of those.
    ceiling = limit and max(limit, (await store.totals()).states[PageState.DONE])
    state = RefreshState(started_at=now, ceiling=ceiling, fail_on=[*(options.fail_on or ())])
    notes: NoteUpdates = {FINISHED_AT: None, REFRESH: state}
    priorities = {page: REVISIT_PRIORITY - n for n, page in enumerate(order)}
    await store.revisit(priorities, notes, forget_before=now - options.refresh.history)


async def finish_refresh(store: JobStore) -> int:
    """Once the queue is empty, remove unlinked pages. Returns how many pages it has queued."""
    if not await store.note(REFRESH):
        return 0
    return await store.finish_refresh(await _unlinked(store))


async def _unlinked(store: JobStore) -> set[int]:
    """Broken links that were mended, and next pages that their listing no longer leads to.

    An old cursor may go on answering, and would repeat records. Any other page stays for as long
    as it answers.
    """
    candidates: set[int] = set()
    async for pages in store.visited():
        wanted = [
            p.id
            for p in pages
            if p.part is None
            and (p.state is PageState.FAILED or EARLIER_PAGES in (p.request or ""))
        ]
        outcomes = await store.outcomes_of(wanted)
        sources = {one.referrer_id for one in outcomes.values() if one.referrer_id is not None}
        referrers = await store.outcomes_of(sources)
        # Seeds have no referrer, and a sitemap's entries are not kept as links.
        linking = {page for page, one in referrers.items() if one.state is not PageState.READ}
        candidates.update(one.id for one in outcomes.values() if one.referrer_id in linking)
    reached: list[int] = []
    targets_of: dict[int, set[int]] = {}
    has_links = False
    if candidates:
        async for group in store.links():
            has_links = True
            for page, targets in group:
                if page in candidates:
                    targets_of[page] = candidates.intersection(targets)
                else:
                    reached += candidates.intersection(targets)
    while reached:
        candidates.discard(page := reached.pop())
        reached += targets_of.pop(page, ())
    return candidates if has_links else set()


def _is_sitemap(page: VisitedPage) -> bool:
    return bool(json.loads(page.request or "{}").get("callback") == "parse_sitemap")


async def next_due(store: StoreReader, options: JobOptions) -> float | None:
    """The Unix time at which the first page is due."""
    times = [page.checked_at + one.interval async for page, one in _forecasts(store, options)]
    return min(times, default=None)


async def _forecasts(
    store: StoreReader, options: JobOptions
) -> AsyncIterator[tuple[VisitedPage, ChangeForecast]]:
    refresh, ranks = options.refresh, await link_rank(store)
    shortest = min(refresh.min_interval, refresh.interval)
    bounds = IntervalBounds(refresh.interval, shortest, refresh.max_interval)
    async for pages in store.visited():
        for page in pages:
            sitemap = json.loads(page.request or "{}").get("meta", {}).get(SITEMAP, {})
            history = json.loads(page.history or "[]")
            rank = ranks.get(page.id, _UNLINKED_RANK)
            yield page, forecast(sitemap, rank, history, page.checked_at, bounds)
