"""Brings the index up to date with the store, indexing only the pages that changed."""

import asyncio
import heapq
import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from crawler_project.search.documents import documents_of, is_record
from crawler_project.search.index import FORMAT, LinkNeighbours, SearchIndex
from crawler_project.search.weights import is_site_wide, weight_of
from crawler_project.store.interface import StoreReader
from crawler_project.store.link_rank import BacklinkGraph, link_graph, page_rank
from crawler_project.store.notes import FINISHED_AT, STARTED_AT

LEADERS = 5000
_BATCH = 200
_UNRANKED_SHARE = 0.1

Announce = Callable[[int], object]
"""Told how many pages are about to be indexed."""


class OutdatedIndexError(Exception):
    """The index is of another format or job, or mostly stale, and must be rebuilt."""


async def update(index: SearchIndex, store: StoreReader, announce: Announce | None = None) -> None:
    """Writes nothing if the index is current. After an interruption it carries on."""
    notes = index.notes()
    started, finished = await store.note(STARTED_AT), await store.note(FINISHED_AT)
    if notes.get("format") != FORMAT or notes.get("started_at", started) != started:
        raise OutdatedIndexError
    # Links can change while no record does, so the end of a run counts as a change.
    state = [await store.records_version(), finished]
    may_lag = not finished and await store.is_running()
    if notes.get("state") == state and (may_lag or not notes.get("unranked")):
        return

    wanted, indexed = await _versions(store), index.versions()
    stale = [page for page, version in indexed.items() if wanted.get(page) != version]
    if len(stale) > len(indexed) / 2:
        raise OutdatedIndexError
    missing = [page for page, version in wanted.items() if indexed.get(page) != version]
    unranked = notes.get("unranked", 0) + len({*stale, *missing})
    index.commit(started_at=started, state=None, unranked=unranked)
    if announce and missing:
        announce(len(missing))
    for pages in _batches(stale):
        index.remove(pages)
        await _save(index)
    for pages in _batches(missing):
        await _add(index, store, {page: wanted[page] for page in pages})
        await _save(index)
    # Ranking reads every link, and a running job has a few new pages at each search.
    if not may_lag or unranked > _UNRANKED_SHARE * len(wanted):
        _rank(index, await link_graph(store))
        unranked = 0
    index.commit(state=state, unranked=unranked)


async def _versions(store: StoreReader) -> dict[int, str]:
    """Positions are never reused, so their number and the last of them identify a page's set."""
    found: dict[int, tuple[int, int]] = {}
    async for group in store.record_pages():
        for position, page in group:
            count, last = found.get(page, (0, 0))
            found[page] = (count + 1, max(last, position))
    return {page: f"{count} to {last}" for page, (count, last) in found.items()}


async def _add(index: SearchIndex, store: StoreReader, versions: Mapping[int, str]) -> None:
    items: dict[int, list[dict[str, Any]]] = {page: [] for page in versions}
    for page, record in await store.records_of(versions):
        items[page].append(json.loads(record))
    custom = [page for page, records in items.items() if not all(map(is_record, records))]
    outcomes = await store.outcomes_of(custom)
    for page, version in versions.items():
        url = outcomes[page].url if page in outcomes else ""
        index.add(page, version, documents_of(items[page], url))


def _rank(index: SearchIndex, graph: BacklinkGraph) -> None:
    targets: list[list[int]] = [[] for _ in graph.pages]
    own_links = [0] * len(graph.pages)
    for target, sources in enumerate(graph.sources):
        is_own = not is_site_wide(len(sources), len(graph.pages))
        for source in sources:
            targets[source].append(target)
            own_links[source] += is_own
    index.set_links(map(LinkNeighbours, graph.pages, graph.sources, targets))
    ranks = page_rank(graph.sources)
    stats = dict(zip(graph.pages, zip(ranks, own_links, strict=True), strict=True))
    weights = {doc: weight_of(*stats.get(page, (1, 0)), n) for doc, page, n in index.lengths()}
    index.set_weights(weights)
    is_large = len(weights) > 2 * LEADERS
    index.set_leaders(set(heapq.nlargest(LEADERS * is_large, weights, key=weights.__getitem__)))


async def _save(index: SearchIndex) -> None:
    index.commit()
    # The SQLite store never suspends, so this is where Ctrl-C and other tasks get their turn.
    await asyncio.sleep(0)


def _batches(pages: Sequence[int]) -> Iterator[Sequence[int]]:
    return (pages[start : start + _BATCH] for start in range(0, len(pages), _BATCH))
