"""Renders a page again while its site is failing one of its scripts or requests for data."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable

from crawler_project.browsers.failures import RequestFailure
from crawler_project.browsers.rendering import RenderResult
from crawler_project.errors import PageError
from crawler_project.tiers.routing import RequestContext
from crawler_project.tiers.validity.walls import wall
from crawler_project.web.urls import host_of

logger = logging.getLogger(__name__)

SECONDS_PER_RETRY = 15
"""How long an outage is waited for, for each retry that the request is allowed."""
_MAX_OUTAGES_PER_PAGE = 6

Render = Callable[[], Awaitable[RenderResult | PageError]]


class RenderRetrier:
    """Waits out short outages, with the document at hand.

    Of the pages that one address fails, one tries again and the others wait for it. An address
    that outlasts those tries is not waited for again until it has been seen to work.
    """

    def __init__(self, seconds_per_retry: float = SECONDS_PER_RETRY) -> None:
        self._seconds_per_retry = seconds_per_retry
        self._outages: dict[str, asyncio.Event] = {}
        """By address. Each is set when the page that tries again has finished."""
        self._given_up: set[str] = set()
        self._paused_until: dict[str, float] = {}

    async def run(self, context: RequestContext, render: Render) -> RenderResult | PageError:
        """The first outcome of ``render`` without a transient failure, or else the last."""
        outcome = await self._render(context, render)
        for _ in range(_MAX_OUTAGES_PER_PAGE):
            failure = _transient_failure(outcome)
            if failure is None or failure.address in self._given_up or not context.render_retries:
                break
            if outage := self._outages.get(failure.address):
                await outage.wait()
                outcome = await self._render(context, render)
                continue
            self._outages[failure.address] = asyncio.Event()
            try:
                outcome = await self._retry(context, render, outcome, failure.address)
            finally:
                self._outages.pop(failure.address).set()
        return outcome

    async def _retry(
        self,
        context: RequestContext,
        render: Render,
        outcome: RenderResult | PageError,
        address: str,
    ) -> RenderResult | PageError:
        tries, seconds_left = 0, context.render_retries * self._seconds_per_retry
        while (failure := _transient_failure(outcome)) and failure.address == address:
            tries += 1
            wait = context.back_off(failure, tries) if seconds_left > 0 else None
            if wait is None:
                logger.warning(
                    "Pages may be incomplete, since a request keeps failing: %s", failure
                )
                self._given_up.add(address)
                break
            if failure.is_throttling:
                host, until = host_of(context.url), time.monotonic() + wait
                self._paused_until[host] = max(until, self._paused_until.get(host, 0))
            seconds_left -= wait
            await asyncio.sleep(wait)
            outcome = await self._render(context, render)
        return outcome

    async def _render(self, context: RequestContext, render: Render) -> RenderResult | PageError:
        host = host_of(context.url)
        while until := self._paused_until.get(host):
            await asyncio.sleep(until - time.monotonic())
            if self._paused_until.get(host) == until:
                del self._paused_until[host]
        outcome = await render()
        if isinstance(outcome, RenderResult):
            self._given_up -= outcome.served
        return outcome


def _transient_failure(outcome: RenderResult | PageError) -> RequestFailure | None:
    """A challenge's own requests are refused on purpose."""
    if isinstance(outcome, PageError) or outcome.outage is None or wall(outcome.page):
        return None
    return outcome.outage
