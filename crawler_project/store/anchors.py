"""Finds the links of a job whose fragments name nothing on the pages that they lead to."""

from collections.abc import AsyncIterator
from typing import NamedTuple

from crawler_project.reasons import Reason
from crawler_project.store.interface import StoreReader
from crawler_project.store.link_reader import link_reader_of
from crawler_project.store.values import PageState, QueueEntry
from crawler_project.web.anchors import is_broken_anchor
from crawler_project.web.urls import page_id

_CACHED_PAGES = 5000
_MAX_DUPLICATE_CHAIN = 8


class BrokenAnchor(NamedTuple):
    """A link to a place that its page does not have."""

    source_id: int
    source: str
    target_id: int
    url: str
    """With the fragment."""
    text: str

    @property
    def id(self) -> int:
        """That of its failure, which all links to the same place share."""
        return page_id(f"anchor {self.target_id} {self.url.partition('#')[2]}")


async def broken_anchors(store: StoreReader) -> AsyncIterator[BrokenAnchor]:
    """Each once for every page that links to it. Targets that were not read have none."""
    reader = await link_reader_of(store)
    known: dict[int, frozenset[str] | None] = {}
    async for group in store.facts():
        for source, facts in group:
            links = [link for link in facts.links(reader, containing="#") if link.fragment]
            if not links:
                continue
            if len(known) > _CACHED_PAGES:
                known.clear()
            itself, seen = reader.link(facts.url).id, set()
            own = None if facts.anchors is None else frozenset(facts.anchors)
            for target, fragment, text in links:
                if target.id != itself and target.id not in known:
                    known[target.id] = await _anchors_at(store, target.id)
                anchors = own if target.id == itself else known[target.id]
                if is_broken_anchor(fragment, anchors) and (target.id, fragment) not in seen:
                    seen.add((target.id, fragment))
                    url = f"{target.url}#{fragment}"
                    yield BrokenAnchor(source, facts.url, target.id, url, text)


async def anchor_failures(store: StoreReader) -> list[QueueEntry]:
    """One failure for each missing place. It has no host, so it is never requested."""
    found: dict[int, QueueEntry] = {}
    async for one in broken_anchors(store):
        entry = QueueEntry(one.id, one.url, "", referrer=one.source_id, state=PageState.FAILED)
        detail = "the page has no element with that id or name"
        found.setdefault(entry.id, entry._replace(reason=Reason.ANCHOR, detail=detail))
    return list(found.values())


async def _anchors_at(store: StoreReader, page: int) -> frozenset[str] | None:
    """Those of the page where a link to this one ends, if they are known."""
    for step in range(_MAX_DUPLICATE_CHAIN):
        if facts := (await store.facts_of([page])).get(page):
            if not step and any("#" in hop.target for hop in facts.redirects):
                return None  # A browser takes the redirect's fragment in place of the link's.
            if facts.url:
                return None if facts.anchors is None else frozenset(facts.anchors)
        outcome = (await store.outcomes_of([page])).get(page)
        if outcome is None or outcome.original_id is None:
            return None
        page = outcome.original_id
    return None
