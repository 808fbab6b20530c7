"""Decides when a page has finished loading, from the injected tracker and the page's requests."""

import asyncio
import json
import time
from collections.abc import Callable
from typing import Any

from crawler_project.browsers.cdp import CdpCommandError, CdpSession
from crawler_project.browsers.injection import HANDLE
from crawler_project.browsers.pool import extend_timeout
from crawler_project.browsers.rendering import BrowserConfig, PageReplacedError, RenderRequest
from crawler_project.browsers.traffic import RequestTracker
from crawler_project.errors import PageError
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
    return await _evaluate(session, f"{HANDLE}.{function}({json.dumps(arguments)})")


async def _evaluate(session: CdpSession, expression: str) -> Any:
    reply = await session.send(
        "Runtime.evaluate", expression=expression, awaitPromise=True, returnByValue=True
    )
    if thrown := reply.get("exceptionDetails"):
        error = thrown.get("exception", {})
        description = str(error.get("description") or error.get("value") or thrown.get("text", ""))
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
        self.more_url: str | None = None
        self.must_stay = False
        """While it is set, the page's navigations are refused."""
        self.tried_to_leave: str | None = None
        self._session = session
        self._traffic = traffic
        self._config = config
        self._selectors = list(request.wait_for)
        self._request = request
        self._end = time.monotonic() + config.timeout * WAITING_SHARE
        self._growths = 0
        self._has_used_link = False

    async def run(self, challenged: ChallengeCheck) -> None:
        if not await self._settle(0, challenged):
            return
        self._selectors = []
        while self._config.max_scrolls:
            try:
                action = await self._advance()
            except CdpCommandError:
                if self.tried_to_leave:
                    raise PageReplacedError from None
                await self._settle(0, challenged)
                return
            if not action:
                if self.scrolls:
                    # The last round left the page's intervals for this one.
                    await self._settle(0, challenged)
                return
            before = self._growths
            is_still = await self._settle(REACTION_SECONDS, challenged)
            if action == "link" and await self._leads_on(has_grown=self._growths != before):
                return
            if not is_still or self._growths == before:
                return
            self.scrolls += 1
            if self.scrolls >= self._config.max_scrolls or time.monotonic() >= self._end:
                self.cut_short = Reason.INFINITE_SCROLL if action == "scroll" else Reason.LOAD_MORE
                return

    async def run_script(self, source: str) -> None:
        """Run the user's script, and let the page settle again. Each gets a timeout of its own."""
        timeout = self._config.timeout
        extend_timeout(timeout + self._config.max_wait)
        self.must_stay, problem = True, None
        try:
            async with asyncio.timeout(timeout):
                await _evaluate(self._session, f"(async () => {{\n{source}\n}})().then(() => {{}})")
        except TimeoutError:
            problem = f"did not end in {timeout:g} s (browsers.timeout)"
        except CdpCommandError as error:
            problem = f"failed: {error}"
        else:
            self._end = time.monotonic() + self._config.max_wait
            await self._settle(REACTION_SECONDS, lambda: None)
        self.must_stay = False
        if target := self.tried_to_leave:
            problem = f"tried to leave the page, for {target.partition('?')[0]}"
        if problem:
            raise PageError(Reason.PAGE_SCRIPT, f"browsers.script {problem}")

    async def _leads_on(self, *, has_grown: bool) -> bool:
        """Whether the link that was clicked is one to another page, and added nothing to this."""
        self.must_stay = False
        try:
            link = await call_page(self._session, "linkOutcome")
        except CdpCommandError:
            raise PageReplacedError from None
        if link["replaced"] or self.tried_to_leave:
            raise PageReplacedError
        # After a click that did add something, one that adds nothing has only met the end.
        if link["navigates"] or not (has_grown or self._has_used_link):
            self.more_url = link["url"]
        self._has_used_link = True
        return self.more_url is not None

    async def _advance(self) -> str | None:
        """Scroll or click once, and say which. A button that acts is left alone."""
        acting: dict[str, bool] = {}
        asked = {"loadMore": self._config.load_more, "neverClick": self._request.never_click}
        clicks_links = self._request.clicks_links
        while True:
            done = await call_page(
                self._session, "advance", acting=acting, clicksLinks=self.must_stay, **asked
            )
            if not isinstance(done, dict):
                break
            if "link" in done and not clicks_links:
                self.more_url = done["link"]
                return None
            if "link" in done:
                self.must_stay = True
                continue
            acting[done["url"]] = self._request.refuses(done["url"]) is not None
        self.must_stay = done == "link"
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
