"""Take a page up the tiers until one gives all of it, or say why none does."""

import asyncio
from weakref import WeakValueDictionary

from crawler_project.browsers.rendering import RenderResult
from crawler_project.errors import PageError
from crawler_project.reasons import Reason
from crawler_project.tiers.audit.auditor import TemplateAuditor
from crawler_project.tiers.memory import TierMemory
from crawler_project.tiers.renderer import TierRenderer
from crawler_project.tiers.routing import Escalation, RoutingState
from crawler_project.tiers.templates.fingerprint import fingerprint_of
from crawler_project.tiers.templates.state import TemplateState
from crawler_project.tiers.tier import Tier
from crawler_project.tiers.validity.checks import status_error
from crawler_project.tiers.validity.verdict import Action, Verdict
from crawler_project.web.page import Page
from crawler_project.web.urls import host_of

# Chromium may do better. Any other error is about the page or the network.
_BROWSER_FAULTS = {
    Reason.BROWSER_MISSING,
    Reason.BROWSER_CRASH,
    Reason.RENDER_TIMEOUT,
    Reason.RENDER_FAILED,
}
# These say nothing of what the tier can do with the template.
_NO_EVIDENCE = {Reason.BROWSER_MISSING, Reason.BOT_WALL, Reason.MEMORY, Reason.TEMPLATE}
_NO_EVIDENCE |= {Reason.FAILED_REQUEST}


