"""Escalation, audits and tier memory: the router as a downloader middleware."""

import asyncio
import logging
import re
import sys
from functools import partial

from scrapy import Request
from scrapy import signals as scrapy_signals
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.loader import ItemLoader
from scrapy.selector import Selector

from crawler_project import signals
from crawler_project.browsers.chromium.browser import ChromiumBrowser
from crawler_project.browsers.lightpanda.browser import LightpandaBrowser
from crawler_project.browsers.rendering import Browser, BrowserConfig
from crawler_project.errors import PageError
from crawler_project.extract.css import matches
from crawler_project.frontier import PageVisit
from crawler_project.job.folders import home
from crawler_project.job.options.model import JobOptions
from crawler_project.job.seed_bodies import seed_of
from crawler_project.meta import PART, PLAIN, SEED_BODY, TIER
from crawler_project.middlewares.base import JobMiddleware
from crawler_project.middlewares.frames import FrameCache, FrameFetcher
from crawler_project.middlewares.merged_response import (
    MergedSelector,
    merged_response,
    rendered_response,
)
from crawler_project.middlewares.redirects import RedirectFilter, add_hop
from crawler_project.middlewares.request_context import ScrapyRequestContext, wants_screenshot
from crawler_project.network.failures import own_error
from crawler_project.network.guard import guard_of
from crawler_project.network.responses import page_of, response_of, with_page
from crawler_project.network.tls import tls_of
from crawler_project.reasons import Reason
from crawler_project.session.keeper import SessionKeeper
from crawler_project.store.notes import COUNTS, SHORT_PAGES, UNPROVEN, VERDICTS
from crawler_project.store.values import PageState
from crawler_project.tiers.audit.auditor import ProbeAuditor, TemplateAuditor
from crawler_project.tiers.audit.plan import AuditPlan
from crawler_project.tiers.audit.state_provider import TemplateStateProvider
from crawler_project.tiers.frames import FrameInliner
from crawler_project.tiers.memory import TierMemory
from crawler_project.tiers.renderer import TierRenderer
from crawler_project.tiers.router import TierRouter
from crawler_project.tiers.routing import ROUTE, RoutingState
from crawler_project.tiers.script_gap import script_gap
from crawler_project.tiers.scripts import has_scripts
from crawler_project.tiers.sections import SectionSampler
from crawler_project.tiers.tier import Tier
from crawler_project.tiers.validity.checks import status_error
from crawler_project.tiers.validity.partial import missing_part, never_started
from crawler_project.tiers.validity.short_pages import ShortPageLog, Sightings, short_page
from crawler_project.tiers.validity.verdict import Action, Check, Evidence, Verdict
from crawler_project.tiers.validity.walls import wall
from crawler_project.web import graphql
from crawler_project.web.frames import has_frames
from crawler_project.web.link_rules.routes import has_route, uses_routes
from crawler_project.web.page import Page
from crawler_project.web.pagination.load_more import load_more_url
from crawler_project.web.pagination.next_page import json_of
from crawler_project.web.urls import host_of

logger = logging.getLogger(__name__)

MEMORY_FILE = "tiers.sqlite"
_LARGE_BYTES = 64_000
_FEED = re.compile(rb"\W*(?:<\?[^>]*>\s*)*<(?:rss|feed|urlset|sitemapindex|rdf:RDF)\b")
_ASKED_FOR = {Reason.REQUIRE, Reason.CHECK, Reason.SIGNED_OUT, Reason.PAGE_SCRIPT}
"""A page fails for these only by an option that the user has set."""


