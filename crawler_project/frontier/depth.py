"""The depth limit goes by the shortest way to a page, whatever order replies came in."""

from crawler_project.store.interface import JobStore

_CHUNK = 2000


async def requeue_near_pages(store: JobStore, limit: int) -> int:
    """Walk the stored links breadth first, and queue pages that were wrongly found too deep."""
    level = {page async for roots in store.roots() for page, _, _ in roots}
    reached: set[int] = set()
    requeued = 0
    for depth in range(limit + 1):
        deeper: set[int] = set()
        while level:
            reached |= level
            requeued += await store.requeue_within_depth(dict.fromkeys(level, depth))
            free, followed = await _targets(store, list(level), last=depth == limit)
            level = free - reached
            deeper |= followed
        level = deeper - reached
        if not level:
            break
    return requeued


async def _targets(store: JobStore, ids: list[int], last: bool) -> tuple[set[int], set[int]]:
    free: set[int] = set()
    followed: set[int] = set()
    for start in range(0, len(ids), _CHUNK):
        for edges in await store.edges(ids[start : start + _CHUNK]):
            free.update(edges.free)
            followed.update(() if last else edges.followed)
    return free, followed
