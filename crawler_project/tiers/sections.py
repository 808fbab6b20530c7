"""Finds the routes that only show a part of the page that links to them, by rendering a few."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from crawler_project.errors import PageError
from crawler_project.tiers.renderer import TierRenderer
from crawler_project.tiers.routing import RequestContext, RoutingState
from crawler_project.tiers.tier import Tier
from crawler_project.tiers.validity.verdict import Action
from crawler_project.web.link_rules.routes import (
    SectionKind,
    SectionLink,
    section_links,
    without_position,
)
from crawler_project.web.links import Link
from crawler_project.web.page import Page


class SectionSampler:
    """Takes a kind of route for sections if up to three samples of it show nothing new.

    The samples are rendered from the linking page's own document, before that page is committed,
    so they cost no request for it and leave nothing half done at a kill.
    """

    def __init__(self, renderer: TierRenderer) -> None:
        self._renderer = renderer
        self._proven: set[tuple[str, SectionKind]] = set()
        """By document, the parameters that name a section, which they do in all its routes."""

    async def sections(
        self,
        routing: RoutingState,
        page: Page,
        links: Sequence[Link],
        context_at: Callable[[str], RequestContext],
    ) -> set[int]:
        """The ids of those ``links`` that are the accepted ``page`` again."""
        address, found = page.url.partition("#")[0], set[int]()
        if routing.fetched is None or routing.fetched.url.partition("#")[0] != address:
            return found
        for kind, members in section_links(page, links).items():
            if (address, kind) not in self._proven:
                for sample in _samples(members):
                    if not await self._is_same(routing, page, sample, context_at(sample.link.url)):
                        members = []
                        break
            if kind.how == "parameter" and len(members) > 1:
                self._proven.add((address, kind))
            found.update(member.link.id for member in members)
        return found

    async def _is_same(
        self, routing: RoutingState, page: Page, sample: SectionLink, context: RequestContext
    ) -> bool:
        assert routing.fetched
        visit = RoutingState(context, replace(routing.fetched, url=sample.link.url))
        # What Chromium's clicks show is in the page already.
        visit.reads_controls = routing.route.tier is not Tier.CHROMIUM
        for tier in (Tier.LIGHTPANDA, Tier.CHROMIUM):
            if tier.rank < routing.route.tier.rank:
                continue
            rendering = await self._renderer.render(visit, tier)
            if isinstance(rendering, PageError) or rendering.failed_request or rendering.cut_short:
                continue
            # Lightpanda may show nothing new only because it could not run the app.
            if rendering.gaps and routing.route.tier is Tier.HTTP and tier.above:
                continue
            if self._renderer.judge(visit, rendering.page, tier).action is Action.ACCEPT:
                before, after = (without_position(p, sample.panel) for p in (page, rendering.page))
                return context.missed(before, after) is None
        return False


def _samples(members: Sequence[SectionLink]) -> list[SectionLink]:
    """The last, the middle one, and the shortest, which may be a stub that its route fills."""
    middle, shortest = members[(len(members) - 1) // 2], min(members, key=lambda one: one.size)
    return list(dict.fromkeys((members[-1], middle, shortest)))
