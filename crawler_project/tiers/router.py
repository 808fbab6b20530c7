"""Take a page up the tiers until one gives all of it, or say why none does."""

import asyncio
from weakref import WeakValueDictionary

from crawler_project.errors import PageError
from crawler_project.reasons import Reason
from crawler_project.tiers.auditor import Auditor
from crawler_project.tiers.engines import Engines
from crawler_project.tiers.memory import TierMemory
from crawler_project.tiers.standing import Standing
from crawler_project.tiers.templates import shape_of
from crawler_project.tiers.tier import Tier
from crawler_project.tiers.trip import Escalation, Trip
from crawler_project.tiers.validity import status_error
from crawler_project.tiers.verdict import Action, Verdict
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


class Router:
    """Both ways in return the whole page, fill in ``trip.route``, and raise only ``PageError``."""

    def __init__(self, engines: Engines, auditor: Auditor, memory: TierMemory) -> None:
        self._engines = engines
        self._auditor = auditor
        self._memory = memory
        self._walls: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def choose(self, trip: Trip) -> Page:
        page, route = trip.fetched, trip.route
        if page is None:
            return await self._navigate(trip, Escalation(Tier.HTTP, Reason.MALFORMED_REPLY))
        objection = _objection(self._engines.judge(trip, page, Tier.HTTP), Tier.HTTP)
        shape = None if objection and objection.reason is Reason.BOT_WALL else shape_of(page)
        standing = None
        if shape:
            standing = await self._auditor.standing(trip, shape, looks_whole=not objection)
            route.template = standing.id
            objection = objection or await self._doubt(trip, standing, page)
        while objection:
            if objection.reason is Reason.BOT_WALL:
                return await self._pass_wall(trip, objection)
            if route.tier.above is None:
                raise PageError(objection.reason, f"{objection.detail}, at every tier")
            route.escalations.append(objection)
            route.tier = route.tier.above
            page, objection = await self._climb(trip, standing, page)
        if standing:
            self._remember(trip, standing)
        return page

    async def force(self, trip: Trip, tier: Tier) -> Page:
        """Use ``tier`` for all HTML. A page that needed more says so in its route."""
        page = trip.fetched
        if page is None:
            return await self._navigate(trip, Escalation(Tier.HTTP, Reason.MALFORMED_REPLY))
        verdict = self._engines.judge(trip, page, Tier.HTTP)
        if tier is not Tier.HTTP and page.is_html and verdict.reason is not Reason.BOT_WALL:
            if error := status_error(page.status):
                raise error
            trip.route.tier = tier
            rendering = await self._engines.render(trip, tier)
            if isinstance(rendering, PageError):
                raise rendering
            page = rendering.page
            verdict = self._engines.judge(trip, page, tier)
        if objection := _objection(verdict, trip.route.tier):
            if objection.reason is Reason.BOT_WALL and tier is Tier.CHROMIUM:
                return await self._pass_wall(trip, objection)
            if objection.reason is Reason.BOT_WALL:
                raise PageError(Reason.BLOCKED, f"a wall ({objection.detail})")
            if objection.reason is Reason.REQUIRE:
                raise PageError(objection.reason, objection.detail)
            trip.route.incomplete = objection.reason
        return page

    async def _climb(
        self, trip: Trip, standing: Standing | None, below: Page
    ) -> tuple[Page, Escalation | None]:
        tier = trip.route.tier
        if standing and tier is Tier.LIGHTPANDA:
            if standing.floor is Tier.CHROMIUM:
                return below, Escalation(tier, Reason.TEMPLATE)
            can_skip = tier not in trip.renderings and standing.skips_lightpanda()
            if can_skip and not self._engines.obstacle(trip, Tier.CHROMIUM):
                return below, Escalation(tier, Reason.MEMORY)
        rendering = await self._engines.render(trip, tier)
        if isinstance(rendering, PageError):
            if tier.above and rendering.reason in _BROWSER_FAULTS:
                return below, Escalation(tier, rendering.reason, rendering.detail)
            raise _explained(rendering, trip)
        page = rendering.page
        objection = _objection(self._engines.judge(trip, page, tier), tier)
        if standing and tier.above:
            objection = objection or await self._doubt(trip, standing, page)
            if objection is None:
                standing.lightpanda_misses = 0
            elif objection.reason not in _NO_EVIDENCE:
                standing.lightpanda_misses += 1
        return page, objection

    async def _doubt(self, trip: Trip, standing: Standing, page: Page) -> Escalation | None:
        if trip.route.tier.rank < standing.floor.rank:
            return Escalation(trip.route.tier, Reason.TEMPLATE)
        return await self._auditor.vouch(trip, standing, page)

    def _remember(self, trip: Trip, standing: Standing) -> None:
        route = trip.route
        for source, reason, _ in route.escalations:
            confirmed = reason is Reason.MEMORY and Tier.HTTP in standing.passed
            if reason not in _NO_EVIDENCE or (confirmed and source is Tier.HTTP):
                self._memory.note(standing.host, standing.id, source, ok=False)
        if not route.provisional and not route.unaudited:
            self._memory.note(standing.host, standing.id, route.tier, ok=True)

    async def _pass_wall(self, trip: Trip, wall: Escalation) -> Page:
        """One page of a host at a time, so that a wall which stays costs one navigation."""
        host = host_of(trip.errand.url)
        async with self._walls.setdefault(host, asyncio.Lock()):
            if self._memory.is_hostile(host):
                raise _not_passed(wall.detail)
            try:
                return await self._navigate(trip, wall)
            except PageError as error:
                if error.reason is Reason.BLOCKED:
                    self._memory.mark_hostile(host)
                elif error.reason is Reason.BROWSER_MISSING:
                    raise PageError(Reason.BLOCKED, error.detail) from None
                raise

    async def _navigate(self, trip: Trip, cause: Escalation) -> Page:
        trip.route.escalations.append(cause)
        trip.route.tier = Tier.CHROMIUM
        rendering = await self._engines.navigate(trip)
        if isinstance(rendering, PageError):
            raise _explained(rendering, trip)
        verdict = self._engines.judge(trip, rendering.page, Tier.CHROMIUM)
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
    raise PageError(reason, detail, passing=verdict.action is Action.RETRY)


def _not_passed(wall: str | None) -> PageError:
    return PageError(Reason.BLOCKED, f"a wall ({wall}) that Chromium did not pass")


def _explained(error: PageError, trip: Trip) -> PageError:
    if error.reason is not Reason.BROWSER_MISSING:
        return error
    _, reason, detail = trip.route.escalations[-1]
    why = f"{reason}: {detail}" if detail else reason
    return PageError(error.reason, f"{error.detail} (the page needs it: {why})")
