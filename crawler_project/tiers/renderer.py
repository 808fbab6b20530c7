"""Keeps one rendering of a page for each browser, and runs the validity checks on the result."""

import asyncio
import logging
import time
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, nullcontext
from dataclasses import replace
from functools import partial

from crawler_project.browsers.rendering import (
    Browser,
    PageReplacedError,
    RenderRequest,
    RenderResult,
)
from crawler_project.errors import PageError
from crawler_project.reasons import Reason
from crawler_project.tiers.frames import FrameInliner
from crawler_project.tiers.retries import RenderRetrier
from crawler_project.tiers.routing import RoutingState
from crawler_project.tiers.scripts import has_scripts
from crawler_project.tiers.templates.placeholders import has_empty_content
from crawler_project.tiers.tier import Tier
from crawler_project.tiers.validity.checks import judge
from crawler_project.tiers.validity.verdict import Check, Evidence, Verdict
from crawler_project.web.page import Page
from crawler_project.web.urls import origin_of

logger = logging.getLogger(__name__)


class TierRenderer:
    """The router's and the auditor's access to the browsers and the validity checks."""

    def __init__(
        self,
        browsers: Mapping[Tier, Browser],
        min_body_bytes: int,
        checks: Sequence[Check],
        render_errors: Collection[int] = (),
        *,
        turns_pages: bool = True,
        inlines_frames: bool = True,
    ) -> None:
        self.browsers = browsers
        self.retrier = RenderRetrier()
        self.waiting: Callable[[], AbstractAsyncContextManager[None]] = nullcontext
        """Surrounds each wait for a browser, or for another try in one."""
        self._render_errors = render_errors
        self._turns_pages = turns_pages
        self._inlines_frames = inlines_frames
        self._min_body_bytes = min_body_bytes
        self._checks = checks
        self._logged: set[str] = set()

    def judge(self, routing: RoutingState, page: Page, tier: Tier) -> Verdict:
        """The verdict of the validity checks on a page that ``tier`` gave."""
        is_success = self.is_success(page)
        evidence = Evidence(
            page=page,
            tier=tier,
            min_body_bytes=self._min_body_bytes,
            missing=routing.context.missing(page) if is_success else (),
            turns_pages=self._turns_pages,
        )
        return judge(evidence, self._checks, any_status=is_success)

    def is_success(self, page: Page) -> bool:
        """Whether the status is 2xx, or one of ``render_errors`` on a page that may be an app."""
        if page.status in self._render_errors:
            return page.is_html and (page.rendered or has_scripts(page))
        return 200 <= page.status < 300

    def why_unusable(self, routing: RoutingState, tier: Tier) -> str | None:
        """Why the browser cannot be used. Each cause is logged once."""
        problem = self.browsers[tier].why_unusable(routing.context.user_agent)
        if problem and problem not in self._logged:
            self._logged.add(problem)
            logger.warning("Going on without the %s tier: %s", tier, problem)
        return problem

    async def render(self, routing: RoutingState, tier: Tier) -> RenderResult | PageError:
        """The fetched page as the browser renders it, or the error. Either is kept for reuse."""
        if tier not in routing.renderings:
            attempt = partial(self._attempt, routing, tier, routing.fetched)
            async with self.waiting():
                outcome = await self.retrier.run(routing.context, attempt)
            if isinstance(outcome, PageError) and outcome.reason is Reason.BROWSER_CRASH:
                # The body is at hand, so another try costs the site nothing.
                async with self.waiting():
                    await self.retrier.run(routing.context, attempt)
        return routing.renderings[tier]

    async def navigate(self, routing: RoutingState) -> RenderResult | PageError:
        """The page as Chromium gets it by asking the site itself."""
        async with self.waiting():
            return await self.retrier.run(routing.context, partial(self._navigate, routing))

    async def _navigate(self, routing: RoutingState) -> RenderResult | PageError:
        async with routing.context.navigation():
            return await self._attempt(routing, Tier.CHROMIUM, None)

    async def _attempt(
        self, routing: RoutingState, tier: Tier, page: Page | None
    ) -> RenderResult | PageError:
        started = time.monotonic()
        try:
            if problem := self.why_unusable(routing, tier):
                raise PageError(Reason.BROWSER_MISSING, problem)
            request = replace(
                routing.context.render_request(page),
                reads_controls=routing.reads_controls,
                turns_pages=self._turns_pages,
                reads_scripts=routing.reads_scripts and tier is Tier.LIGHTPANDA,
                records_doubts=routing.records_doubts,
                expected_seconds=last.seconds if (last := routing.last_rendering) else 0,
            )
            routing.renderings[tier] = await self._render_with_frames(routing, tier, request)
            routing.route.seconds[tier] = time.monotonic() - started
        except PageError as error:
            routing.renderings[tier] = error
        return routing.renderings[tier]

    async def _render_with_frames(
        self, routing: RoutingState, tier: Tier, request: RenderRequest
    ) -> RenderResult:
        browser = self.browsers[tier]

        async def render_frame(frame: Page) -> RenderResult:
            headers = request.headers if origin_of(frame.url) == origin_of(request.url) else {}
            alone = replace(request, url=frame.url, document=frame, wait_for=(), meta={})
            alone = replace(alone, script=None, wants_screenshot=False, clicks_links=False)
            return _with_suspect_blamed(await browser.render(replace(alone, headers=headers)))

        async with self.waiting():
            try:
                rendering = await browser.render(request)
            except PageReplacedError:
                rendering = await browser.render(replace(request, clicks_links=False))
        inliner = FrameInliner(routing.context.frames, render_frame)
        page = rendering.page
        if self._inlines_frames:
            page = await inliner.inline(page, rendering.frames)
        return _with_suspect_blamed(replace(rendering, page=page, frames=()))

    async def close(self) -> None:
        await asyncio.gather(*(browser.close() for browser in self.browsers.values()))


def _with_suspect_blamed(rendering: RenderResult) -> RenderResult:
    """Whole pages have dead scripts and empty elements, but a page with both is unproven."""
    if rendering.outage or not rendering.suspects:
        return rendering
    if not (rendering.failed_request or has_empty_content(rendering.page)):
        return rendering
    suspect = max(rendering.suspects, key=lambda one: one.transient)
    outage = suspect if suspect.transient else None
    return replace(rendering, failed_request=str(suspect), outage=outage)
