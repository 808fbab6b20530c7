"""One order carried out in one page, the same way in either browser."""

import asyncio
import contextlib
import time
from base64 import b64decode
from typing import Any
from urllib.parse import urlsplit

from w3lib.encoding import resolve_encoding

from crawler_project.browsers import handover
from crawler_project.browsers.cdp import CdpCommandError, CdpSession, Message
from crawler_project.browsers.pool import site_of
from crawler_project.browsers.proxy import BrowserProxy
from crawler_project.browsers.rendering import BrowserConfig, RenderRequest, RenderResult
from crawler_project.browsers.traffic import RequestTracker
from crawler_project.browsers.waiting import PageWaiter, ask
from crawler_project.errors import PageError
from crawler_project.reasons import Reason
from crawler_project.web.page import Page
from crawler_project.web.urls import origin_of, registered_domain, resolve

_HTML = ("text/html", "application/xhtml+xml")
_READ_ATTEMPTS = 10
# More code than this names nearly everything, and reading it costs more than the audits it spares.
_MOST_SCRIPT_BYTES = 2_000_000


class PageLoader:
    """The page must have the injected script, and its Page and Network domains enabled."""

    def __init__(
        self,
        session: CdpSession,
        frame: str,
        browser_proxy: BrowserProxy,
        order: RenderRequest,
        options: BrowserConfig,
        *,
        wants_icons: bool = False,
    ) -> None:
        self.restless = True
        """Whether the page may go on working after it has been read."""
        self._session = session
        self._frame = frame
        self._browser_proxy = browser_proxy
        self._order = order
        self._origin = origin_of(resolve(order.url, order.url) or order.url)
        self._unserved = order.document
        self._held_types = ["Document", "Other"] if wants_icons else ["Document"]
        self._first_loader: str | None = None
        self._loader = ""
        self._answers: set[asyncio.Task[None]] = set()
        self._started = time.monotonic()
        self._traffic = RequestTracker()
        self._wait = PageWaiter(session, self._traffic, options, order.wait_for)

    async def run(self) -> RenderResult:
        await self.prepare()
        await self.navigate()
        await self.settle()
        return await self.read()

    async def prepare(self) -> None:
        session, order = self._session, self._order
        if not self._origin.startswith(("http://", "https://")):
            raise PageError(Reason.INVALID_URL, "a browser opens only http and https URLs")
        self._browser_proxy.admit(order.proxy)
        session.on("Fetch.requestPaused", self._paused)
        session.on("Page.frameNavigated", self._navigated)
        session.on("Network.requestWillBeSent", self._sent)
        session.on("Network.responseReceived", self._answered)
        session.on("Network.loadingFinished", self._traffic.ended)
        session.on("Network.loadingFailed", self._traffic.ended)
        patterns = [{"urlPattern": "*", "resourceType": kind} for kind in self._held_types]
        if order.headers:
            patterns.append({"urlPattern": f"{self._origin}/*"})
        await session.send("Fetch.enable", patterns=patterns)
        await self._set_cookies()

    async def navigate(self) -> None:
        try:
            reply = await self._session.send("Page.navigate", url=self._order.url)
        except CdpCommandError as error:
            raise self.failure(str(error)) from error
        if reply.get("isDownload"):
            raise PageError(Reason.RENDER_FAILED, "the reply is a download, not a page")
        # An error status with no body is shown as an error page, but is still an answer.
        if reply.get("errorText") and not self._bodiless(reply["errorText"]):
            raise self.failure(reply["errorText"])

    async def settle(self) -> None:
        await self._wait.run(self._challenge)

    async def read(self) -> RenderResult:
        if self._bodiless(self._traffic.navigation_error):
            status, headers = self._reply(next(reversed(self._traffic.documents)))
            return RenderResult(page=Page(self._traffic.destination, status, headers, b""))
        if self._traffic.navigation_error:
            raise self.failure(self._traffic.navigation_error)
        snapshot = await self._snapshot()
        if not snapshot["url"].startswith(("http://", "https://")):
            raise self.failure("the page left for an address that is not on the web")
        # A page without its subrequests would pass for a whole one.
        for error in self._browser_proxy.failures.values():
            if error.reason is Reason.PROXY:
                raise error
        self.restless = snapshot["restless"] or self._traffic.busy(0, insist=True)
        gaps = {Reason(name): detail for name, detail in snapshot["gaps"].items()}
        cookies = (await self._session.send("Network.getAllCookies"))["cookies"]
        return RenderResult(
            page=await self._page(snapshot),
            cookies=[handover.read_cookie(cookie) for cookie in cookies],
            gaps=gaps,
            cut_short=self._wait.cut_short,
            failed_request=await self._failed_request(),
            scrolls=self._wait.scrolls,
            seconds=time.monotonic() - self._started,
            scripts=await self._scripts() if self._order.reads_scripts else None,
        )

    def failure(self, message: str) -> PageError:
        """The reason for a failed navigation. The gate knows more than the browser does."""
        url = urlsplit(self._traffic.destination or self._order.url)
        port = url.port or (443 if url.scheme == "https" else 80)
        if error := self._browser_proxy.failures.get((url.hostname or "", port)):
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

    async def _set_cookies(self) -> None:
        cookies = [handover.cookie_param(cookie) for cookie in self._order.cookies]
        if not cookies:
            return
        try:
            await self._session.send("Network.setCookies", cookies=cookies)
        except CdpCommandError:
            # One cookie that the browser dislikes fails them all.
            for cookie in cookies:
                await self._try("Network.setCookies", cookies=[cookie])

    async def _failed_request(self) -> str | None:
        if failure := self._first_own(self._traffic.failures):
            return failure
        # A whole page may have these too, from a check of who is signed in, or a long poll.
        doubt = self._first_own(self._traffic.refusals | self._traffic.unanswered)
        with contextlib.suppress(CdpCommandError):
            if doubt and await ask(self._session, "isWanting"):
                return doubt
        return None

    def _first_own(self, errors: dict[str, str]) -> str | None:
        site = site_of(self._order)
        for url, cause in errors.items():
            if registered_domain(urlsplit(url).hostname or "") == site:
                return f"{url.partition('?')[0]}: {cause}"
        return None

    async def _scripts(self) -> list[str] | None:
        if sum(self._traffic.scripts.values()) > _MOST_SCRIPT_BYTES:
            return None
        send, sources = self._session.send, []
        for request in list(self._traffic.scripts):
            try:
                raw = await send("Network.getResponseBody", requestId=request)
            except CdpCommandError:
                return None
            encoded = raw["base64Encoded"]
            sources.append(b64decode(raw["body"]).decode("latin-1") if encoded else raw["body"])
        return sources

    async def _snapshot(self) -> Message:
        for _ in range(_READ_ATTEMPTS):
            with contextlib.suppress(CdpCommandError):
                return dict(await ask(self._session, "snapshot"))
            await asyncio.sleep(0.05)
        raise self.failure("the page never held still to be read")

    async def _page(self, snapshot: Message) -> Page:
        status, headers = self._reply(self._loader)
        page = Page(snapshot["url"], status, headers, snapshot["html"].encode(), rendered=True)
        if page.content_type in _HTML:
            page.source_encoding = resolve_encoding(snapshot["charset"])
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

    def _reply(self, loader: str) -> tuple[int, dict[str, str]]:
        document = self._order.document
        reply = self._traffic.documents.get(loader)
        if document and (reply is None or loader == self._first_loader):
            kind = {} if "content-type" in document.headers else {"content-type": _HTML[0]}
            return document.status, handover.page_headers({**document.headers, **kind})
        if reply is None:
            raise self.failure("no reply reached the browser")
        return reply["status"], handover.page_headers(reply["headers"])

    def _bodiless(self, error: str) -> bool:
        refusals = ("RESPONSE_CODE_FAILURE", "INVALID_AUTH_CREDENTIALS")
        return any(name in error for name in refusals) and bool(self._traffic.documents)

    def _challenge(self) -> str | None:
        """Whether the document may be one that replaces itself with the content."""
        if self._order.document:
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

    def _sent(self, event: Message) -> None:
        if event.get("frameId") == self._frame:
            self._traffic.sent(event)

    def _answered(self, event: Message) -> None:
        if event.get("frameId") == self._frame:
            self._traffic.answered(event)

    def _paused(self, event: Message) -> None:
        request = event["request"]
        method, params = "Fetch.continueRequest", {}
        is_page = event["frameId"] == self._frame and event["resourceType"] == "Document"
        if is_page and self._unserved:
            method, params = "Fetch.fulfillRequest", handover.fulfilment(self._unserved)
            self._unserved = None
        elif _is_icon(event):
            method, params = "Fetch.failRequest", {"errorReason": "Aborted"}
        elif self._order.headers and origin_of(request["url"]) == self._origin:
            # What the page's own script chose, such as an API's token, comes first.
            own = {name.lower(): value for name, value in request["headers"].items()}
            # The browser adds its cookies itself, and Lightpanda reports them a character short.
            own.pop("cookie", None)
            ours = {name.lower(): value for name, value in self._order.headers.items()}
            params = {"headers": handover.header_entries(own | ours if is_page else ours | own)}
        answer = asyncio.create_task(self._try(method, requestId=event["requestId"], **params))
        self._answers.add(answer)
        answer.add_done_callback(self._answers.discard)

    async def _try(self, method: str, /, **params: Any) -> None:
        """For a command whose failure shows elsewhere, or does not matter."""
        with contextlib.suppress(CdpCommandError, PageError):
            await self._session.send(method, **params)


def _is_icon(event: Message) -> bool:
    """Chromium asks for a tab's icon by itself, even with no window and no images."""
    accepted: str = event["request"]["headers"].get("Accept", "")
    return event["resourceType"] == "Other" and accepted.startswith("image/")