class TiersMiddleware(JobMiddleware):
    """Judges each response, and replaces it with a browser's rendering if it is not whole."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        options = self.job.options
        router, audit = options.router, options.router.audit
        config, guard, tls = _browser_config(options), guard_of(crawler), tls_of(crawler)
        browsers: dict[Tier, Browser] = {
            Tier.LIGHTPANDA: LightpandaBrowser(config, guard, tls),
            Tier.CHROMIUM: ChromiumBrowser(config, guard, tls, crawler),
        }
        self._session = SessionKeeper.of(crawler)
        if router.tier_preference != "http":
            self._session.client.browser = browsers[Tier.CHROMIUM]
        checks: list[Check] = list(router.validity.checks)
        if options.browsers.load_more == "auto":
            checks.append(_load_more_link)
        elif options.browsers.load_more:
            checks.append(partial(_load_more, options.browsers.load_more))
        self.renderer = TierRenderer(
            browsers,
            router.validity.min_body_bytes,
            checks,
            router.render_errors,
            turns_pages=not self.job.options.paginate,
            # Another project's spider follows the frames that it wants, and would read them twice.
            inlines_frames=not self.job.is_addon,
        )
        self.renderer.waiting = self.job.waiting
        self._memory = TierMemory(home() / MEMORY_FILE if router.memory else None)
        self._plan = plan = AuditPlan(audit.first, audit.budget) if audit.enabled else None
        kind = ProbeAuditor if self.job.probes else TemplateAuditor
        self._auditor = kind(self.renderer, plan, self._memory, self.frontier)
        if self.job.is_addon:
            self._auditor.max_waiting = sys.maxsize
            if ItemLoader.default_selector_class is Selector:
                # A loader makes a selector of its own, and does not ask the response for one.
                ItemLoader.default_selector_class = MergedSelector
        self._router = TierRouter(self.renderer, self._auditor, self._memory)
        self._sampler = SectionSampler(self.renderer)
        self._short_pages = ShortPageLog(
            lambda host, sightings: self.frontier.set_note(SHORT_PAGES.note(host), sightings)
        )
        self._large_page_lock = asyncio.Lock()
        """Large pages that arrive together are parsed in turn, so that few trees live at once."""
        self._frames = FrameCache()
        self._provider = TemplateStateProvider(self._auditor, self._memory)
        self.frontier.share_host_state("tiers", self._provider)
        crawler.signals.connect(self._open, signals.job_opened)
        crawler.signals.connect(self._memory.flush, signals.job_ticked)
        crawler.signals.connect(self._count_restarts, signals.job_ticked)
        crawler.signals.connect(self._count_short_page, signals.page_finished)
        crawler.signals.connect(self._close, scrapy_signals.spider_closed)

    async def _open(self) -> None:
        verdicts = await self.frontier.store.verdicts()
        self._auditor.min_tiers = {key: tier for key, tier in verdicts.items() if tier.rank}
        await self.frontier.follow_notes(VERDICTS, self._provider.apply_verdict)
        await self.frontier.follow_notes(UNPROVEN, self._provider.apply_unproven)
        await self.frontier.follow_notes(SHORT_PAGES, self._restore_short_pages)
        await self.frontier.follow_notes(COUNTS, self._recount)

    def _restore_short_pages(self, host: str, sightings: Sightings) -> None:
        if (repeats := self._short_pages.restore(host, sightings)) and not self.job.is_addon:
            self.frontier.repair(repeats)

    def _recount(self, _: str, gained: dict[str, int]) -> None:
        if plan := self._plan:
            plan.recount(pages=gained["done"], audits=gained["audits"], misses=gained["misses"])

    def _count_restarts(self) -> None:
        for tier, browser in self.renderer.browsers.items():
            self.crawler.stats.set_value(f"browser/restart_count/{tier}", browser.restarts)

    async def _close(self) -> None:
        self._memory.close()
        await self.renderer.close()

    async def process_response(self, request: Request, response: Response) -> Response:
        visit = self.frontier.visit_of(request)
        if visit is None or "rendered" in response.flags:
            return response
        if self.job.is_addon and _nesting_error(response):
            logger.warning("%s goes to its callback as HTTP gave it (too_deep)", response.url)
            visit.result.reason = Reason.TOO_DEEP
            response.flags += ["incomplete", Reason.TOO_DEEP.value]
            return response
        if self.job.is_addon and not self._is_for_tiers(request, response):
            return response
        if PLAIN.of(request):
            if PART.of(request):
                await self._session.vet_file(visit, page_of(response))
            if error := status_error(response.status):
                raise error
            return response
        if too_deep := _nesting_error(response):
            raise status_error(response.status) or too_deep
        if not self.job.is_addon and (errors := self._graphql_errors(request, response)):
            logger.warning("%s gave errors with its data: %r", request.url, errors)
            response = await self._route(visit, response)
            visit.result.reason = request.meta[ROUTE].incomplete = Reason.API_ERROR
            return response
        return await self._route(visit, response)

    def _graphql_errors(self, request: Request, response: Response) -> str | None:
        """The errors of a reply that has data too. Raises ``PageError`` if it has none."""
        seed = seed_of(request, self.job.options)
        if not (seed or graphql.request_in(request.url)):
            return None
        if (errors := graphql.reply_errors(json_of(page_of(response)))) is None:
            return None
        message = (seed.without_secrets(errors.message) if seed else errors.message)[:400]
        if error := status_error(response.status):
            error.detail += f": {message}"
            raise error
        if not errors.has_data:
            raise PageError(Reason.API_ERROR, message)
        return message

    async def process_exception(self, request: Request, exception: Exception) -> Response | None:
        visit = self.frontier.visit_of(request)
        malformed = (error := own_error(exception)) and error.reason is Reason.MALFORMED_REPLY
        can_navigate = _is_get(request) and self._forced(request) in (None, Tier.CHROMIUM)
        if visit and malformed and can_navigate:
            return None if PLAIN.of(request) else await self._route(visit, None)
        return None

    def _is_for_tiers(self, request: Request, response: Response) -> bool:
        """Whether to judge an add-on spider's response. Its own project handles error statuses."""
        if not response.url.startswith("http"):
            return False
        page = page_of(response)
        if self._needs_tab(request, page):
            return True
        if page.is_html and (_FEED.match(page.body) or json_of(page) is not None):
            return False  # Data with the wrong type, whose strings may quote a script.
        return self.renderer.is_success(page) or bool(wall(page))

    def _needs_tab(self, request: Request, page: Page) -> bool:
        """Whether an add-on request names a browser for a reply that the router would not render.

        scrapy-playwright opens any reply, so its page methods run and its callback gets the page.
        """
        is_named = request.meta.get("playwright") or TIER.of(request) not in (None, "auto", "http")
        if not (self.job.is_addon and is_named) or 300 <= page.status < 400 or wall(page):
            return False
        if page.is_html:
            return not self.renderer.is_success(page)
        return page.is_json or page.content_type == "text/plain" or "/xml" in page.content_type

    def _forced(self, request: Request) -> Tier | None:
        if request.meta.get("playwright"):
            return Tier.CHROMIUM
        name = TIER.of(request) or self.job.options.router.tier_preference
        if name != "auto":
            return Tier(name)
        # Lightpanda has no layout, so a script may do less there with nothing to show it.
        needs_chromium = self.job.options.browsers.script or wants_screenshot(self.job, request)
        return Tier.CHROMIUM if needs_chromium else None

    async def _route(
        self, visit: PageVisit, response: Response | None, *, is_excused: bool = False
    ) -> Response:
        request, result = visit.request, visit.result
        frames = FrameFetcher(self.crawler, request, self._frames)
        context = ScrapyRequestContext(self.crawler, visit, response, frames)
        routing = RoutingState(context, page_of(response) if response else None)
        routing.can_navigate = _is_get(request)
        route = request.meta[ROUTE] = routing.route
        if routing.fetched and not is_excused:
            is_excused = await self._session.vet_reply(visit, routing.fetched)
        context.is_excused = is_excused
        if response and len(response.body) > _LARGE_BYTES:
            async with self._large_page_lock:
                await asyncio.sleep(0)
        try:
            router, tier = self._router, self._forced(request)
            async with self.job.deadline():
                if tier and routing.fetched and self._needs_tab(request, routing.fetched):
                    page = await router.render_unjudged(routing, tier)
                else:
                    await _add_frames(routing, tier, inlines=not self.job.is_addon)
                    page = await (router.force(routing, tier) if tier else router.choose(routing))
                    self._flag(visit, routing, page)
                may_sample = tier is not Tier.HTTP and PART not in request.meta
                if may_sample and self._samples_sections(routing, page):
                    links = await self.frontier.unseen(self.job.links.read(page))
                    route.sections = await self._sampler.sections(routing, page, links, context.at)
        except PageError as error:
            last = routing.last_rendering.page if routing.last_rendering else routing.fetched
            if await self._session.vet_failure(visit, last, unmatched=context.lacks_check):
                return await self._route(visit, response, is_excused=True)
            if not (response and self._may_fall_back(visit, routing, error)):
                raise
            return self._fall_back(visit, routing, response, error)
        finally:
            route = request.meta[ROUTE]
            result.tier = route.tier
            result.escalations = [escalation.reason for escalation in route.escalations]
        self._session.accept(visit, page, routing.fetched)
        if not self.job.is_addon:
            # A page with a template may be repaired, and another project's callback runs once.
            result.template, result.provisional = route.template, route.provisional
            route.script_gap = script_gap(routing, page)
        result.status_code, result.reason = page.status, route.incomplete
        if routing.rendering is None:
            assert response
            return response if page is page_of(response) else with_page(response, page)
        context.adopt(routing.rendering)
        route.more_url, route.screenshot = routing.rendering.more_url, routing.rendering.screenshot
        if not self.job.is_addon:
            response = response_of(page, response)
        else:
            # A merge takes seconds for a page of megabytes.
            build = rendered_response if tier else merged_response
            response = await asyncio.to_thread(build, routing.rendering, response)
            response.flags += ["playwright"] if request.meta.get("playwright") else []
            response.flags += ["incomplete", route.incomplete.value] if route.incomplete else []
        if self.job.links.link(response.url).id != self.job.links.link(request.url).id:
            if isinstance(self.crawler.spider, RedirectFilter):
                add_hop(request, "script", page.url)
                self.crawler.spider.vet_redirect(visit, page.url)
            request.meta["redirect_urls"] = [*request.meta.get("redirect_urls", ()), request.url]
        return response

    def _may_fall_back(self, visit: PageVisit, routing: RoutingState, error: PageError) -> bool:
        """Whether a spider gets the HTTP response of a page that no tier gave whole."""
        if not self.job.is_addon or routing.fetched is None:
            return False
        request, route = visit.request, routing.route
        if not routing.fetched.is_html:
            return not request.meta.get("playwright_include_page")
        reasons = {error.reason, *(escalation.reason for escalation in route.escalations)}
        is_unmet = error.reason in _ASKED_FOR or (
            reasons & _ASKED_FOR and routing.context.missing(routing.fetched)
        )
        if is_unmet or self._forced(request) not in (None, Tier.HTTP):
            return False
        may_retry = _is_get(request) and visit.lease.attempts < self.frontier.retries_of(request)
        return not (error.transient and may_retry)

    def _fall_back(
        self, visit: PageVisit, routing: RoutingState, response: Response, error: PageError
    ) -> Response:
        """The response as it came, with why it may not be the whole page."""
        logger.warning("%s goes to its callback as HTTP gave it (%s)", response.url, error)
        self.crawler.stats.inc_value(f"tiers/fallback_count/{error.reason}")
        routing.route.tier = Tier.HTTP
        visit.result.reason = routing.route.incomplete = error.reason
        response.flags += ["incomplete", error.reason.value]
        return response

    def _flag(self, visit: PageVisit, routing: RoutingState, page: Page) -> None:
        """Note why an accepted page may not be whole. Raises ``PageError`` if it proves a wall."""
        route = routing.route
        if rendering := routing.rendering:
            failed = Reason.FAILED_REQUEST if rendering.failed_request else None
            route.incomplete = route.incomplete or rendering.cut_short or failed
        route.incomplete = route.incomplete or missing_part(page)
        if rendering and not route.incomplete and never_started(page):
            route.incomplete = Reason.SPA_SHELL
        # A shell that was not rendered is the same everywhere, and so are one document's routes.
        # So may the answers to several bodies be, such as "nothing found".
        is_alike = has_route(visit.lease.url) or SEED_BODY in visit.request.meta
        if route.incomplete or is_alike or not (short := short_page(page)):
            return
        route.incomplete = self._short_pages.judge(host_of(visit.lease.url), short)
        if route.incomplete is not Reason.REPEATED_PAGE:
            route.short_page = short.digest

    def _count_short_page(self, visit: PageVisit) -> None:
        """A page is counted in the commit that holds its record, so a repair cannot miss it."""
        route, lease = ROUTE.of(visit.request), visit.lease
        was_read = visit.result.state in (PageState.DONE, PageState.JOINED)
        if route and route.short_page and was_read:
            repeats = self._short_pages.add(host_of(lease.url), route.short_page, lease.id)
            if not self.job.is_addon:
                self.frontier.repair(repeats)

    def _samples_sections(self, routing: RoutingState, page: Page) -> bool:
        job, route = self.job, routing.route
        if not job.follows_links or job.options.crawl.dedupe is False or route.incomplete:
            return False
        # Behind a wall, the fetched document is the wall's.
        walled = any(step.reason is Reason.BOT_WALL for step in route.escalations)
        return not walled and uses_routes(page) and job.gives_records(page.url)


