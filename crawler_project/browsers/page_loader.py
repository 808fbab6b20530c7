"""Loads a page in a tab, waits for it and reads it, the same way in either browser."""

import asyncio
import contextlib
import time
from base64 import b64decode
from dataclasses import replace
from functools import partial
from typing import Any
from urllib.parse import urlsplit

from w3lib.encoding import resolve_encoding

from crawler_project import open_files
from crawler_project.browsers import cdp_values as cdp_values
from crawler_project.browsers.cdp import CdpCommandError, CdpSession, Message
from crawler_project.browsers.clicks import ClickGuard
from crawler_project.browsers.failures import RequestFailure
from crawler_project.browsers.pool import extend_timeout, site_of
from crawler_project.browsers.proxy import BrowserProxy
from crawler_project.browsers.rendering import (
    BrowserConfig,
    FrameDocument,
    RenderRequest,
    RenderResult,
    Screenshot,
)
from crawler_project.browsers.screenshot import take_screenshot
from crawler_project.browsers.traffic import RequestTracker
from crawler_project.browsers.waiting import PageWaiter, call_page
from crawler_project.errors import PageError
from crawler_project.reasons import Reason
from crawler_project.web.page import Page
from crawler_project.web.urls import origin_of, registered_domain, resolve

_HTML = ("text/html", "application/xhtml+xml")
_CONTENT_TYPES = ("XHR", "Fetch", "Script", "Stylesheet")
_READ_ATTEMPTS = 10
_LASTING = (Reason.DNS, Reason.PRIVATE_ADDRESS, Reason.TLS)
_GATHERING_TIMEOUTS = 10
"""Virtual lists may take this many times the timeout, as long as the page keeps answering."""
# More code than this names nearly everything, and reading it costs more than the audits it spares.
_MAX_SCRIPT_BYTES = 2_000_000


