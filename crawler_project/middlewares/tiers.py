"""Escalation, audits and tier memory: the router as a downloader middleware."""

import asyncio
import sys
from functools import partial

from scrapy import Request
from scrapy import signals as scrapy_signals
from scrapy.crawler import Crawler
from scrapy.http import Response

from crawler_project import signals
from crawler_project.errors import PageError, SignedOutError
from crawler_project.extract.css import matches
from crawler_project.frontier.roster import COUNTS, VERDICTS
from crawler_project.frontier.visit import Visit
from crawler_project.job.folders import home
from crawler_project.job.options import Options
from crawler_project.meta import PLAIN, ROUTE, TIER
from crawler_project.middlewares.base import JobMiddleware
from crawler_project.middlewares.errand import RequestErrand
from crawler_project.middlewares.redirects import Bounded
from crawler_project.reasons import Reason
from crawler_project.responses import page_of, response_of
from crawler_project.tiers.audit_plan import AuditPlan
from crawler_project.tiers.auditor import Auditor, Prober
from crawler_project.tiers.browsers.chromium import Chromium
from crawler_project.tiers.browsers.lightpanda import Lightpanda
from crawler_project.tiers.browsers.rendering import Browser, BrowserOptions
from crawler_project.tiers.engines import Engines
from crawler_project.tiers.lore import Lore
from crawler_project.tiers.memory import TierMemory
from crawler_project.tiers.router import Router
from crawler_project.tiers.tier import Tier
from crawler_project.tiers.trip import Trip
from crawler_project.tiers.validity import status_error
from crawler_project.tiers.verdict import Action, Check, Evidence, Verdict
from crawler_project.tiers.walls import wall
from crawler_project.web.page import Page

MEMORY_FILE = "tiers.sqlite"
_LARGE_BYTES = 64_000


class TiersMiddleware(JobMiddleware):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        options = self.job.options
        router, audit = options.router, options.router.audit
        for_browsers = _browser_options(options)
        browsers: dict[Tier, Browser] = {
            Tier.LIGHTPANDA: Lightpanda(for_browsers, self.job.guard),
            Tier.CHROMIUM: Chromium(for_browsers, self.job.guard, crawler),
        }
        checks: list[Check] = list(router.validity.checks)
        if options.browsers.load_more not in (None, "auto"):
            checks.append(partial(_load_more, options.browsers.load_more))
        self.engines = Engines(browsers, router.validity.min_body_bytes, checks)
        self._memory = TierMemory(home() / MEMORY_FILE if router.memory else None)
        plan = AuditPlan(audit.first, audit.budget) if audit.enabled else None
        kind = Prober if self.job.probes else Auditor
        self._auditor = kind(self.engines, plan, self._memory, self.frontier.ledger)
        if self.job.is_foreign:
            self._auditor.max_waiting = sys.maxsize
        self._router = Router(self.engines, self._auditor, self._memory)
        self._large_turn = asyncio.Lock()
        """Large pages that arrive together are parsed in turn, so that few trees live at once."""
        ledger, lore = self.frontier.ledger, Lore(self._auditor, self._memory)
        ledger.topics["tiers"], ledger.listeners[VERDICTS] = lore, lore.hear_verdict
        if plan:
            ledger.listeners[COUNTS] = lambda _, gained: plan.recount(
                pages=gained["done"], audits=gained["audits"], misses=gained["misses"]
            )
        crawler.signals.connect(self._open, signals.job_opened)
        crawler.signals.connect(self._memory.flush, signals.job_ticked)
        crawler.signals.connect(self._count_restarts, signals.job_ticked)
        crawler.signals.connect(self._close, scrapy_signals.spider_closed)

    async def _open(self) -> None:
        verdicts = await self.frontier.store.verdicts()
        self._auditor.floors = {key: tier for key, tier in verdicts.items() if tier.rank}

    def _count_restarts(self) -> None:
        for tier, browser in self.engines.browsers.items():
            self.crawler.stats.set_value(f"browser/restart_count/{tier}", browser.restarts)

    async def _close(self) -> None:
        self._memory.close()
        await self.engines.close()

    async def process_response(self, request: Request, response: Response) -> Response:
        visit = self.frontier.visits.get(request)
        if visit is None or "rendered" in response.flags:
            return response
        if self.job.is_foreign and not _is_for_tiers(response):
            return response
        if request.meta.get(PLAIN):
            if error := status_error(response.status):
                raise error
            return response
        return await self._route(visit, response)

    async def process_exception(self, request: Request, exception: Exception) -> Response | None:
        visit = self.frontier.visits.get(request)
        malformed = isinstance(exception, PageError) and exception.reason is Reason.MALFORMED_REPLY
        if visit and malformed and self._forced(request) in (None, Tier.CHROMIUM):
            return None if request.meta.get(PLAIN) else await self._route(visit, None)
        return None

    def _forced(self, request: Request) -> Tier | None:
        if request.meta.get("playwright"):
            return Tier.CHROMIUM
        name = request.meta.get(TIER) or self.job.options.router.tier_preference
        return None if name == "auto" else Tier(name)

    async def _route(self, visit: Visit, response: Response | None) -> Response:
        request, result = visit.request, visit.result
        errand = RequestErrand(self.crawler, visit, response)
        trip = Trip(errand, page_of(response) if response else None)
        route = request.meta[ROUTE] = trip.route
        if response and len(response.body) > _LARGE_BYTES:
            async with self._large_turn:
                await asyncio.sleep(0)
        try:
            page = await self._travel(trip, self._forced(request))
        except PageError:
            refused = response is not None and response.status == 401
            if self.job.options.session.check and (errand.signed_out or refused):
                raise SignedOutError(request.url) from None
            raise
        finally:
            result.tier = route.tier
            result.escalations = [escalation.reason for escalation in route.escalations]
        if not self.job.is_foreign:
            # A page with a template may be repaired, and another project's callback runs once.
            result.template, result.provisional = route.template, route.provisional
        result.status_code = page.status
        if trip.rendering is None:
            assert response
            return response
        failed = Reason.FAILED_REQUEST if trip.rendering.failed_request else None
        route.incomplete = route.incomplete or trip.rendering.cut_short or failed
        errand.adopt(trip.rendering)
        if self.job.links.link(page.url).id != self.job.links.link(request.url).id:
            if isinstance(self.crawler.spider, Bounded):
                self.crawler.spider.vet_redirect(visit, page.url)
            request.meta["redirect_urls"] = [*request.meta.get("redirect_urls", ()), request.url]
        return response_of(page, response)

    async def _travel(self, trip: Trip, forced: Tier | None) -> Page:
        async with self.job.deadline():
            return await (self._router.force(trip, forced) if forced else self._router.choose(trip))


def _is_for_tiers(response: Response) -> bool:
    """Another project handles statuses itself."""
    on_the_web = response.url.startswith("http")
    return on_the_web and (200 <= response.status < 300 or bool(wall(page_of(response))))


def _browser_options(options: Options) -> BrowserOptions:
    return BrowserOptions(
        **options.browsers.model_dump(mode="json"),
        verify_tls=options.http.verify_tls,
        ca_file=str(options.http.ca_file) if options.http.ca_file else None,
    )


def _load_more(selector: str, evidence: Evidence) -> Verdict | None:
    if evidence.tier is Tier.HTTP and matches(evidence.page, selector):
        return Verdict(Action.ESCALATE, Reason.LOAD_MORE, selector)
    return None
