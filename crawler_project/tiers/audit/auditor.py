"""Render a sample of each template one tier higher, and promote the templates that need it."""

import asyncio
import logging
from collections import OrderedDict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import NamedTuple, Protocol

from crawler_project.browsers.rendering import RenderResult
from crawler_project.errors import PageError
from crawler_project.reasons import Reason
from crawler_project.tiers.audit.comparison import is_wiped
from crawler_project.tiers.audit.evidence import (
    CleanPageSampler,
    doubts_about,
    has_new_doubt,
    needs_evidence,
)
from crawler_project.tiers.audit.families import TemplateFamilyCache
from crawler_project.tiers.audit.plan import AuditPlan
from crawler_project.tiers.memory import TierMemory
from crawler_project.tiers.renderer import TierRenderer
from crawler_project.tiers.routing import Escalation, RoutingState
from crawler_project.tiers.scripts import scripts_of
from crawler_project.tiers.templates.fingerprint import TemplateFingerprint
from crawler_project.tiers.templates.placeholders import placeholders_of
from crawler_project.tiers.templates.state import SKIP_LIGHTPANDA_AFTER, TemplateState
from crawler_project.tiers.tier import Tier
from crawler_project.tiers.validity.verdict import Action
from crawler_project.web.link_rules.routes import has_route
from crawler_project.web.page import Page
from crawler_project.web.urls import host_of

logger = logging.getLogger(__name__)

_LARGE_BYTES = 100_000
_TEMPLATES_KEPT = 20_000
_HARMLESS_AFTER = 2
# Where Lightpanda goes wrong without any sign. A script error is as often the page's own.
_SILENT_GAPS = {Reason.CANVAS, Reason.SERVICE_WORKER}


class AuditRecorder(Protocol):
    """Where the auditor's results become durable."""

    def record_verdict(self, template: int, tier: Tier) -> None: ...

    def record_unproven(self, template: int, unproven: bool) -> None: ...

    def count(self, name: str) -> None: ...


class _AuditSubject(NamedTuple):
    """A page that passed the validity checks, and the tier that gave it."""

    routing: RoutingState
    template: TemplateState
    page: Page
    tier: Tier
    doubts: frozenset[str] = frozenset()
    """For a page from Lightpanda, the kinds of reason to check it in Chromium."""


