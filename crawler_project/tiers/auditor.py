"""Render a sample of each template one tier higher, and promote the templates that need it."""

import asyncio
import logging
from collections import OrderedDict
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from typing import Protocol

from crawler_project.errors import PageError
from crawler_project.reasons import Reason
from crawler_project.tiers.audit import is_wiped
from crawler_project.tiers.audit_plan import AuditPlan
from crawler_project.tiers.browsers.rendering import Rendering
from crawler_project.tiers.engines import Engines
from crawler_project.tiers.families import Families
from crawler_project.tiers.memory import TierMemory
from crawler_project.tiers.mounts import Mounts
from crawler_project.tiers.scripts import scripts_of
from crawler_project.tiers.standing import HOPELESS_AFTER, Standing
from crawler_project.tiers.templates import Shape, has_holes
from crawler_project.tiers.tier import Tier
from crawler_project.tiers.trip import Escalation, Trip
from crawler_project.tiers.verdict import Action
from crawler_project.web.page import Page
from crawler_project.web.urls import host_of

logger = logging.getLogger(__name__)

_LARGE = 100_000
_TEMPLATES_KEPT = 20_000
_HARMLESS_AFTER = 2
# Where Lightpanda goes wrong without any sign. A script error is as often the page's own.
_SILENT_GAPS = {Reason.CANVAS, Reason.SERVICE_WORKER}


class Findings(Protocol):
    """Where the auditor's results become durable."""

    def settle(self, template: int, tier: Tier) -> None: ...

    def count(self, name: str) -> None: ...


