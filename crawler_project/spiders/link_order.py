"""New paths first: the priorities of a page's links, which are stored with them."""

from collections.abc import Sequence

from crawler_project.frontier import Frontier, PageVisit
from crawler_project.web.link_rules.variants import path_of, turns_page, variant_distance
from crawler_project.web.links import Link, LinkReader
from crawler_project.web.page import Page

_REMEMBERED_PATHS = 100_000


class LinkPrioritiser:
    """Puts the query variants of a path that was already seen behind new paths."""

    def __init__(self, reader: LinkReader) -> None:
        self._reader = reader
        self._paths: set[str] = set()
        """Those that this run has met with a query."""

    async def priorities(
        self, frontier: Frontier, visit: PageVisit, page: Page, links: Sequence[Link]
    ) -> dict[int, int]:
        """By id, the priority of each of the page's new ``links`` that must wait."""
        variants = [link for link in links if "?" in link.url]
        if not variants:
            return {}
        if len(self._paths) > _REMEMBERED_PATHS:
            self._paths.clear()
        here = {page.url, *(link.url for link in links if "?" not in link.url)}
        here = set(map(path_of, here))
        unmet = {path_of(link.url) for link in variants} - self._paths - here
        bare = {self._reader.link(path).id: path for path in unmet}
        self._paths.update(bare[known] for known in await frontier.known(bare.keys()))
        priorities = {}
        for link in variants:
            if (path := path_of(link.url)) in self._paths or path in here:
                priorities[link.id] = -variant_distance(link.url)
            self._paths.add(path)
        # A listing goes on at its own priority, or a large site would never show its second page.
        if following := next((link for link in variants if turns_page(page.url, link.url)), None):
            priorities[following.id] = min(0, visit.lease.priority)
        return priorities
