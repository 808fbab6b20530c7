"""The two browsers, each used at most once for a page, and the judging of what they give."""

import asyncio
import logging
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace

from crawler_project.browsers.rendering import Browser, RenderResult
from crawler_project.errors import PageError
from crawler_project.reasons import Reason
from crawler_project.tiers.routing import RoutingState
from crawler_project.tiers.tier import Tier
from crawler_project.tiers.validity.checks import judge
from crawler_project.tiers.validity.verdict import Check, Evidence, Verdict
from crawler_project.web.page import Page

logger = logging.getLogger(__name__)


class TierRenderer:
    def __init__(
        self, browsers: Mapping[Tier, Browser], min_body_bytes: int, checks: Sequence[Check]
    ) -> None:
        self.browsers = browsers
        self._min_body_bytes = min_body_bytes
        self._checks = checks
        self._said: set[str] = set()

    def judge(self, routing: RoutingState, page: Page, tier: Tier) -> Verdict:
        missing = routing.context.missing(page)
        evidence = Evidence(
            page=page, tier=tier, min_body_bytes=self._min_body_bytes, missing=missing
        )
        return judge(evidence, self._checks)

    def why_unusable(self, routing: RoutingState, tier: Tier) -> str | None:
        """Why the browser cannot be used. Each cause is logged once."""
        obstacle = self.browsers[tier].why_unusable(routing.context.user_agent)
        if obstacle and obstacle not in self._said:
            self._said.add(obstacle)
            logger.warning("Going on without the %s tier: %s", tier, obstacle)
        return obstacle

    async def render(self, routing: RoutingState, tier: Tier) -> RenderResult | PageError:
        """The fetched page in a browser."""
        if tier not in routing.renderings:
            outcome = await self._attempt(routing, tier, routing.fetched)
            if isinstance(outcome, PageError) and outcome.reason is Reason.BROWSER_CRASH:
                # The body is at hand, so another try costs the site nothing.
                await self._attempt(routing, tier, routing.fetched)
        return routing.renderings[tier]

    async def navigate(self, routing: RoutingState) -> RenderResult | PageError:
        """The page as Chromium gets it by asking the site itself."""
        async with routing.context.navigation():
            return await self._attempt(routing, Tier.CHROMIUM, None)

    async def _attempt(
        self, routing: RoutingState, tier: Tier, page: Page | None
    ) -> RenderResult | PageError:
        started = time.monotonic()
        try:
            if obstacle := self.why_unusable(routing, tier):
                raise PageError(Reason.BROWSER_MISSING, obstacle)
            order = replace(
                routing.context.render_request(page),
                reads_scripts=routing.reads_scripts and tier is Tier.LIGHTPANDA,
                expected_seconds=last.seconds if (last := routing.last_rendering) else 0,
            )
            routing.renderings[tier] = await self.browsers[tier].render(order)
            routing.route.seconds[tier] = time.monotonic() - started
        except PageError as error:
            routing.renderings[tier] = error
        return routing.renderings[tier]

    async def close(self) -> None:
        await asyncio.gather(*(browser.close() for browser in self.browsers.values()))
