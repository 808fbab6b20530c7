"""The two browsers, each used at most once for a page, and the judging of what they give."""

import asyncio
import logging
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace

from crawler_project.errors import PageError
from crawler_project.reasons import Reason
from crawler_project.tiers.browsers.rendering import Browser, Rendering
from crawler_project.tiers.tier import Tier
from crawler_project.tiers.trip import Trip
from crawler_project.tiers.validity import judge
from crawler_project.tiers.verdict import Check, Evidence, Verdict
from crawler_project.web.page import Page

logger = logging.getLogger(__name__)


class Engines:
    def __init__(
        self, browsers: Mapping[Tier, Browser], min_body_bytes: int, checks: Sequence[Check]
    ) -> None:
        self.browsers = browsers
        self._min_body_bytes = min_body_bytes
        self._checks = checks
        self._said: set[str] = set()

    def judge(self, trip: Trip, page: Page, tier: Tier) -> Verdict:
        missing = trip.errand.missing(page)
        evidence = Evidence(
            page=page, tier=tier, min_body_bytes=self._min_body_bytes, missing=missing
        )
        return judge(evidence, self._checks)

    def obstacle(self, trip: Trip, tier: Tier) -> str | None:
        """Why the browser cannot be used. Each cause is logged once."""
        obstacle = self.browsers[tier].obstacle(trip.errand.user_agent)
        if obstacle and obstacle not in self._said:
            self._said.add(obstacle)
            logger.warning("Going on without the %s tier: %s", tier, obstacle)
        return obstacle

    async def render(self, trip: Trip, tier: Tier) -> Rendering | PageError:
        """The fetched page in a browser."""
        if tier not in trip.renderings:
            outcome = await self._attempt(trip, tier, trip.fetched)
            if isinstance(outcome, PageError) and outcome.reason is Reason.BROWSER_CRASH:
                # The body is at hand, so another try costs the site nothing.
                await self._attempt(trip, tier, trip.fetched)
        return trip.renderings[tier]

    async def navigate(self, trip: Trip) -> Rendering | PageError:
        """The page as Chromium gets it by asking the site itself."""
        async with trip.errand.navigation():
            return await self._attempt(trip, Tier.CHROMIUM, None)

    async def _attempt(self, trip: Trip, tier: Tier, page: Page | None) -> Rendering | PageError:
        started = time.monotonic()
        try:
            if obstacle := self.obstacle(trip, tier):
                raise PageError(Reason.BROWSER_MISSING, obstacle)
            order = replace(
                trip.errand.order(page),
                reads_scripts=trip.reads_scripts and tier is Tier.LIGHTPANDA,
                expected_seconds=last.seconds if (last := trip.last_rendering) else 0,
            )
            trip.renderings[tier] = await self.browsers[tier].render(order)
            trip.route.seconds[tier] = time.monotonic() - started
        except PageError as error:
            trip.renderings[tier] = error
        return trip.renderings[tier]

    async def close(self) -> None:
        await asyncio.gather(*(browser.close() for browser in self.browsers.values()))
