"""Decides when a page has finished loading, from the injected tracker and the page's requests."""

import asyncio
import json
import time
from collections.abc import Callable
from typing import Any

from crawler_project.browsers.cdp import CdpCommandError, CdpSession
from crawler_project.browsers.injection import HANDLE
from crawler_project.browsers.rendering import BrowserConfig, RenderRequest
from crawler_project.browsers.traffic import RequestTracker
from crawler_project.reasons import Reason

REACTION_SECONDS = 0.05
"""How long a page has to act on a reply or a scroll."""
COMPILE_SECONDS = 0.5
"""How long a page that says it is loading has to compile a script, which nothing else shows."""
WAITING_SHARE = 0.8
"""Of the timeout. The rest is for reading a page that is slow but not hung."""

ChallengeCheck = Callable[[], str | None]
"""Passed and not kept, since a cycle would hold the page in memory."""


async def call_page(session: CdpSession, function: str, **arguments: Any) -> Any:
    """Call the tracker. Raises ``CdpCommandError`` if the document is replaced, or has none."""
    reply = await session.send(
        "Runtime.evaluate",
        expression=f"{HANDLE}.{function}({json.dumps(arguments)})",
        awaitPromise=True,
        returnByValue=True,
    )
    if thrown := reply.get("exceptionDetails"):
        description = thrown.get("exception", {}).get("description") or thrown.get("text", "")
        raise CdpCommandError(description.partition("\n")[0])
    return reply["result"].get("value")


class PageWaiter:
    """Waits for one page, across any navigations of its own, and scrolls it to its end."""

    def __init__(
        self,
        session: CdpSession,
        traffic: RequestTracker,
        config: BrowserConfig,
        request: RenderRequest,
    ) -> None:
        self.scrolls = 0
        self.cut_short: Reason | None = None
        self._session = session
        self._traffic = traffic
        self._config = config
        self._selectors = list(request.wait_for)
        self._request = request
        self._end = time.monotonic() + config.timeout * WAITING_SHARE
        self._growths = 0

    async def run(self, challenged: ChallengeCheck) -> None:
        if not await self._settle(0, challenged):
            return
        self._selectors = []
        while self._config.max_scrolls:
            try:
                action = await self._advance()
            except CdpCommandError:
                await self._settle(0, challenged)
                return
            if not action:
                if self.scrolls:
                    # The last round left the page's intervals for this one.
                    await self._settle(0, challenged)
                return
            before = self._growths
            if not await self._settle(REACTION_SECONDS, challenged) or self._growths == before:
                return
            self.scrolls += 1
            if self.scrolls >= self._config.max_scrolls or time.monotonic() >= self._end:
                self.cut_short = Reason.LOAD_MORE if action == "click" else Reason.INFINITE_SCROLL
                return

    async def _advance(self) -> str | None:
        """Scroll or click once, and say which. A button that acts is left alone."""
        acting: dict[str, bool] = {}
        asked = {"loadMore": self._config.load_more, "neverClick": self._request.never_click}
        while True:
            done = await call_page(self._session, "advance", acting=acting, **asked)
            if not isinstance(done, dict):
                break
            acting[done["url"]] = self._request.refuses(done["url"]) is not None
        if done == "refused":
            self.cut_short = Reason.ACTION
        return None if done == "refused" or not done else str(done)

    async def _settle(self, pause: float, challenged: ChallengeCheck) -> bool:
        """Whether the page came to rest in time."""
        traffic = self._traffic
        deadline = min(time.monotonic() + self._config.max_wait, self._end)
        unfinished = True
        while (left := deadline - time.monotonic()) > 0:
            challenge = challenged()
            try:
                state = await call_page(
                    self._session,
                    "settle",
                    budget=left * 1000,
                    least=pause * 1000,
                    selectors=self._selectors,
                    challenge=challenge,
                )
            except CdpCommandError:
                if traffic.navigation_error:
                    return False
                await asyncio.sleep(REACTION_SECONDS)
                continue
            self._growths = state["growths"]
            grew_at = time.monotonic() - state["calm"] / 1000
            # Waiting in vain for a selector does not mean that there was more to come.
            unfinished = not state["insist"]
            pause = REACTION_SECONDS
            if not state["idle"]:
                break
            if challenge != challenged():
                # The document's status arrived after the question was put.
                continue
            compiling = state["loading"] and time.monotonic() < traffic.script_at + COMPILE_SECONDS
            if traffic.busy(grew_at, insist=state["insist"], expected=state["loading"]):
                await traffic.next_end(min(0.25, deadline - time.monotonic()))
            elif not compiling and not traffic.just_delivered(grew_at, REACTION_SECONDS):
                return True
        if unfinished:
            self.cut_short = Reason.RENDER_TIMEOUT
        return not unfinished
