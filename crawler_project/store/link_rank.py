"""PageRank over the links between a job's pages."""

from collections.abc import Mapping, Sequence
from operator import mul, sub
from typing import NamedTuple

from crawler_project.store.interface import StoreReader
from crawler_project.store.values import PageState

_DAMPING = 0.85
_MEAN_ERROR = 1e-4
_MOST_ROUNDS = 100


class BacklinkGraph(NamedTuple):
    """The pages that were read, each known by its index in ``pages``."""

    pages: Sequence[int]
    sources: Sequence[Sequence[int]]
    """For each page, the other pages that link to it, once each."""


async def link_rank(store: StoreReader) -> dict[int, float]:
    """PageRank by page id, for the pages that were read. The mean is 1."""
    graph = await link_graph(store)
    return dict(zip(graph.pages, page_rank(graph.sources), strict=True))


async def link_graph(store: StoreReader) -> BacklinkGraph:
    """A link to a duplicate or a redirect counts for its original. Unread pages are left out."""
    originals = {one.id: one.original_id async for one in store.outcomes(PageState.DUPLICATE)}
    read = [outcome.id async for outcome in store.outcomes(PageState.DONE)]
    # A page that waits to be fetched again is not done, and still has its links.
    async for group in store.links():
        read += [page for page, _ in group if page not in originals]
    pages = list(dict.fromkeys(read))
    indexes = {page: index for index, page in enumerate(pages)}
    finals = {page: _final_original(page, originals) for page in originals}
    aliases = {page: indexes[final] for page, final in finals.items() if final in indexes}
    index_of = (indexes | aliases).get
    sources: list[list[int]] = [[] for _ in pages]
    async for group in store.links():
        for page, targets in group:
            if (source := indexes.get(page)) is not None:
                for target in set(map(index_of, targets)):
                    if target is not None and target != source:
                        sources[target].append(source)
    return BacklinkGraph(pages, sources)


def page_rank(sources: Sequence[Sequence[int]]) -> list[float]:
    """By power iteration. The lists share their integers, so a link costs one pointer."""
    size = len(sources)
    degrees = [0] * size
    for linking in sources:
        for source in linking:
            degrees[source] += 1
    parts = [_DAMPING / degree if degree else 0.0 for degree in degrees]
    ranks = [1.0] * size
    for _ in range(_MOST_ROUNDS if size else 0):
        share_of = list(map(mul, ranks, parts)).__getitem__
        received = [sum(map(share_of, linking)) for linking in sources]
        # What no link carried, a dead end's whole rank included, goes to all pages alike.
        rest = 1 - sum(received) / size
        before, ranks = ranks, [rank + rest for rank in received]
        if sum(map(abs, map(sub, ranks, before))) < _MEAN_ERROR * size:
            break
    return ranks


def _final_original(page: int, originals: Mapping[int, int | None]) -> int:
    """A redirect's target may itself repeat a third page."""
    passed = set()
    while (original := originals.get(page)) is not None and page not in passed:
        passed.add(page)
        page = original
    return page