class Auditor:
    def __init__(
        self, engines: Engines, plan: AuditPlan | None, memory: TierMemory, findings: Findings
    ) -> None:
        self.floors: dict[int, Tier] = {}
        """The templates that this job has promoted."""
        self.max_waiting = 32
        """Pages that may wait for a verdict. The rest are committed as provisional."""
        self._engines = engines
        self._plan = plan
        self._memory = memory
        self._findings = findings
        self._standings: OrderedDict[int, Standing] = OrderedDict()
        self._families = Families()
        self._waiting = 0

    async def standing(self, trip: Trip, shape: Shape, *, looks_whole: bool) -> Standing:
        assert trip.fetched
        template, host = shape.template, host_of(trip.fetched.url)
        is_new = template not in self._standings and template not in self.floors
        if is_new and looks_whole and (family := self._families.find(shape.family)):
            if not family.read.is_set():
                await trip.errand.held()
                await family.read.wait()
            template = family.template_for(trip.fetched, template)
        return self.standing_of(template, host, shape.family)

    def standing_of(self, template: int, host: str, family: int) -> Standing:
        if standing := self._standings.get(template):
            self._standings.move_to_end(template)
            return standing
        standing = Standing(template, host, family, self.floors.get(template, Tier.HTTP))
        standing.recalled = self._memory.recall(host, template)
        if standing.recalled is Tier.CHROMIUM:
            standing.lightpanda_misses = HOPELESS_AFTER
        self._standings[template] = standing
        if len(self._standings) > _TEMPLATES_KEPT:
            self._standings.popitem(last=False)
        return standing

    @property
    def standings(self) -> Iterable[Standing]:
        return self._standings.values()

    def promote(self, template: int, tier: Tier) -> None:
        """Take up a verdict that another worker has reached."""
        if self.floors.get(template, Tier.HTTP).rank < tier.rank:
            self.floors[template] = tier
            if standing := self._standings.get(template):
                standing.floor = tier

    async def vouch(self, trip: Trip, standing: Standing, page: Page) -> Escalation | None:
        """Audit a page that looks whole, or go by its template. Returns why it is not whole."""
        route, tier = trip.route, trip.route.tier
        if tier is Tier.LIGHTPANDA and (objection := await self._check_gaps(trip, standing, page)):
            return objection
        standing.seen[tier] += 1
        remembered = tier is Tier.HTTP and standing.recalled not in (None, Tier.HTTP)
        if self._plan is None:
            return Escalation(tier, Reason.MEMORY) if remembered else None
        if self._is_wanted(self._plan, trip, standing, page) or remembered:
            if objection := await self._audit(self._plan, trip, standing, page):
                return objection._replace(reason=Reason.MEMORY) if remembered else objection
        elif tier not in standing.passed:
            await self._await_verdict(trip, standing)
        if objection := await self._check_mounts(self._plan, trip, standing, page):
            return objection
        if tier.rank < standing.floor.rank:
            return Escalation(tier, Reason.TEMPLATE)
        if tier not in standing.passed:
            route.provisional = bool(standing.pending.get(tier))
            route.unaudited = not route.provisional
        return None

    def _is_wanted(self, plan: AuditPlan, trip: Trip, standing: Standing, page: Page) -> bool:
        tier = trip.route.tier
        if any(other.rank > tier.rank for other in trip.renderings):
            return True  # It has been rendered already, so the audit is free.
        if len(page.body) > _LARGE and standing.audits[tier] and tier is Tier.HTTP:
            markup = len(page.body) - sum(len(script.code) for script in scripts_of(page))
            if markup > _LARGE and (tier in standing.passed or standing.pending.get(tier)):
                return False  # A smaller page will serve as well, for a fraction of the work.
        wanted = plan.wants(
            seen=standing.seen[tier],
            audits=standing.audits[tier],
            tier=tier,
            holes=tier is not Tier.HTTP or has_holes(page),
        )
        dearer = (other for other in Tier if other.rank > tier.rank)
        return wanted and any(not self._engines.obstacle(trip, other) for other in dearer)

    async def _await_verdict(self, trip: Trip, standing: Standing) -> None:
        """Waiting spares the site a second request if the template is promoted."""
        pending = standing.pending.get(trip.route.tier)
        if pending and self._waiting < self.max_waiting:
            self._waiting += 1
            try:
                audits = set(pending)
                if trip.route.tier is Tier.HTTP:
                    await trip.errand.held()
                await asyncio.wait(audits)
            finally:
                self._waiting -= 1

    async def _audit(
        self, plan: AuditPlan, trip: Trip, standing: Standing, page: Page
    ) -> Escalation | None:
        tier = trip.route.tier
        plan.spend()
        with standing.auditing(tier):
            async with self._reading_scripts(trip, standing, page):
                if tier is Tier.HTTP:
                    await trip.errand.held()
                counts, miss = await self._examine(trip, standing, page)
            if counts:
                plan.learn(miss is not None)
                self._conclude(trip, standing, miss)
            return Escalation(tier, Reason.AUDIT, miss) if miss else None

    async def _examine(self, trip: Trip, standing: Standing, page: Page) -> tuple[bool, str | None]:
        """Whether the audit says anything of other pages, and why this one needs a dearer tier."""
        compared, miss = await self._compare(trip, standing, page)
        last = trip.last_rendering
        if last and not compared and last.page.url != page.url:
            # What is wrong with the page that it leads to is the router's to find.
            return False, f"a script leads to {last.page.url}"
        if last and not miss and last.failed_request:
            trip.route.incomplete, compared = Reason.FAILED_REQUEST, False
        return compared, miss

    @asynccontextmanager
    async def _reading_scripts(
        self, trip: Trip, standing: Standing, page: Page
    ) -> AsyncIterator[None]:
        """A family's first audit also brings its script files."""
        if trip.route.tier is not Tier.HTTP or self._families.find(standing.family):
            yield
            return
        trip.reads_scripts, family = True, self._families.found(standing.family)
        try:
            yield
            if trip.scripts is not None:
                await family.learn(page, standing.id, trip.scripts)
        finally:
            family.read.set()

    async def _compare(self, trip: Trip, standing: Standing, page: Page) -> tuple[bool, str | None]:
        """Whether a dearer tier gave the page, and what ``page`` lacks of that."""
        by_lightpanda = trip.route.tier is Tier.HTTP and standing.lightpanda_misses < HOPELESS_AFTER
        light = await self._whole(trip, Tier.LIGHTPANDA) if by_lightpanda else None
        if light:
            miss = trip.errand.missed(page, light.page)
            if miss or not self._doubtful_gaps(standing, light, _HARMLESS_AFTER - 1):
                return True, miss
        if heavy := await self._whole(trip, Tier.CHROMIUM):
            miss = trip.errand.missed(page, heavy.page)
            if light and not miss:
                standing.harmless_gaps.update(light.gaps.keys())
            return True, miss
        return light is not None, None

    def _conclude(self, trip: Trip, standing: Standing, miss: str | None) -> None:
        tier = trip.route.tier
        standing.passed.add(tier)
        self._count(miss)
        if miss and tier.above:
            if standing.floor.rank <= tier.rank:
                logger.info("%s missed %s on %s", tier, miss, trip.errand.url)
                self.floors[standing.id] = standing.floor = tier.above
        elif standing.floor.rank <= tier.rank < (standing.recalled or tier).rank:
            self._memory.forget_above(standing.host, standing.id, tier)
            standing.recalled, standing.lightpanda_misses = None, 0
        self._findings.settle(standing.id, standing.floor)

    def _count(self, miss: str | None) -> None:
        self._findings.count("audits")
        if miss:
            self._findings.count("misses")

    async def _check_mounts(
        self, plan: AuditPlan, trip: Trip, standing: Standing, page: Page
    ) -> Escalation | None:
        """A page with an unusual element that scripts look up is tried, until that proves idle."""
        family = self._families.find(standing.family)
        if family is None or trip.route.tier is not Tier.HTTP or standing.floor is not Tier.HTTP:
            return None
        mounts = family.mounts
        if trip.renderings:
            if trip.last_rendering:
                mounts.learn(page, missed=False)
            return None
        if mounts.are_doubtful(page) and plan.has_plenty:
            await trip.errand.held()
            if miss := await self._try_mounts(plan, trip, standing, page, mounts):
                return Escalation(Tier.HTTP, Reason.AUDIT, miss)
        return Escalation(Tier.HTTP, Reason.TEMPLATE) if mounts.are_filled(page) else None

    async def _try_mounts(
        self, plan: AuditPlan, trip: Trip, standing: Standing, page: Page, mounts: Mounts
    ) -> str | None:
        async with mounts.turn:
            # The pages ahead may have settled the doubt, or spent the budget.
            if not (mounts.are_doubtful(page) and plan.has_plenty):
                return None
            plan.spend()
            counts, miss = await self._examine(trip, standing, page)
            mounts.learn(page, missed=counts and bool(miss))
            if counts:
                self._count(miss)
            return miss

    async def _check_gaps(self, trip: Trip, standing: Standing, page: Page) -> Escalation | None:
        """A page that asked for what Lightpanda lacks goes to Chromium, until that proves idle."""
        assert trip.rendering
        gaps = trip.rendering.gaps
        for gap in standing.harmful_gaps & gaps.keys():
            return Escalation(Tier.LIGHTPANDA, gap, gaps[gap])
        doubtful = self._doubtful_gaps(standing, trip.rendering, _HARMLESS_AFTER)
        if not doubtful:
            return None
        gap = next((gap for gap in doubtful if gap in _SILENT_GAPS), doubtful[0])
        heavy = await self._whole(trip, Tier.CHROMIUM)
        if heavy and not trip.errand.missed(page, heavy.page):
            standing.harmless_gaps.update(doubtful)
            return None
        if heavy:
            standing.harmful_gaps.add(gap)
        return Escalation(Tier.LIGHTPANDA, gap, gaps[gap]) if heavy or gap in _SILENT_GAPS else None

    def _doubtful_gaps(self, standing: Standing, rendering: Rendering, proofs: int) -> list[Reason]:
        return [
            gap
            for gap in rendering.gaps
            if gap in standing.harmful_gaps or standing.harmless_gaps[gap] < proofs
        ]

    async def _whole(self, trip: Trip, tier: Tier) -> Rendering | None:
        """A rendering that is fit to judge another by."""
        rendering = await self._engines.render(trip, tier)
        if isinstance(rendering, PageError):
            return None
        whole = self._engines.judge(trip, rendering.page, tier).action is Action.ACCEPT
        assert trip.fetched
        return rendering if whole and not is_wiped(trip.fetched, rendering.page) else None


class Prober(Auditor):
    """Audits every page at every tier, and lets no page speak for another."""

    async def standing(self, trip: Trip, shape: Shape, *, looks_whole: bool) -> Standing:
        return Standing(shape.template, host_of(trip.errand.url), shape.family)

    def _is_wanted(self, plan: AuditPlan, trip: Trip, standing: Standing, page: Page) -> bool:
        return True

    async def _compare(self, trip: Trip, standing: Standing, page: Page) -> tuple[bool, str | None]:
        dearer = [tier for tier in Tier if tier.rank > trip.route.tier.rank]
        wholes = [whole for tier in dearer if (whole := await self._whole(trip, tier))]
        return bool(wholes), trip.errand.missed(page, wholes[-1].page) if wholes else None

    def _conclude(self, trip: Trip, standing: Standing, miss: str | None) -> None:
        standing.passed.add(trip.route.tier)