async def _add_frames(routing: RoutingState, forced: Tier | None, *, inlines: bool) -> None:
    """Put its frames into the fetched page, so that the checks and audits see them too."""
    page = routing.fetched
    if page and has_frames(page) and not (status_error(page.status) or wall(page)):
        if forced is Tier.HTTP or not inlines:
            routing.route.incomplete = Reason.FRAME
        elif not forced:
            routing.fetched = await FrameInliner(routing.context.frames).inline(page)


def _nesting_error(response: Response) -> PageError | None:
    page = page_of(response)
    return page.nesting_error if page.is_html else None


def _is_get(request: Request) -> bool:
    return request.method in ("GET", "HEAD") and not request.body


def _browser_config(options: JobOptions) -> BrowserConfig:
    return BrowserConfig(
        **options.browsers.model_dump(mode="json", exclude={"script"}),
        loads_images="screenshot" in options.content,
        verify_tls=options.http.verify_tls,
        ca_file=str(options.http.ca_file) if options.http.ca_file else None,
    )


def _load_more_link(evidence: Evidence) -> Verdict | None:
    """Only a click shows whether a script handles it."""
    page = evidence.page
    if evidence.tier is Tier.HTTP and has_scripts(page) and load_more_url(page):
        return Verdict(Action.ESCALATE, Reason.LOAD_MORE, 'a link that is worded like "Load more"')
    return None


def _load_more(selector: str, evidence: Evidence) -> Verdict | None:
    if evidence.tier is Tier.HTTP and matches(evidence.page, selector):
        return Verdict(Action.ESCALATE, Reason.LOAD_MORE, selector)
    return None
