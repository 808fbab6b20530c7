"""Chromium's two kinds of tab: a fast one that is reused, and one that runs the user's code."""

import asyncio
import contextlib
import dataclasses
import itertools
import logging
import re
from collections.abc import AsyncIterator
from typing import Any, ClassVar, Self
from urllib.parse import urldefrag

from playwright.async_api import CDPSession, Page
from playwright.async_api import Error as PlaywrightError
from scrapy import Request
from scrapy_playwright.page import PageMethod

from crawler_project.browsers.cdp import CdpCommandError, Listener, Message
from crawler_project.browsers.chromium.process import START_SECONDS, ChromiumProcess
from crawler_project.browsers.injection import instrument
from crawler_project.browsers.page_loader import PageLoader
from crawler_project.browsers.proxy import BrowserProxy
from crawler_project.browsers.rendering import RenderRequest, RenderResult
from crawler_project.errors import PageError
from crawler_project.reasons import Reason
from crawler_project.web.urls import origin_of

_STORAGE = "local_storage,indexeddb,service_workers,cache_storage,file_systems"
_ADDED_META = ("playwright_security_details",)
_numbers = itertools.count(1)

# Playwright never sees the reply to a document that is handed over, and its status is known here.
logging.getLogger("scrapy-playwright").addFilter(
    lambda record: not str(record.msg).startswith("Navigating to %s returned None")
)


class PlaywrightCdpSession:
    """A DevTools session beside Playwright's own."""

    def __init__(self, page: Page, session: CDPSession) -> None:
        self._session = session
        self._listeners: dict[str, Listener] = {}
        # A command to a crashed page is never answered.
        self.ended: asyncio.Future[Any] = asyncio.get_running_loop().create_future()
        page.on("crash", self._end)
        page.on("close", self._end)

    def on(self, event: str, listener: Listener) -> None:
        if event not in self._listeners:
            self._session.on(event, lambda params: self._listeners[event](params))
        self._listeners[event] = listener

    async def send(self, method: str, /, **params: Any) -> Message:
        reply: asyncio.Future[Message] = asyncio.create_task(self._session.send(method, params))
        try:
            await asyncio.wait([reply, self.ended], return_when=asyncio.FIRST_COMPLETED)
        finally:
            reply.cancel()
        error = reply.exception() if reply.done() else None
        if reply.done() and not error:
            return reply.result()
        if not self.ended.done() and "Protocol error" in str(error):
            raise CdpCommandError(str(error))
        raise PageError(Reason.BROWSER_CRASH, "Chromium, or its page, has gone") from error

    def _end(self, _: Page) -> None:
        if not self.ended.done():
            self.ended.set_result(None)


class _ChromiumTab:
    _page: Page
    _proxy: BrowserProxy
    _session: PlaywrightCdpSession
    _frame: str

    def __init__(self, process: ChromiumProcess, request: RenderRequest) -> None:
        self._process = process
        self._context = f"tiercrawl-{next(_numbers)}"

    @classmethod
    async def open(cls, process: ChromiumProcess, request: RenderRequest) -> Self:
        """The tab holds its process from here until its first page is done."""
        tab = cls(process, request)
        process.acquire()
        try:
            async with asyncio.timeout(START_SECONDS):
                await tab._open(request)
        except BaseException:
            await process.check()
            await process.close_context(tab._context)
            process.release()
            raise
        return tab

    async def _open(self, request: RenderRequest) -> None:
        process = self._process
        self._page, self._proxy = await process.new_page(self._context, request)
        session = await self._page.context.new_cdp_session(self._page)
        self._session = PlaywrightCdpSession(self._page, session)
        tree, _ = await asyncio.gather(
            self._session.send("Page.getFrameTree"),
            instrument(self._session, has_layout=True, max_scrolls=process.options.max_scrolls),
        )
        self._frame = tree["frameTree"]["frame"]["id"]

    @contextlib.asynccontextmanager
    async def _loading(self, request: RenderRequest) -> AsyncIterator[PageLoader]:
        process = self._process
        process.pages += 1
        request = dataclasses.replace(request, proxy=process.proxy_for(request))
        try:
            yield PageLoader(
                self._session, self._frame, self._proxy, request, process.options, wants_icons=True
            )
        except Exception as error:
            await process.check()
            if process.lost:
                raise PageError(Reason.BROWSER_CRASH, "Chromium or its driver has gone") from error
            raise