class TierRouter:
    """Gets each page from the lowest tier that gives all of it.

    ``choose`` and ``force`` return the page and fill in ``routing.route``, or raise ``PageError``.
    """

    def __init__(
        self, renderer: TierRenderer, auditor: TemplateAuditor, memory: TierMemory
    ) -> None:
        self._renderer = renderer
        self._auditor = auditor
        self._memory = memory
        self._wall_locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def choose(self, routing: RoutingState) -> Page:
        """Escalate the fetched page until it passes the validity checks and the auditor."""
        try:
            return await self._escalate(routing)
        except PageError as error:
            if routing.failed_request:
                error.detail += f", after a failed request ({routing.failed_request})"
            raise

    async def _escalate(self, routing: RoutingState) -> Page:
        page, route = routing.fetched, routing.route
        if page is None:
            return await self._navigate(routing, Escalation(Tier.HTTP, Reason.MALFORMED_REPLY))
        escalation = _escalation_for(self._renderer.judge(routing, page, Tier.HTTP), Tier.HTTP)
        walled = escalation and escalation.reason is Reason.BOT_WALL
        template = None
        if not walled and (fingerprint := fingerprint_of(page)):
            template = await self._auditor.template_of(routing, fingerprint, valid=not escalation)
            route.template = template.id
            escalation = escalation or await self._auditor.verify(routing, template, page)
        while escalation:
            if escalation.reason is Reason.BOT_WALL:
                return await self._pass_wall(routing, escalation)
            if route.tier.above is None:
                raise PageError(escalation.reason, f"{escalation.detail}, at every tier")
            route.escalations.append(escalation)
            route.tier = route.tier.above
            page, escalation = await self._try_tier(routing, template, page)
        if template:
            self._remember(routing, template)
        return page

    async def force(self, routing: RoutingState, tier: Tier) -> Page:
        """Use ``tier`` for all HTML. A page that needed more says so in its route."""
        page = routing.fetched
        if page is None:
            return await self._navigate(routing, Escalation(Tier.HTTP, Reason.MALFORMED_REPLY))
        verdict = self._renderer.judge(routing, page, Tier.HTTP)
        if tier is not Tier.HTTP and page.is_html and verdict.reason is not Reason.BOT_WALL:
            if not self._renderer.is_success(page) and (error := status_error(page.status)):
                raise error
            routing.route.tier = tier
            rendering = await self._renderer.render(routing, tier)
            if isinstance(rendering, PageError):
                raise rendering
            page = rendering.page
            verdict = self._renderer.judge(routing, page, tier)
        if escalation := _escalation_for(verdict, routing.route.tier):
            if escalation.reason is Reason.BOT_WALL and tier is Tier.CHROMIUM:
                return await self._pass_wall(routing, escalation)
            if escalation.reason is Reason.BOT_WALL:
                raise PageError(Reason.BLOCKED, f"a wall ({escalation.detail})")
            if escalation.reason is Reason.REQUIRE:
                raise PageError(escalation.reason, escalation.detail)
            routing.route.incomplete = escalation.reason
        return page

    async def render_unjudged(self, routing: RoutingState, tier: Tier) -> Page:
        """Whatever ``tier`` makes of the fetched reply, of any status or type."""
        routing.route.tier = tier
        rendering = await self._renderer.render(routing, tier)
        if isinstance(rendering, PageError):
            raise rendering
        return rendering.page

    async def _try_tier(
        self, routing: RoutingState, template: TemplateState | None, below: Page
    ) -> tuple[Page, Escalation | None]:
        """The page from the route's tier (or ``below`` if it gave none), and why to go higher."""
        tier = routing.route.tier
        if template and tier is Tier.LIGHTPANDA:
            if template.min_tier is Tier.CHROMIUM:
                return below, Escalation(tier, Reason.TEMPLATE)
            can_skip = tier not in routing.renderings and template.skips_lightpanda()
            if can_skip and not self._renderer.why_unusable(routing, Tier.CHROMIUM):
                return below, Escalation(tier, Reason.MEMORY)
        rendering = await self._renderer.render(routing, tier)
        if isinstance(rendering, PageError):
            if tier.above and rendering.reason in _BROWSER_FAULTS:
                return below, Escalation(tier, rendering.reason, rendering.detail)
            raise _explained(rendering, routing)
        page = rendering.page
        escalation = _escalation_for(self._renderer.judge(routing, page, tier), tier)
        if template and tier.above:
            escalation = escalation or await self._auditor.verify(routing, template, page)
            if routing.failed_request:
                return page, escalation
            if escalation is None:
                template.lightpanda_misses = 0
            elif escalation.reason not in _NO_EVIDENCE:
                template.lightpanda_misses += 1
        return page, escalation

    def _remember(self, routing: RoutingState, template: TemplateState) -> None:
        """Tell the tier memory which tiers missed, and which gave the page."""
        route = routing.route
        results = (one for one in routing.renderings.values() if isinstance(one, RenderResult))
        if route.incomplete is Reason.FAILED_REQUEST or any(one.failed_request for one in results):
            return
        for source, reason, _ in route.escalations:
            confirmed = reason is Reason.MEMORY and Tier.HTTP in template.passed
            if reason not in _NO_EVIDENCE or (confirmed and source is Tier.HTTP):
                self._memory.note(template.host, template.id, source, ok=False)
        if not route.provisional and not route.unaudited:
            self._memory.note(template.host, template.id, route.tier, ok=True)
        if any(step.reason is Reason.AUDIT for step in route.escalations):
            self._memory.flush()  # Once this page is committed, a resumed job may not meet another.

    async def _pass_wall(self, routing: RoutingState, wall: Escalation) -> Page:
        """One page of a host at a time, so that a wall which stays costs one navigation."""
        if not routing.can_navigate:
            raise PageError(Reason.BLOCKED, f"a wall ({wall.detail}), and a browser sends no body")
        host = host_of(routing.context.url)
        async with self._wall_locks.setdefault(host, asyncio.Lock()):
            if self._memory.is_hostile(host):
                raise _blocked(wall.detail)
            try:
                return await self._navigate(routing, wall)
            except PageError as error:
                if error.reason is Reason.BLOCKED:
                    self._memory.mark_hostile(host)
                elif error.reason is Reason.BROWSER_MISSING:
                    raise PageError(Reason.BLOCKED, error.detail) from None
                raise

    async def _navigate(self, routing: RoutingState, cause: Escalation) -> Page:
        routing.route.escalations.append(cause)
        routing.route.tier = Tier.CHROMIUM
        rendering = await self._renderer.navigate(routing)
        if isinstance(rendering, PageError):
            raise _explained(rendering, routing)
        verdict = self._renderer.judge(routing, rendering.page, Tier.CHROMIUM)
        if verdict.reason is Reason.BOT_WALL:
            raise _blocked(verdict.detail)
        if escalation := _escalation_for(verdict, Tier.CHROMIUM):
            raise PageError(escalation.reason, escalation.detail)
        return rendering.page


def _escalation_for(verdict: Verdict, tier: Tier) -> Escalation | None:
    """``None`` for an accepted page. Raises ``PageError`` if no other tier would help."""
    if verdict.action is Action.ACCEPT:
        return None
    reason, detail = verdict.reason, verdict.detail
    if not isinstance(reason, Reason):  # A user's check may give its own words, or none.
        reason, detail = Reason.CHECK, ": ".join(filter(None, (reason, detail)))
    if verdict.action is Action.ESCALATE:
        return Escalation(tier, reason, detail)
    raise PageError(reason, detail, transient=verdict.action is Action.RETRY)


def _blocked(wall: str | None) -> PageError:
    return PageError(Reason.BLOCKED, f"a wall ({wall}) that Chromium did not pass")


def _explained(error: PageError, routing: RoutingState) -> PageError:
    """Add to the error of a missing browser why the page needed it."""
    if error.reason is not Reason.BROWSER_MISSING:
        return error
    _, reason, detail = routing.route.escalations[-1]
    why = f"{reason}: {detail}" if detail else reason
    return PageError(error.reason, f"{error.detail} (the page needs it: {why})")
