"""Render a sample of each template one tier higher, and promote the templates that need it."""

import asyncio
import logging
from collections import OrderedDict
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from typing import Protocol

from crawler_project.browsers.rendering import RenderResult
from crawler_project.errors import PageError
from crawler_project.reasons import Reason
from crawler_project.tiers.audit.comparison import is_wiped
from crawler_project.tiers.audit.families import TemplateFamilyCache
from crawler_project.tiers.audit.mounts import MountPoints
from crawler_project.tiers.audit.plan import AuditPlan
from crawler_project.tiers.memory import TierMemory
from crawler_project.tiers.renderer import TierRenderer
from crawler_project.tiers.routing import Escalation, RoutingState
from crawler_project.tiers.scripts import scripts_of
from crawler_project.tiers.templates.fingerprint import TemplateFingerprint, has_placeholders
from crawler_project.tiers.templates.state import HOPELESS_AFTER, TemplateState
from crawler_project.tiers.tier import Tier
from crawler_project.tiers.validity.verdict import Action
from crawler_project.web.page import Page
from crawler_project.web.urls import host_of

logger = logging.getLogger(__name__)

_LARGE = 100_000
_TEMPLATES_KEPT = 20_000
_HARMLESS_AFTER = 2
# Where Lightpanda goes wrong without any sign. A script error is as often the page's own.
_SILENT_GAPS = {Reason.CANVAS, Reason.SERVICE_WORKER}


class AuditRecorder(Protocol):
    """Where the auditor's results become durable."""

    def record_verdict(self, template: int, tier: Tier) -> None: ...

    def count(self, name: str) -> None: ...


