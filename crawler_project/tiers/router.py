"""Take a page up the tiers until one gives all of it, or say why none does."""

import asyncio
from weakref import WeakValueDictionary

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


class TierRouter:
    """Both methods return the whole page and fill in ``routing.route``, or raise ``PageError``."""

    def __init__(
        self, renderer: TierRenderer, auditor: TemplateAuditor, memory: TierMemory
    ) -> None:
        self._renderer = renderer
        self._auditor = auditor
        self._memory = memory
        self._walls: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def choose(self, routing: RoutingState) -> Page:
        page, route = routing.fetched, routing.route
        if page is None:
            return await self._navigate(routing, Escalation(Tier.HTTP, Reason.MALFORMED_REPLY))
        objection = _objection(self._renderer.judge(routing, page, Tier.HTTP), Tier.HTTP)
        shape = None if objection and objection.reason is Reason.BOT_WALL else fingerprint_of(page)
        template_state = None
        if shape:
            template_state = await self._auditor.template_state(
                routing, shape, looks_whole=not objection
            )
            route.template = template_state.id
            objection = objection or await self._doubt(routing, template_state, page)
        while objection:
            if objection.reason is Reason.BOT_WALL:
                return await self._pass_wall(routing, objection)
            if route.tier.above is None:
                raise PageError(objection.reason, f"{objection.detail}, at every tier")
            route.escalations.append(objection)
            route.tier = route.tier.above
            page, objection = await self._climb(routing, template_state, page)
        if template_state:
            self._remember(routing, template_state)
        return page

    async def force(self, routing: RoutingState, tier: Tier) -> Page:
        """Use ``tier`` for all HTML. A page that needed more says so in its route."""
        page = routing.fetched
        if page is None:
            return await self._navigate(routing, Escalation(Tier.HTTP, Reason.MALFORMED_REPLY))
        verdict = self._renderer.judge(routing, page, Tier.HTTP)
        if tier is not Tier.HTTP and page.is_html and verdict.reason is not Reason.BOT_WALL:
            if error := status_error(page.status):
                raise error
            routing.route.tier = tier
            rendering = await self._renderer.render(routing, tier)
            if isinstance(rendering, PageError):
                raise rendering
            page = rendering.page
            verdict = self._renderer.judge(routing, page, tier)
        if objection := _objection(verdict, routing.route.tier):
            if objection.reason is Reason.BOT_WALL and tier is Tier.CHROMIUM:
                return await self._pass_wall(routing, objection)
            if objection.reason is Reason.BOT_WALL:
                raise PageError(Reason.BLOCKED, f"a wall ({objection.detail})")
            if objection.reason is Reason.REQUIRE:
                raise PageError(objection.reason, objection.detail)
            routing.route.incomplete = objection.reason
        return page

    async def _climb(
        self, routing: RoutingState, template_state: TemplateState | None, below: Page
    ) -> tuple[Page, Escalation | None]:
        tier = routing.route.tier
        if template_state and tier is Tier.LIGHTPANDA:
            if template_state.floor is Tier.CHROMIUM:
                return below, Escalation(tier, Reason.TEMPLATE)
            can_skip = tier not in routing.renderings and template_state.skips_lightpanda()
            if can_skip and not self._renderer.why_unusable(routing, Tier.CHROMIUM):
                return below, Escalation(tier, Reason.MEMORY)
        rendering = await self._renderer.render(routing, tier)
        if isinstance(rendering, PageError):
            if tier.above and rendering.reason in _BROWSER_FAULTS:
                return below, Escalation(tier, rendering.reason, rendering.detail)
            raise _explained(rendering, routing)
        page = rendering.page
        objection = _objection(self._renderer.judge(routing, page, tier), tier)
        if template_state and tier.above:
            objection = objection or await self._doubt(routing, template_state, page)
            if objection is None:
                template_state.lightpanda_misses = 0
            elif objection.reason not in _NO_EVIDENCE:
                template_state.lightpanda_misses += 1
        return page, objection

    async def _doubt(
        self, routing: RoutingState, template_state: TemplateState, page: Page
    ) -> Escalation | None:
        if routing.route.tier.rank < template_state.floor.rank:
            return Escalation(routing.route.tier, Reason.TEMPLATE)
        return await self._auditor.vouch(routing, template_state, page)

    def _remember(self, routing: RoutingState, template_state: TemplateState) -> None:
        route = routing.route
        for source, reason, _ in route.escalations:
            confirmed = reason is Reason.MEMORY and Tier.HTTP in template_state.passed
            if reason not in _NO_EVIDENCE or (confirmed and source is Tier.HTTP):
                self._memory.note(template_state.host, template_state.id, source, ok=False)
        if not route.provisional and not route.unaudited:
            self._memory.note(template_state.host, template_state.id, route.tier, ok=True)

    async def _pass_wall(self, routing: RoutingState, wall: Escalation) -> Page:
        """One page of a host at a time, so that a wall which stays costs one navigation."""
        host = host_of(routing.context.url)
        async with self._walls.setdefault(host, asyncio.Lock()):
            if self._memory.is_hostile(host):
                raise _not_passed(wall.detail)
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
            raise _not_passed(verdict.detail)
        if objection := _objection(verdict, Tier.CHROMIUM):
            raise PageError(objection.reason, objection.detail)
        return rendering.page


def _objection(verdict: Verdict, tier: Tier) -> Escalation | None:
    """Raises ``PageError`` if no other tier would help."""
    if verdict.action is Action.ACCEPT:
        return None
    reason, detail = verdict.reason, verdict.detail
    if not isinstance(reason, Reason):  # A user's check may give its own words, or none.
        reason, detail = Reason.CHECK, ": ".join(filter(None, (reason, detail)))
    if verdict.action is Action.ESCALATE:
        return Escalation(tier, reason, detail)
    raise PageError(reason, detail, transient=verdict.action is Action.RETRY)


def _not_passed(wall: str | None) -> PageError:
    return PageError(Reason.BLOCKED, f"a wall ({wall}) that Chromium did not pass")


def _explained(error: PageError, routing: RoutingState) -> PageError:
    if error.reason is not Reason.BROWSER_MISSING:
        return error
    _, reason, detail = routing.route.escalations[-1]
    why = f"{reason}: {detail}" if detail else reason
    return PageError(error.reason, f"{error.detail} (the page needs it: {why})")