class ReusableTab(_ChromiumTab):
    """A context for one site. Its cache lasts from page to page, and nothing else does."""

    def __init__(self, process: ChromiumProcess, request: RenderRequest) -> None:
        super().__init__(process, request)
        self._identity = request.user_agent, ""
        self._last_url: str | None = None
        self._held = True
        self._has_popups = False

    @property
    def usable(self) -> bool:
        return self._process.accepting and not self._session.ended.done() and not self._has_popups

    async def render(self, request: RenderRequest) -> RenderResult:
        if not self._held:
            self._held = True
            self._process.acquire()
        async with self._loading(request) as loader:
            await self._reset(request)
            rendering = await loader.run()
            self._last_url = rendering.page.url
            self._has_popups = len(self._page.context.pages) > 1
            if loader.still_active:
                await self._leave()
        self._release()
        return rendering

    async def close(self) -> None:
        await self._process.close_context(self._context)
        self._release()

    async def _open(self, request: RenderRequest) -> None:
        await super()._open(request)
        self._process.stop_counting_requests(self._page)
        if self._process.is_unseen and self._page.viewport_size:
            # Even a headless window draws its toolbar and the tab's spinner: a fifth of all work.
            with contextlib.suppress(CdpCommandError):
                send, bounds = self._session.send, {"windowState": "fullscreen"}
                window = await send("Browser.getWindowForTarget")
                await send("Browser.setWindowBounds", windowId=window["windowId"], bounds=bounds)

    def _release(self) -> None:
        if self._held:
            self._held = False
            self._process.release()

    async def _leave(self) -> None:
        """Stop a page that would go on polling while its tab is idle."""
        await self._session.send("Page.navigate", url="about:blank")

    async def _reset(self, request: RenderRequest) -> None:
        send, origin = self._session.send, origin_of(request.url)
        if (identity := (request.user_agent, request.language)) != self._identity:
            self._identity = identity
            # Chromium gives the languages weights of its own, by their order.
            tags = re.sub(r";[^,]*|\s", "", request.language)
            await send("Emulation.setUserAgentOverride", userAgent=identity[0], acceptLanguage=tags)
        if self._last_url is None:
            return
        # A change of fragment alone would load nothing.
        if urldefrag(request.url).url == urldefrag(self._last_url).url:
            await self._leave()
        await asyncio.gather(
            send("Runtime.evaluate", expression="window.name = ''"),
            send("Network.clearBrowserCookies"),
            send("Storage.clearDataForOrigin", origin=origin, storageTypes=_STORAGE),
        )


class PlaywrightMetaTab(_ChromiumTab):
    """One page, driven by scrapy-playwright as the request's ``playwright_*`` keys say."""

    usable = False
    _by_page: ClassVar[dict[Page, "PlaywrightMetaTab"]] = {}

    @classmethod
    def for_returned_page(cls, request: RenderRequest) -> "PlaywrightMetaTab | None":
        """The tab of a page that a callback was given, and now wants to go on in."""
        page = request.meta.get("playwright_page")
        return cls._by_page.get(page) if page else None

    def __init__(self, process: ChromiumProcess, request: RenderRequest) -> None:
        super().__init__(process, request)
        self._name = request.meta.get("playwright_context")
        self._page_in_callback = False
        self._cleaned_up = False
        if self._name:
            process.has_named_contexts = True
            # A context has one BrowserProxy, which uses one upstream proxy at a time.
            proxy = request.proxy
            self._context = f"{self._name} via {hash(proxy):x}" if proxy else self._name

    async def render(self, request: RenderRequest) -> RenderResult:
        methods = request.meta.get("playwright_page_methods") or ()
        self._page_in_callback = False
        async with self._loading(request) as loader:
            meta = {
                **request.meta,
                "playwright_context": self._context,
                "playwright_page": self._page,
                "playwright_include_page": True,
                "playwright_page_methods": [
                    PageMethod(lambda _: loader.settle()),
                    *(methods.values() if isinstance(methods, dict) else methods),
                ],
            }
            await loader.prepare()
            scrapy_request = Request(request.url, meta=meta)
            try:
                await self._process.download(scrapy_request)
            except PlaywrightError as error:
                message = error.message.partition("\n")[0]
                if "net::" in message:
                    raise loader.failure(message.partition(" at ")[0]) from error
                raise
            rendering = await loader.read()
        self._page_in_callback = bool(request.meta.get("playwright_include_page"))
        added = {key: value for key, value in scrapy_request.meta.items() if key in _ADDED_META}
        if self._page_in_callback:
            added["playwright_page"] = self._page
            self._by_page[self._page] = self
        return dataclasses.replace(rendering, meta=added)

    async def close(self) -> None:
        if not self._page_in_callback:
            await self._clean_up(self._page)

    async def _open(self, request: RenderRequest) -> None:
        await super()._open(request)
        self._page.once("close", self._clean_up)

    async def _clean_up(self, page: Page) -> None:
        if self._cleaned_up:
            return
        self._cleaned_up = True
        self._by_page.pop(page, None)
        if self._name:
            with contextlib.suppress(Exception):
                await page.close()
        else:
            await self._process.close_context(self._context)
        self._process.release()