class TemplateAuditor:
    def __init__(
        self,
        renderer: TierRenderer,
        plan: AuditPlan | None,
        memory: TierMemory,
        findings: AuditRecorder,
    ) -> None:
        self.min_tiers: dict[int, Tier] = {}
        """The templates that this job has promoted."""
        self.max_waiting = 32
        """Pages that may wait for a verdict. The rest are committed as provisional."""
        self._renderer = renderer
        self._plan = plan
        self._memory = memory
        self._findings = findings
        self._template_states: OrderedDict[int, TemplateState] = OrderedDict()
        self._families = TemplateFamilyCache()
        self._waiting = 0

    async def template_state(
        self, routing: RoutingState, shape: TemplateFingerprint, *, looks_whole: bool
    ) -> TemplateState:
        assert routing.fetched
        template, host = shape.template, host_of(routing.fetched.url)
        is_new = template not in self._template_states and template not in self.min_tiers
        if is_new and looks_whole and (family := self._families.find(shape.family)):
            if not family.read.is_set():
                await routing.context.announce_held()
                await family.read.wait()
            template = family.template_for(routing.fetched, template)
        return self.template_state_of(template, host, shape.family)

    def template_state_of(self, template: int, host: str, family: int) -> TemplateState:
        if template_state := self._template_states.get(template):
            self._template_states.move_to_end(template)
            return template_state
        template_state = TemplateState(
            template, host, family, self.min_tiers.get(template, Tier.HTTP)
        )
        template_state.recalled = self._memory.recall(host, template)
        if template_state.recalled is Tier.CHROMIUM:
            template_state.lightpanda_misses = HOPELESS_AFTER
        self._template_states[template] = template_state
        if len(self._template_states) > _TEMPLATES_KEPT:
            self._template_states.popitem(last=False)
        return template_state

    @property
    def template_states(self) -> Iterable[TemplateState]:
        return self._template_states.values()

    def promote(self, template: int, tier: Tier) -> None:
        """Take up a verdict that another worker has reached."""
        if self.min_tiers.get(template, Tier.HTTP).rank < tier.rank:
            self.min_tiers[template] = tier
            if template_state := self._template_states.get(template):
                template_state.floor = tier

    async def vouch(
        self, routing: RoutingState, template_state: TemplateState, page: Page
    ) -> Escalation | None:
        """Audit a page that looks whole, or go by its template. Returns why it is not whole."""
        route, tier = routing.route, routing.route.tier
        if tier is Tier.LIGHTPANDA and (
            objection := await self._check_gaps(routing, template_state, page)
        ):
            return objection
        template_state.seen[tier] += 1
        remembered = tier is Tier.HTTP and template_state.recalled not in (None, Tier.HTTP)
        if self._plan is None:
            return Escalation(tier, Reason.MEMORY) if remembered else None
        if self._is_wanted(self._plan, routing, template_state, page) or remembered:
            if objection := await self._audit(self._plan, routing, template_state, page):
                return objection._replace(reason=Reason.MEMORY) if remembered else objection
        elif tier not in template_state.passed:
            await self._await_verdict(routing, template_state)
        if objection := await self._check_mounts(self._plan, routing, template_state, page):
            return objection
        if tier.rank < template_state.floor.rank:
            return Escalation(tier, Reason.TEMPLATE)
        if tier not in template_state.passed:
            route.provisional = bool(template_state.pending.get(tier))
            route.unaudited = not route.provisional
        return None

    def _is_wanted(
        self, plan: AuditPlan, routing: RoutingState, template_state: TemplateState, page: Page
    ) -> bool:
        tier = routing.route.tier
        if any(other.rank > tier.rank for other in routing.renderings):
            return True  # It has been rendered already, so the audit is free.
        if len(page.body) > _LARGE and template_state.audits[tier] and tier is Tier.HTTP:
            markup = len(page.body) - sum(len(script.code) for script in scripts_of(page))
            if markup > _LARGE and (
                tier in template_state.passed or template_state.pending.get(tier)
            ):
                return False  # A smaller page will serve as well, for a fraction of the work.
        wanted = plan.wants(
            seen=template_state.seen[tier],
            audits=template_state.audits[tier],
            tier=tier,
            placeholders=tier is not Tier.HTTP or has_placeholders(page),
        )
        dearer = (other for other in Tier if other.rank > tier.rank)
        return wanted and any(not self._renderer.why_unusable(routing, other) for other in dearer)

    async def _await_verdict(self, routing: RoutingState, template_state: TemplateState) -> None:
        """Waiting spares the site a second request if the template is promoted."""
        pending = template_state.pending.get(routing.route.tier)
        if pending and self._waiting < self.max_waiting:
            self._waiting += 1
            try:
                audits = set(pending)
                if routing.route.tier is Tier.HTTP:
                    await routing.context.announce_held()
                await asyncio.wait(audits)
            finally:
                self._waiting -= 1

    async def _audit(
        self, plan: AuditPlan, routing: RoutingState, template_state: TemplateState, page: Page
    ) -> Escalation | None:
        tier = routing.route.tier
        plan.spend()
        with template_state.auditing(tier):
            async with self._reading_scripts(routing, template_state, page):
                if tier is Tier.HTTP:
                    await routing.context.announce_held()
                counts, miss = await self._examine(routing, template_state, page)
            if counts:
                plan.learn(miss is not None)
                self._conclude(routing, template_state, miss)
            return Escalation(tier, Reason.AUDIT, miss) if miss else None

    async def _examine(
        self, routing: RoutingState, template_state: TemplateState, page: Page
    ) -> tuple[bool, str | None]:
        """Whether the audit says anything of other pages, and why this one needs a dearer tier."""
        compared, miss = await self._compare(routing, template_state, page)
        last = routing.last_rendering
        if last and not compared and last.page.url != page.url:
            # What is wrong with the page that it leads to is the router's to find.
            return False, f"a script leads to {last.page.url}"
        if last and not miss and last.failed_request:
            routing.route.incomplete, compared = Reason.FAILED_REQUEST, False
        return compared, miss

    @asynccontextmanager
    async def _reading_scripts(
        self, routing: RoutingState, template_state: TemplateState, page: Page
    ) -> AsyncIterator[None]:
        """A family's first audit also brings its script files."""
        if routing.route.tier is not Tier.HTTP or self._families.find(template_state.family):
            yield
            return
        routing.reads_scripts, family = True, self._families.found(template_state.family)
        try:
            yield
            if routing.scripts is not None:
                await family.learn(page, template_state.id, routing.scripts)
        finally:
            family.read.set()

    async def _compare(
        self, routing: RoutingState, template_state: TemplateState, page: Page
    ) -> tuple[bool, str | None]:
        """Whether a dearer tier gave the page, and what ``page`` lacks of that."""
        by_lightpanda = (
            routing.route.tier is Tier.HTTP and template_state.lightpanda_misses < HOPELESS_AFTER
        )
        light = await self._whole(routing, Tier.LIGHTPANDA) if by_lightpanda else None
        if light:
            miss = routing.context.missed(page, light.page)
            if miss or not self._doubtful_gaps(template_state, light, _HARMLESS_AFTER - 1):
                return True, miss
        if heavy := await self._whole(routing, Tier.CHROMIUM):
            miss = routing.context.missed(page, heavy.page)
            if light and not miss:
                template_state.harmless_gaps.update(light.gaps.keys())
            return True, miss
        return light is not None, None

    def _conclude(
        self, routing: RoutingState, template_state: TemplateState, miss: str | None
    ) -> None:
        tier = routing.route.tier
        template_state.passed.add(tier)
        self._count(miss)
        if miss and tier.above:
            if template_state.floor.rank <= tier.rank:
                logger.info("%s missed %s on %s", tier, miss, routing.context.url)
                self.min_tiers[template_state.id] = template_state.floor = tier.above
        elif template_state.floor.rank <= tier.rank < (template_state.recalled or tier).rank:
            self._memory.forget_above(template_state.host, template_state.id, tier)
            template_state.recalled, template_state.lightpanda_misses = None, 0
        self._findings.record_verdict(template_state.id, template_state.floor)

    def _count(self, miss: str | None) -> None:
        self._findings.count("audits")
        if miss:
            self._findings.count("misses")

    async def _check_mounts(
        self, plan: AuditPlan, routing: RoutingState, template_state: TemplateState, page: Page
    ) -> Escalation | None:
        """A page with an unusual element that scripts look up is tried, until that proves idle."""
        family = self._families.find(template_state.family)
        if (
            family is None
            or routing.route.tier is not Tier.HTTP
            or template_state.floor is not Tier.HTTP
        ):
            return None
        mounts = family.mounts
        if routing.renderings:
            if routing.last_rendering:
                mounts.learn(page, missed=False)
            return None
        if mounts.are_doubtful(page) and plan.has_plenty:
            await routing.context.announce_held()
            if miss := await self._try_mounts(plan, routing, template_state, page, mounts):
                return Escalation(Tier.HTTP, Reason.AUDIT, miss)
        return Escalation(Tier.HTTP, Reason.TEMPLATE) if mounts.are_filled(page) else None

    async def _try_mounts(
        self,
        plan: AuditPlan,
        routing: RoutingState,
        template_state: TemplateState,
        page: Page,
        mounts: MountPoints,
    ) -> str | None:
        async with mounts.turn:
            # The pages ahead may have settled the doubt, or spent the budget.
            if not (mounts.are_doubtful(page) and plan.has_plenty):
                return None
            plan.spend()
            counts, miss = await self._examine(routing, template_state, page)
            mounts.learn(page, missed=counts and bool(miss))
            if counts:
                self._count(miss)
            return miss

    async def _check_gaps(
        self, routing: RoutingState, template_state: TemplateState, page: Page
    ) -> Escalation | None:
        """A page that asked for what Lightpanda lacks goes to Chromium, until that proves idle."""
        assert routing.rendering
        gaps = routing.rendering.gaps
        for gap in template_state.harmful_gaps & gaps.keys():
            return Escalation(Tier.LIGHTPANDA, gap, gaps[gap])
        doubtful = self._doubtful_gaps(template_state, routing.rendering, _HARMLESS_AFTER)
        if not doubtful:
            return None
        gap = next((gap for gap in doubtful if gap in _SILENT_GAPS), doubtful[0])
        heavy = await self._whole(routing, Tier.CHROMIUM)
        if heavy and not routing.context.missed(page, heavy.page):
            template_state.harmless_gaps.update(doubtful)
            return None
        if heavy:
            template_state.harmful_gaps.add(gap)
        return Escalation(Tier.LIGHTPANDA, gap, gaps[gap]) if heavy or gap in _SILENT_GAPS else None

    def _doubtful_gaps(
        self, template_state: TemplateState, rendering: RenderResult, proofs: int
    ) -> list[Reason]:
        return [
            gap
            for gap in rendering.gaps
            if gap in template_state.harmful_gaps or template_state.harmless_gaps[gap] < proofs
        ]

    async def _whole(self, routing: RoutingState, tier: Tier) -> RenderResult | None:
        """A rendering that is fit to judge another by."""
        rendering = await self._renderer.render(routing, tier)
        if isinstance(rendering, PageError):
            return None
        whole = self._renderer.judge(routing, rendering.page, tier).action is Action.ACCEPT
        assert routing.fetched
        return rendering if whole and not is_wiped(routing.fetched, rendering.page) else None


class ProbeAuditor(TemplateAuditor):
    """Audits every page at every tier, and lets no page speak for another."""

    async def template_state(
        self, routing: RoutingState, shape: TemplateFingerprint, *, looks_whole: bool
    ) -> TemplateState:
        return TemplateState(shape.template, host_of(routing.context.url), shape.family)

    def _is_wanted(
        self, plan: AuditPlan, routing: RoutingState, template_state: TemplateState, page: Page
    ) -> bool:
        return True

    async def _compare(
        self, routing: RoutingState, template_state: TemplateState, page: Page
    ) -> tuple[bool, str | None]:
        dearer = [tier for tier in Tier if tier.rank > routing.route.tier.rank]
        wholes = [whole for tier in dearer if (whole := await self._whole(routing, tier))]
        return bool(wholes), routing.context.missed(page, wholes[-1].page) if wholes else None

    def _conclude(
        self, routing: RoutingState, template_state: TemplateState, miss: str | None
    ) -> None:
        template_state.passed.add(routing.route.tier)