class PageLoader:
    """Carries out one ``RenderRequest`` in a tab that has been through ``instrument``."""

    def __init__(
        self,
        session: CdpSession,
        frame: str,
        proxy: BrowserProxy,
        request: RenderRequest,
        config: BrowserConfig,
        *,
        wants_icons: bool = False,
    ) -> None:
        self.still_active = True
        """Whether the page may go on working after it has been read."""
        self._session = session
        self._frame = frame
        self._proxy = proxy
        self._request = request
        self._config = config
        self._own_frames: set[str | None] = set()
        self._frame_statuses: dict[str, int] = {}
        self._origin = origin_of(resolve(request.url, request.url) or request.url)
        self._unserved = request.document
        self._paused_types = ["Document", "Other"] if wants_icons else ["Document"]
        if request.document and b"prefetch" in request.document.body:
            self._paused_types.append("Fetch")  # Chromium's type for a link that it prefetches.
        if request.wants_screenshot:
            self._paused_types.append("Image")  # A picture's URL may act, as a link's may.
        self._first_loader: str | None = None
        self._loader = ""
        self._refusal: PageError | None = None
        """Set if the page tried to leave for a URL that acts."""
        self._click_guard: ClickGuard | None = None
        self._answers: set[asyncio.Task[None]] = set()
        self._started = time.monotonic()
        self._traffic = RequestTracker(frame)
        self._waiter = PageWaiter(session, self._traffic, config, request)

    async def run(self) -> RenderResult:
        await self.prepare()
        await self.navigate()
        await self.settle()
        return await self.read(may_click=not self._request.interaction)

    async def prepare(self) -> None:
        """Listen to the tab, intercept its requests, and set the cookies."""
        session, request = self._session, self._request
        if not self._origin.startswith(("http://", "https://")):
            raise PageError(Reason.INVALID_URL, "a browser opens only http and https URLs")
        self._proxy.admit(request.proxy, request.url)
        session.on("Fetch.requestPaused", self._paused)
        session.on("Page.frameNavigated", self._navigated)
        session.on("Network.requestWillBeSent", self._sent)
        session.on("Network.responseReceived", self._answered)
        session.on("Network.responseReceivedExtraInfo", self._traffic.log.answered_on_wire)
        session.on("Network.loadingFinished", self._traffic.ended)
        session.on("Network.loadingFailed", self._traffic.ended)
        patterns = [{"urlPattern": "*", "resourceType": kind} for kind in self._paused_types]
        if request.headers:
            patterns.append({"urlPattern": f"{self._origin}/*"})
        await session.send("Fetch.enable", patterns=patterns)
        await self._set_cookies()

    async def navigate(self) -> None:
        try:
            reply = await self._session.send("Page.navigate", url=self._request.url)
        except CdpCommandError as error:
            raise self.failure(str(error)) from error
        if reply.get("isDownload"):
            raise PageError(Reason.RENDER_FAILED, "the reply is a download, not a page")
        # An error status with no body is shown as an error page, but is still an answer.
        if reply.get("errorText") and not self._bodiless(reply["errorText"]):
            raise self.failure(reply["errorText"])

    async def settle(self) -> None:
        """Wait until the page is still, scroll it to its end, and run the user's script."""
        await self._waiter.run(self._challenge)
        # The script is not meant for a wall or an error page, whose own reason says more.
        status = self._traffic.documents.get(self._loader, {}).get("status", 200)
        has_page = not (self._refusal or self._traffic.navigation_error)
        if self._request.script and has_page and (status < 400 or self._request.document):
            await self._waiter.run_script(self._request.script)
        if self._request.interaction:
            await self._interact(self._request.interaction)
            await self._waiter.run(self._challenge)

    async def read(self, *, may_click: bool = False) -> RenderResult:
        """The page as it is now. Raises ``PageError`` if it did not load.

        With ``may_click`` its tabs, toggles and pagers are opened, after which it is of no use.
        """
        if self._refusal:
            raise self._refusal
        if self._bodiless(self._traffic.navigation_error):
            status, headers = self._reply(next(reversed(self._traffic.documents)))
            return RenderResult(page=Page(self._traffic.destination, status, headers, b""))
        if self._traffic.navigation_error:
            raise self.failure(self._traffic.navigation_error)
        snapshot = await self._snapshot()
        if not snapshot["url"].startswith(("http://", "https://")):
            raise self.failure("the page left for an address that is not on the web")
        # A page without its subrequests would pass for a whole one.
        for error in self._proxy.failures.values():
            if error.reason is Reason.PROXY:
                raise error
            if open_files.ran_out(error):
                detail = "too many files are open for the page's connections (ulimit -n)"
                raise PageError(Reason.CONNECTION, detail, transient=True)
        self.still_active = snapshot["stillActive"] or self._traffic.busy(0, insist=True)
        gaps = {Reason(name): detail for name, detail in snapshot["gaps"].items()}
        cookies = (await self._session.send("Network.getAllCookies"))["cookies"]
        screenshot, cut_short = await self._screenshot(), self._waiter.cut_short
        if may_click and snapshot["wantsClicks"] and self._config.max_scrolls:
            snapshot, unopened = await self._click_through(snapshot)
            cut_short = cut_short or unopened
        failures = [self._explained(one) for one in self._traffic.log.failures]
        failures = [one for one in failures if not self._is_extra(one)]
        outage = self._outage(failures)
        return RenderResult(
            page=await self._page(snapshot),
            frames=self._frames(snapshot),
            cookies=[cdp_values.read_cookie(cookie) for cookie in cookies],
            gaps=gaps,
            doubts=self._doubts(snapshot.get("doubts")),
            cut_short=cut_short,
            failed_request=str(outage) if outage else await self._visible_failure(),
            outage=outage,
            suspects=[one for one in failures if one.may_cost_content],
            served=self._traffic.log.served,
            scrolls=self._waiter.scrolls,
            more_url=self._waiter.more_url,
            seconds=time.monotonic() - self._started,
            scripts=await self._scripts() if self._request.reads_scripts else None,
            screenshot=screenshot,
        )

    def failure(self, message: str) -> PageError:
        """The reason for a failed navigation. The proxy knows more than the browser does."""
        if self._refusal:
            return self._refusal
        if error := self._connection_error(self._traffic.destination or self._request.url):
            return error
        for words, reason in (
            (("cert", "ssl", "tls", "peerfailed"), Reason.TLS),
            (("redirects",), Reason.REDIRECT_LOOP),
            (("timed", "timeout"), Reason.TIMEOUT),
            (("connection", "empty_response", "gotnothing", "recverror"), Reason.CONNECTION),
        ):
            if any(word in message.lower() for word in words):
                return PageError(reason, message)
        return PageError(Reason.RENDER_FAILED, message)

    def _doubts(self, in_page: object) -> dict[str, str] | None:
        """What the injected script found, and what only the page's requests show."""
        if not isinstance(in_page, dict) or self._loader != self._first_loader:
            return None  # What an earlier document used has gone with it.
        failures = [*self._traffic.log.failures, *self._traffic.unanswered]
        request = str(failures[0]) if failures else self._traffic.log.unusual_reply
        if "content-security-policy" in self._reply(self._loader)[1]:
            in_page = {"browser": "Content-Security-Policy", **in_page}  # Lightpanda ignores it.
        return {**in_page, "request": request} if request else in_page

    async def _interact(self, expression: str) -> None:
        # The command fails if the form's answer replaces the document first.
        with contextlib.suppress(CdpCommandError):
            reply = await self._session.send(
                "Runtime.evaluate", expression=expression, awaitPromise=True
            )
            if thrown := reply.get("exceptionDetails"):
                words = thrown.get("exception", {}).get("description", "").partition("\n")[0]
                raise PageError(Reason.RENDER_FAILED, words.removeprefix("Error: "))

    async def _set_cookies(self) -> None:
        cookies = [cdp_values.cookie_param(cookie) for cookie in self._request.cookies]
        try:
            if cookies:
                await self._session.send("Network.setCookies", cookies=cookies)
        except CdpCommandError:
            # One cookie that the browser dislikes fails them all.
            for cookie in cookies:
                await self._try("Network.setCookies", cookies=[cookie])

    def _connection_error(self, url: str) -> PageError | None:
        parts = urlsplit(url)
        port = parts.port or (443 if parts.scheme == "https" else 80)
        return self._proxy.failures.get((parts.hostname or "", port))

    def _explained(self, failure: RequestFailure) -> RequestFailure:
        """Only the proxy knows that a connection failed for a reason that will last."""
        error = None if failure.status else self._connection_error(failure.address)
        return replace(failure, transient=False) if error and error.reason in _LASTING else failure

    def _outage(self, failures: list[RequestFailure]) -> RequestFailure | None:
        """Of the site's own transient failures, the one that asks for the longest wait."""
        own = (one for one in failures if one.transient and self._is_own(one))
        return max(own, key=lambda one: (one.retry_after or 0, one.is_throttling), default=None)

    async def _visible_failure(self) -> str | None:
        """Any other failure, if the page also shows that something is missing.

        A whole page has them too: a check of who is signed in, a long poll, a dead tracker.
        """
        suspects = [one for one in self._traffic.unanswered if self._is_own(one)]
        suspects += [
            one for one in self._traffic.log.failures if one.transient or self._is_own(one)
        ]
        with contextlib.suppress(CdpCommandError):
            if suspects and await call_page(self._session, "looksIncomplete"):
                return str(max(suspects, key=self._is_own))
        return None

    def _is_own(self, failure: RequestFailure) -> bool:
        domain = registered_domain(urlsplit(failure.address).hostname or "")
        return domain == site_of(self._request)

    def _is_extra(self, failure: RequestFailure) -> bool:
        """Names mislead on the page's own site: its data may be ``/stats``, its app ``chat.js``."""
        if self._is_own(failure) and not failure.is_script:
            return False
        is_outage = failure.transient and origin_of(failure.address) == self._origin
        return failure.is_named_like_tracker and not is_outage

    async def _scripts(self) -> list[str] | None:
        if sum(self._traffic.scripts.values()) > _MAX_SCRIPT_BYTES:
            return None
        send, sources = self._session.send, []
        for request_id in list(self._traffic.scripts):
            try:
                raw = await send("Network.getResponseBody", requestId=request_id)
            except CdpCommandError:
                return None
            encoded = raw["base64Encoded"]
            sources.append(b64decode(raw["body"]).decode("latin-1") if encoded else raw["body"])
        return sources

    async def _screenshot(self) -> Screenshot | None:
        if not self._request.wants_screenshot:
            return None
        extend_timeout(self._config.timeout)
        self.still_active = True
        return await take_screenshot(self._session, self._traffic, self._config.max_wait)

    async def _click_through(self, unclicked: Message) -> tuple[Message, Reason | None]:
        """The snapshot with what clicks add to it, and why there may be more than that."""
        self.still_active = True
        guard = self._click_guard = ClickGuard(self._frame, self._request.refuses)
        await self._session.send("Fetch.enable", patterns=[{"urlPattern": "*"}])
        open_before = set(self._traffic.unanswered)
        try:
            snapshot = await self._snapshot(may_click=True)
        except CdpCommandError:
            snapshot, is_whole = unclicked, False
        else:
            is_whole = not guard.withheld_content and set(self._traffic.unanswered) <= open_before
        return snapshot, None if is_whole else Reason(unclicked["unclicked"] or Reason.CLOSED_PANEL)

    async def _snapshot(self, *, may_click: bool = False) -> Message:
        config = self._config
        rows = config.max_rows if config.max_scrolls else 0
        left = config.timeout * _GATHERING_TIMEOUTS
        limits = {
            "maxRows": rows,
            "seconds": left,
            "mayClick": may_click,
            "maxRequests": config.max_scrolls,
            "neverClick": self._request.never_click,
            "readsControls": self._request.reads_controls,
            "turnsPages": self._request.turns_pages,
        }
        read = partial(call_page, self._session, "snapshot", **limits)
        for _ in range(_READ_ATTEMPTS):
            try:
                asked_at = time.monotonic()
                while (snapshot := await read()) is None:
                    spent, asked_at = time.monotonic() - asked_at, time.monotonic()
                    extend_timeout(spent if (left := left - spent) > -config.timeout else 0)
                return dict(snapshot)
            except CdpCommandError as error:
                if may_click:  # Another try would start from what the clicks left.
                    raise
                cause = error
            await asyncio.sleep(0.05)
        raise PageError(Reason.RENDER_FAILED, f"the page could not be read: {cause}")

    async def _page(self, snapshot: Message) -> Page:
        status, headers = self._reply(self._loader)
        page = Page(snapshot["url"], status, headers, snapshot["html"].encode(), rendered=True)
        if page.content_type in _HTML:
            page.source_encoding = resolve_encoding(snapshot["charset"])
            page.check_nesting()
            return page
        # The DOM is only the browser's viewer for JSON, text or a picture.
        try:
            raw = await self._session.send("Network.getResponseBody", requestId=self._loader)
        except CdpCommandError as error:
            raise self.failure(f"the page led to {page.content_type}") from error
        decoded = not raw["base64Encoded"]
        body = raw["body"].encode(errors="replace") if decoded else b64decode(raw["body"])
        # Chromium puts its viewer in the place of a PDF's bytes.
        if page.content_type == "application/pdf" and b"%PDF" not in body[:1024]:
            raise PageError(Reason.RENDER_FAILED, "the page led to a PDF")
        return Page(page.url, status, headers, body, rendered=decoded)

    def _frames(self, snapshot: Message) -> list[FrameDocument]:
        documents = []
        for frame in snapshot["frames"]:
            status = self._frame_statuses.get(frame["url"].partition("#")[0], 200)
            headers = {"content-type": _HTML[0]}
            page = Page(frame["url"], status, headers, frame["html"].encode(), rendered=True)
            documents.append(FrameDocument(page, self._frames(frame)))
        return documents

    def _sent(self, event: Message) -> None:
        """A frame of the page's origin is part of the page, and so are its requests."""
        document = event.get("documentURL", "")
        if event.get("type") != "Document" and document.startswith((self._origin + "/", "about:")):
            self._own_frames.add(event.get("frameId"))
        self._traffic.sent(self._as_main_frame(event))

    def _answered(self, event: Message) -> None:
        if event.get("type") == "Document":
            reply = event["response"]
            self._frame_statuses[reply["url"].partition("#")[0]] = reply["status"]
        self._traffic.answered(self._as_main_frame(event))

    def _as_main_frame(self, event: Message) -> Message:
        is_own = event.get("type") != "Document" and event.get("frameId") in self._own_frames
        return {**event, "frameId": self._frame} if is_own else event

    def _reply(self, loader: str) -> tuple[int, dict[str, str]]:
        document = self._request.document
        reply = self._traffic.documents.get(loader)
        if document and (reply is None or loader == self._first_loader):
            kind = {} if "content-type" in document.headers else {"content-type": _HTML[0]}
            return document.status, cdp_values.page_headers({**document.headers, **kind})
        if reply is None:
            raise self.failure("no reply reached the browser")
        return reply["status"], cdp_values.page_headers(reply["headers"])

    def _bodiless(self, error: str) -> bool:
        refusals = ("RESPONSE_CODE_FAILURE", "INVALID_AUTH_CREDENTIALS")
        return any(name in error for name in refusals) and bool(self._traffic.documents)

    def _challenge(self) -> str | None:
        """Whether the document may be one that replaces itself with the content."""
        if self._request.document:
            return None
        if self._traffic.documents.get(self._loader, {}).get("status") in (202, 403, 429, 503):
            return "likely"
        return "possible" if self._loader == self._first_loader else None

    def _navigated(self, event: Message) -> None:
        frame = event["frame"]
        if frame["id"] != self._frame:
            return
        if frame["url"] != "about:blank":
            self._loader = frame["loaderId"]
            self._first_loader = self._first_loader or self._loader
            self._traffic.new_document(self._loader)
        elif self._first_loader:
            self._traffic.navigation_error = "the page left for about:blank"

    def _paused(self, event: Message) -> None:
        answer = asyncio.create_task(self._answer(event))
        self._answers.add(answer)
        answer.add_done_callback(self._answers.discard)

    async def _answer(self, event: Message) -> None:
        paused = event["request"]
        method, params = "Fetch.continueRequest", {}
        is_page = event["frameId"] == self._frame and event["resourceType"] == "Document"
        if is_page and self._unserved:
            method, params = "Fetch.fulfillRequest", cdp_values.fulfilment(self._unserved)
            self._unserved = None
        elif self._click_guard and self._click_guard.blocks(event):
            method, params = "Fetch.failRequest", {"errorReason": "Aborted"}
        elif is_page and self._waiter.must_stay:
            method, params = "Fetch.failRequest", {"errorReason": "Aborted"}
            self._waiter.tried_to_leave = paused["url"]
        elif not _is_content(event) and (refusal := self._request.refuses(paused["url"])):
            method, params = "Fetch.failRequest", {"errorReason": "Aborted"}
            if is_page:
                target = paused["url"].partition("?")[0]
                self._refusal = PageError(refusal.reason, f"it redirects to {target}")
        elif not is_page and (frame_answer := await self._frame_answer(event)):
            method, params = frame_answer
        elif _is_icon(event):
            method, params = "Fetch.failRequest", {"errorReason": "Aborted"}
        elif self._request.headers and origin_of(paused["url"]) == self._origin:
            # What the page's own script chose, such as an API's token, comes first.
            own = {name.lower(): value for name, value in paused["headers"].items()}
            # The browser adds its cookies itself, and Lightpanda reports them a character short.
            own.pop("cookie", None)
            ours = {name.lower(): value for name, value in self._request.headers.items()}
            params = {"headers": cdp_values.header_entries(own | ours if is_page else ours | own)}
        await self._try(method, requestId=event["requestId"], **params)

    async def _frame_answer(self, event: Message) -> tuple[str, Message] | None:
        """The command that keeps a frame's request from the site, if it is not to get there."""
        source, paused = self._request.frame_document, event["request"]
        if not source or event["resourceType"] != "Document" or paused["method"] != "GET":
            return None
        try:
            document = await source(paused["url"])
        except PageError:
            return "Fetch.failRequest", {"errorReason": "Aborted"}
        return ("Fetch.fulfillRequest", cdp_values.fulfilment(document)) if document else None

    async def _try(self, method: str, /, **params: Any) -> None:
        """For a command whose failure shows elsewhere, or does not matter."""
        with contextlib.suppress(CdpCommandError, PageError):
            await self._session.send(method, **params)


def _is_content(event: Message) -> bool:
    """A page needs these to be whole, and its scripts send tokens with mere reads too."""
    is_prefetch = "prefetch" in event["request"]["headers"].get("Sec-Purpose", "")
    return event["resourceType"] in _CONTENT_TYPES and not is_prefetch


def _is_icon(event: Message) -> bool:
    """Chromium asks for a tab's icon by itself, even with no window and no images."""
    accepted: str = event["request"]["headers"].get("Accept", "")
    return event["resourceType"] == "Other" and accepted.startswith("image/")