class TemplateAuditor:
    """Finds the pages that look whole but are not, by auditing a few of each template.

    An audit renders a page at a higher tier and compares the two. If the lower tier missed
    something, the template is promoted: its other pages skip that tier. Without a ``plan``
    there are no audits, and the tier memory is trusted as it is.
    """

    def __init__(
        self,
        renderer: TierRenderer,
        plan: AuditPlan | None,
        memory: TierMemory,
        recorder: AuditRecorder,
    ) -> None:
        self.templates: OrderedDict[int, TemplateState] = OrderedDict()
        """By id, the least recently used first."""
        self.min_tiers: dict[int, Tier] = {}
        """The templates that this job has promoted, and to which tier."""
        self.unproven: set[int] = set()
        """The templates whose audits of HTTP pages have all had a failed request."""
        self.max_waiting = 32
        """Pages that may wait for a verdict. The rest are committed as provisional."""
        self._renderer = renderer
        self._plan = plan
        self._memory = memory
        self._recorder = recorder
        self._families = TemplateFamilyCache()
        self._clean_pages = CleanPageSampler()
        self._waiting = 0

    async def template_of(
        self, routing: RoutingState, fingerprint: TemplateFingerprint, *, valid: bool
    ) -> TemplateState:
        """The fetched page's template. A ``valid`` page may join another of its family."""
        assert routing.fetched
        key, host = fingerprint.template, host_of(routing.fetched.url)
        is_new = key not in self.templates and key not in self.min_tiers
        if is_new and valid and (family := self._families.find(fingerprint.family)):
            if not family.scripts_read.is_set():
                await routing.context.announce_held()
                await family.scripts_read.wait()
            key = family.template_for(routing.fetched, key)
        template = self.state_of(key, host, fingerprint.family)
        routing.records_doubts = self._plan is not None and needs_evidence(template, valid=valid)
        return template

    def state_of(self, key: int, host: str, family: int) -> TemplateState:
        """The template with this id. A new one starts from what the tier memory recalls."""
        if template := self.templates.get(key):
            self.templates.move_to_end(key)
            return template
        template = TemplateState(key, host, family, self.min_tiers.get(key, Tier.HTTP))
        template.recalled = self._memory.recall(host, key)
        # The run that promoted it may have been killed before it told the memory.
        for tier in Tier:
            if (template.recalled or Tier.HTTP).rank <= tier.rank < template.min_tier.rank:
                self._memory.note(host, key, tier, ok=False)
        if template.recalled is Tier.CHROMIUM:
            template.lightpanda_misses = SKIP_LIGHTPANDA_AFTER
        self.templates[key] = template
        if len(self.templates) > _TEMPLATES_KEPT:
            self.templates.popitem(last=False)
        return template

    def promote(self, key: int, tier: Tier) -> None:
        """Take up a verdict that another worker has reached."""
        if self.min_tiers.get(key, Tier.HTTP).rank < tier.rank:
            self.min_tiers[key] = tier
            if template := self.templates.get(key):
                template.min_tier = tier

    async def verify(
        self, routing: RoutingState, template: TemplateState, page: Page
    ) -> Escalation | None:
        """Audit a page that looks whole, or go by its template. Returns why it is not whole."""
        route, tier = routing.route, routing.route.tier
        if tier.rank < template.min_tier.rank:
            return Escalation(tier, Reason.TEMPLATE)
        subject = _AuditSubject(routing, template, page, tier)
        if tier is Tier.LIGHTPANDA and (escalation := await self._check_gaps(subject)):
            return escalation
        template.seen[tier] += 1
        remembered = tier is Tier.HTTP and template.recalled not in (None, Tier.HTTP)
        if self._plan is None:
            return Escalation(tier, Reason.MEMORY) if remembered else None
        if tier is Tier.LIGHTPANDA and routing.rendering:
            subject = subject._replace(doubts=doubts_about(routing.rendering, template))
            if not subject.doubts and self._is_excused(subject):
                return None
        if self._is_due(self._plan, subject) or remembered:
            if miss := await self._audit(self._plan, subject):
                return Escalation(tier, Reason.MEMORY if remembered else Reason.AUDIT, miss)
        elif tier not in template.passed:
            await self._await_verdict(subject)
        if escalation := await self._check_mounts(self._plan, subject):
            return escalation
        if tier.rank < template.min_tier.rank:
            return Escalation(tier, Reason.TEMPLATE)  # It was promoted while this page waited.
        if tier in template.suspected and not routing.renderings.keys() - {tier}:
            return Escalation(tier, Reason.FAILED_REQUEST, "an audit that had one found more")
        if self._is_unproven(subject):
            route.incomplete = Reason.FAILED_REQUEST
        elif tier not in template.passed:
            route.provisional = bool(template.pending.get(tier))
            route.unaudited = not route.provisional
        return None

    def _is_unproven(self, subject: _AuditSubject) -> bool:
        _, template, _, tier, _ = subject
        return tier is Tier.HTTP and template.id in self.unproven and tier not in template.passed

    def _is_excused(self, subject: _AuditSubject) -> bool:
        is_free = Tier.CHROMIUM in subject.routing.renderings
        return not is_free and self._clean_pages.excuses(subject.template)

    def _is_due(self, plan: AuditPlan, subject: _AuditSubject) -> bool:
        routing, template, page, tier, _ = subject
        if any(other.rank > tier.rank for other in routing.renderings):
            return True  # It has been rendered already, so the audit is free.
        higher = (other for other in Tier if other.rank > tier.rank)
        usable = (not self._renderer.why_unusable(routing, other) for other in higher)
        if tier is Tier.HTTP and has_route(page.url):
            return any(usable)  # The server never saw the route, so no other page speaks for it.
        if template.postpones_audit(tier):
            return False
        seen, audits = template.seen[tier], template.audits[tier]
        if len(page.body) > _LARGE_BYTES and audits and tier is Tier.HTTP:
            markup = len(page.body) - sum(len(script.code) for script in scripts_of(page))
            if markup > _LARGE_BYTES and (tier in template.passed or template.pending.get(tier)):
                return False  # A smaller page will serve as well, for a fraction of the work.
        if tier is Tier.LIGHTPANDA:
            is_sample = plan.due(seen, tier) > plan.due(template.last_audited, tier)
            if is_sample or has_new_doubt(subject.doubts, template):
                audits = 0  # Those of other pages do not speak for this one.
        placeholders = tier is not Tier.HTTP or bool(placeholders_of(page))
        wanted = plan.wants(seen=seen, audits=audits, tier=tier, placeholders=placeholders)
        return wanted and any(usable)

    async def _await_verdict(self, subject: _AuditSubject) -> None:
        """Wait for the audits under way, which spares the site a second request after a miss."""
        audits = set(subject.template.pending.get(subject.tier, ()))
        if audits and self._waiting < self.max_waiting:
            self._waiting += 1
            try:
                if subject.tier is Tier.HTTP:
                    await subject.routing.context.announce_held()
                await asyncio.wait(audits)
            finally:
                self._waiting -= 1

    async def _audit(self, plan: AuditPlan, subject: _AuditSubject) -> str | None:
        """Audit the page on behalf of its template. Returns what the page lacks."""
        plan.spend()
        template = subject.template
        new_doubts = subject.doubts - template.audited_doubts
        template.audited_doubts |= new_doubts
        audited_before = template.last_audited
        if subject.tier is Tier.LIGHTPANDA:
            template.last_audited = template.seen[subject.tier]
        is_clean = subject.tier is Tier.LIGHTPANDA and not subject.doubts
        is_sample = is_clean and self._clean_pages.take_sample()
        with template.auditing(subject.tier):
            async with self._reading_scripts(subject):
                if subject.tier is Tier.HTTP:
                    await subject.routing.context.announce_held()
                conclusive, miss = await self._examine(subject)
            if conclusive:
                plan.learn(miss is not None)
                self._conclude(subject, miss)
            elif subject.routing.failed_request:
                plan.refund()
                template.audited_doubts -= new_doubts
                template.last_audited = audited_before
                self._take_back(subject, miss)
            if is_clean and miss:
                self._clean_pages.distrust()
            elif is_sample and not conclusive:
                self._clean_pages.return_sample()
            return miss

    def _take_back(self, subject: _AuditSubject, miss: str | None) -> None:
        """The audit counts for nothing, and the pages that relied on it are unproven."""
        _, template, _, tier, _ = subject
        template.fail_audit(tier, missed=miss is not None)
        if tier is Tier.HTTP and tier not in template.passed and template.id not in self.unproven:
            self.unproven.add(template.id)
            self._recorder.record_unproven(template.id, True)

    async def _examine(self, subject: _AuditSubject) -> tuple[bool, str | None]:
        """Whether the audit says anything of other pages, and why this one needs a higher tier."""
        compared, miss = await self._compare(subject)
        last = subject.routing.last_rendering
        if last and not compared and last.page.url != subject.page.url:
            # What is wrong with the page that it leads to is the router's to find.
            return False, f"a script leads to {last.page.url}"
        if subject.routing.failed_request:
            if not miss:
                subject.routing.route.incomplete = Reason.FAILED_REQUEST
            return False, miss
        return compared, miss

    @asynccontextmanager
    async def _reading_scripts(self, subject: _AuditSubject) -> AsyncIterator[None]:
        """Have a family's first audit also read the page's script files."""
        routing, template, page, tier, _ = subject
        if tier is not Tier.HTTP or self._families.find(template.family):
            yield
            return
        routing.reads_scripts, family = True, self._families.add(template.family)
        try:
            yield
            if routing.scripts is not None:
                await family.learn(page, template.id, routing.scripts)
            elif routing.failed_request:
                self._families.forget(template.family)
        finally:
            family.scripts_read.set()

    async def _compare(self, subject: _AuditSubject) -> tuple[bool, str | None]:
        """Whether a higher tier gave the page, and what the subject lacks of that."""
        routing, template, page, tier, _ = subject
        by_lightpanda = tier is Tier.HTTP and template.lightpanda_misses < SKIP_LIGHTPANDA_AFTER
        light = await self._reference(routing, Tier.LIGHTPANDA) if by_lightpanda else None
        if light:
            miss = routing.context.missed(page, light.page)
            if miss or not template.suspect_gaps(light.gaps, _HARMLESS_AFTER - 1):
                return True, miss
        if heavy := await self._reference(routing, Tier.CHROMIUM):
            miss = routing.context.missed(page, heavy.page)
            if light and not miss and not (light.failed_request or heavy.failed_request):
                template.harmless_gaps.update(light.gaps.keys())
            return True, miss
        return light is not None, None

    def _conclude(self, subject: _AuditSubject, miss: str | None) -> None:
        """Promote the template after a miss. Otherwise forget any higher tier that was recalled."""
        routing, template, _, tier, _ = subject
        template.pass_audit(tier)
        if tier is Tier.HTTP and template.id in self.unproven:
            self.unproven.remove(template.id)
            self._recorder.record_unproven(template.id, False)
        self._count(miss)
        if miss and tier.above:
            if template.min_tier.rank <= tier.rank:
                logger.info("%s missed %s on %s", tier, miss, routing.context.url)
                self.min_tiers[template.id] = template.min_tier = tier.above
        elif template.min_tier.rank <= tier.rank < (template.recalled or tier).rank:
            self._memory.forget_above(template.host, template.id, tier)
            template.recalled, template.lightpanda_misses = None, 0
        self._recorder.record_verdict(template.id, template.min_tier)

    def _count(self, miss: str | None) -> None:
        self._recorder.count("audits")
        if miss:
            self._recorder.count("misses")

    async def _check_mounts(self, plan: AuditPlan, subject: _AuditSubject) -> Escalation | None:
        """Audit a page with an unusual element that scripts look up, until that proves harmless."""
        routing, template, page, tier, _ = subject
        family = self._families.find(template.family)
        if family is None or tier is not Tier.HTTP or template.min_tier is not Tier.HTTP:
            return None
        mounts = family.mounts
        if routing.renderings:
            if routing.last_rendering and not routing.failed_request:
                mounts.learn(page, missed=False)
            return None
        if mounts.need_audit(page) and plan.has_surplus:
            await routing.context.announce_held()
            async with mounts.lock:
                # The pages ahead may have tested the same element, or spent the budget.
                if mounts.need_audit(page) and plan.has_surplus:
                    plan.spend()
                    conclusive, miss = await self._examine(subject)
                    if not routing.failed_request:
                        mounts.learn(page, missed=conclusive and bool(miss))
                    if conclusive:
                        self._count(miss)
                    if miss:
                        return Escalation(tier, Reason.AUDIT, miss)
        return Escalation(tier, Reason.TEMPLATE) if mounts.are_filled(page) else None

    async def _check_gaps(self, subject: _AuditSubject) -> Escalation | None:
        """Check in Chromium a page that used what Lightpanda lacks, until that proves harmless."""
        routing, template, page, tier, _ = subject
        assert routing.rendering
        gaps = routing.rendering.gaps
        for gap in template.harmful_gaps & gaps.keys():
            return Escalation(tier, gap, gaps[gap])
        if not (suspects := template.suspect_gaps(gaps, _HARMLESS_AFTER)):
            return None
        gap = next((gap for gap in suspects if gap in _SILENT_GAPS), suspects[0])
        heavy = await self._reference(routing, Tier.CHROMIUM)
        if heavy and not routing.context.missed(page, heavy.page):
            if routing.failed_request:
                routing.route.incomplete = Reason.FAILED_REQUEST
            else:
                template.harmless_gaps.update(suspects)
            return None
        if heavy and not routing.failed_request:
            template.harmful_gaps.add(gap)
        return Escalation(tier, gap, gaps[gap]) if heavy or gap in _SILENT_GAPS else None

    async def _reference(self, routing: RoutingState, tier: Tier) -> RenderResult | None:
        """The page at ``tier``, if it is whole enough to judge a lower tier by."""
        rendering = await self._renderer.render(routing, tier)
        if isinstance(rendering, PageError):
            return None
        whole = self._renderer.judge(routing, rendering.page, tier).action is Action.ACCEPT
        assert routing.fetched
        return rendering if whole and not is_wiped(routing.fetched, rendering.page) else None


class ProbeAuditor(TemplateAuditor):
    """Audits every page at every tier, and applies no page's result to another."""

    async def template_of(
        self, routing: RoutingState, fingerprint: TemplateFingerprint, *, valid: bool
    ) -> TemplateState:
        return TemplateState(fingerprint.template, host_of(routing.context.url), fingerprint.family)

    def _is_excused(self, subject: _AuditSubject) -> bool:
        return False

    def _is_due(self, plan: AuditPlan, subject: _AuditSubject) -> bool:
        return True

    async def _compare(self, subject: _AuditSubject) -> tuple[bool, str | None]:
        routing, _, page, tier, _ = subject
        higher = [other for other in Tier if other.rank > tier.rank]
        found = [one for other in higher if (one := await self._reference(routing, other))]
        return bool(found), routing.context.missed(page, found[-1].page) if found else None

    def _conclude(self, subject: _AuditSubject, miss: str | None) -> None:
        subject.template.passed.add(subject.tier)

    def _take_back(self, subject: _AuditSubject, miss: str | None) -> None:
        pass
