"""Which links need no request: a cache of recent ids, a Bloom filter, and then the store."""

from collections.abc import Iterable, Sequence

from pybloom_live import BloomFilter

from crawler_project.meta import SITEMAP
from crawler_project.store.interface import PageQueue
from crawler_project.store.values import REVERSIBLE_SKIPS, QueueEntry
from crawler_project.web.links import Link

_RECENT = 250_000
_BLOOM_CAPACITY = 5_000_000


class SeenFilter:
    """Filters out known links to save work. It may let one through, which the commit ignores."""

    def __init__(self, store: PageQueue) -> None:
        self._store = store
        self._recent: set[int] = set()
        self._skips: set[int] = set()
        self._bloom: BloomFilter | None = None

    def __contains__(self, page: int) -> bool:
        """Whether the page was found recently. False does not prove that it is new."""
        return page in self._recent

    def lacks(self, entry: QueueEntry) -> bool:
        """Whether the entry may be news, as what a sitemap says of a known page is."""
        if SITEMAP in (entry.request or ""):
            return hash((entry.id, SITEMAP)) not in self._skips
        return entry.id not in self._recent

    async def unseen(self, links: Sequence[Link]) -> list[Link]:
        recent, bloom = self._recent, self._bloom
        fresh = [link for link in links if link.id not in recent]
        if bloom is not None and (candidates := [link.id for link in fresh if link.id in bloom]):
            known = await self._store.known(candidates)
            self._recent |= known
            return [link for link in fresh if link.id not in known]
        return fresh

    def admit(self, entries: Iterable[QueueEntry]) -> list[QueueEntry]:
        """Mark the entries as seen, and return the new ones, which the caller must commit."""
        news = []
        for entry in entries:
            if not self.lacks(entry):
                continue
            if SITEMAP in (entry.request or ""):
                self._skips.add(hash((entry.id, SITEMAP)))
            if entry.reason not in REVERSIBLE_SKIPS:
                self._recent.add(entry.id)
            elif (skip := hash((entry.id, entry.reason))) in self._skips:
                continue
            else:
                self._skips.add(skip)
            news.append(entry)
        if len(self._recent) > _RECENT:
            self._spill()
        if len(self._skips) > _RECENT:
            self._skips.clear()
        return news

    def _spill(self) -> None:
        """Move the cache into the filter, which a job that fits the cache never pays for."""
        if self._bloom is None or len(self._bloom) + len(self._recent) > _BLOOM_CAPACITY:
            self._bloom = BloomFilter(max(_BLOOM_CAPACITY, len(self._recent)), error_rate=0.05)
        for page in self._recent:
            self._bloom.add(page)
        self._recent = set()
