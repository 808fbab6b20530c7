"""One Chromium and its Playwright driver, held by a scrapy-playwright handler."""

import asyncio
import contextlib
import logging
import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any
from urllib.parse import quote

import psutil
from playwright.async_api import Error as PlaywrightError
from playwright.async_api import Page
from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy_playwright.handler import ScrapyPlaywrightDownloadHandler

from crawler_project.browsers.chromium.flags import launch_options
from crawler_project.browsers.proxy import BrowserProxy
from crawler_project.browsers.reaper import ProcessReaper
from crawler_project.browsers.rendering import BrowserConfig, RenderRequest
from crawler_project.browsers.tls_relay import TlsRelay, has_private_roots
from crawler_project.network.dial import UpstreamProxy
from crawler_project.network.guard import AddressGuard
from crawler_project.network.tls import TlsClient

logger = logging.getLogger(__name__)

START_SECONDS = 60
CLOSE_SECONDS = 5
RECYCLE_AFTER = 500


class ChromiumProcess:
    """One running Chromium. Once retired it takes no new tabs, and ends with its last page."""

    def __init__(
        self, crawler: Crawler, options: BrowserConfig, guard: AddressGuard, tls: TlsClient
    ) -> None:
        self.options = options
        self.handler = ScrapyPlaywrightDownloadHandler(crawler)
        crawler.signals.disconnect(self.handler._maybe_launch_in_thread, signals.engine_started)
        self.pages = 0
        self.lost = False
        self.has_named_contexts = False
        if "PLAYWRIGHT_PROCESS_REQUEST_HEADERS" not in crawler.settings:
            # The default would replace the headers that the page loader has just set.
            self.handler.process_request_headers = None
        # Idle tabs would hold every place for ever. The pool applies PLAYWRIGHT_MAX_CONTEXTS.
        vars(self.handler).pop("context_semaphore", None)
        config = self.handler.config
        config.browser_type_name = "chromium"
        config.target_closed_max_retries = 0
        # A context needs its browser proxy, so the user's are made on demand like the others.
        self._context_kwargs, config.startup_context_kwargs = config.startup_context_kwargs, {}
        self._launch_proxy = config.launch_options.get("proxy")
        self._remote = bool(config.cdp_url or config.connect_url)
        self._crawler = crawler
        self._guard = guard
        self._tls = tls
        self._relay: TlsRelay | None = None
        self._reaper = ProcessReaper()
        self._browser_proxies: dict[str, BrowserProxy] = {}
        self._users = 0
        self._retired = False
        self._closing: asyncio.Task[None] | None = None

    @property
    def accepting(self) -> bool:
        # A named context may hold a login, which a new process would not have.
        most = self.options.recycle_after or RECYCLE_AFTER
        worn = self.pages >= most and not self.has_named_contexts
        return not (worn or self.lost or self._retired or self._closing)

    @property
    def closed(self) -> bool:
        return self._closing is not None and self._closing.done()

    @property
    def is_unseen(self) -> bool:
        """Whether its windows are on nobody's screen."""
        return not self._remote and self.handler.config.launch_options.get("headless", True)

    async def start(self, executable: str | None, *, images: bool) -> None:
        try:
            async with asyncio.timeout(START_SECONDS):
                await self._start(executable, images)
        except BaseException:
            await self.close()
            raise

    async def new_page(self, name: str, order: RenderRequest) -> tuple[Page, BrowserProxy]:
        """A page in the context of that name, and the proxy that the context connects through."""
        if name not in self._browser_proxies:
            self._browser_proxies[name] = BrowserProxy(self._guard, self._relay)
        browser_proxy = self._browser_proxies[name]
        kwargs = {
            "user_agent": order.user_agent,
            "ignore_https_errors": not self.options.verify_tls,
            "accept_downloads": False,
            **self._own_kwargs(order),
            "proxy": self._proxy_settings(browser_proxy, order),
        }
        if kwargs.get("user_data_dir"):
            kwargs = self.handler.config.launch_options | kwargs
        meta = {"playwright_context": name, "playwright_context_kwargs": kwargs}
        page = await self.handler._create_page(Request(order.url, meta=meta), self._crawler.spider)
        return page, browser_proxy

    async def download(self, request: Request) -> None:
        """Have scrapy-playwright carry out the request's ``playwright_*`` meta."""
        await self.handler._download_request(request)

    def stop_counting_requests(self, page: Page) -> None:
        """With no listener, Playwright does not bring each subrequest over to Python."""
        page.remove_listener("request", self.handler._increment_request_stats)
        page.remove_listener("response", self.handler._increment_response_stats)

    def proxy_for(self, order: RenderRequest) -> str | None:
        """The order's proxy, or else one that the user gave Playwright."""
        own = self._own_kwargs(order).get("proxy") or self._launch_proxy
        if order.proxy or not own:
            return order.proxy
        scheme, _, address = own["server"].rpartition("://")
        login = ":".join(quote(own.get(part) or "", safe="") for part in ("username", "password"))
        return f"{scheme or 'http'}://{login}@{address}"

    async def close_context(self, name: str) -> None:
        if browser_proxy := self._browser_proxies.pop(name, None):
            browser_proxy.close()
        if (wrapper := self.handler.context_wrappers.get(name)) and not self._closing:
            try:
                async with asyncio.timeout(self.options.timeout):
                    await wrapper.context.close()
            except Exception:
                self._lose()

    def acquire(self) -> None:
        self._users += 1

    def release(self) -> None:
        self._users -= 1
        if self._retired:
            self.retire()

    def retire(self) -> None:
        self._retired = True
        if self._users == 0:
            self._begin_closing()

    async def close(self) -> None:
        await asyncio.shield(self._begin_closing())

    async def check(self) -> None:
        """After a failure, find out whether it was the page's or the whole browser's."""
        try:
            async with asyncio.timeout(CLOSE_SECONDS):
                await self._control.send("Browser.getVersion")
        except Exception:
            self._lose()

    async def _start(self, executable: str | None, images: bool) -> None:
        config, key = self.handler.config, None
        if self.options.verify_tls:
            every_host = bool(self.options.ca_file) or has_private_roots()
            self._relay = TlsRelay(self._tls, every_host=every_host)
            key = self._relay.fingerprint
        own = config.launch_options
        config.launch_options = launch_options(own, executable, images=images, trusted_key=key)
        # Never opened: what Chromium does outside the job's contexts goes nowhere.
        shut = self._browser_proxies[""] = BrowserProxy(self._guard)
        config.launch_options["proxy"] = _through(shut)
        try:
            with _temporary_files_in(self._reaper.folder):
                await self.handler._launch()
        finally:
            self._hold_driver()
        try:
            await self.handler._maybe_launch_browser()
        except PlaywrightError as error:
            if "sandbox" not in error.message.lower() or "chromium_sandbox" in own:
                raise
            logger.warning("Chromium's sandbox does not work on this machine, so it is turned off")
            config.launch_options["chromium_sandbox"] = False
            await self.handler._maybe_launch_browser()
        self.handler.browser.on("disconnected", lambda _: self._lose())
        self._control = await self.handler.browser.new_browser_cdp_session()
        if not self._remote:
            for process in (await self._control.send("SystemInfo.getProcessInfo"))["processInfo"]:
                if process["type"] == "browser":
                    self._hold(process["id"])

    def _hold_driver(self) -> None:
        """The driver ends when its input does, but not if it is stopped or stuck."""
        # Playwright does not give its id.
        for child in psutil.Process().children():
            with contextlib.suppress(psutil.Error):
                is_driver = "run-driver" in child.cmdline()
                if is_driver and child.environ().get("TMPDIR") == str(self._reaper.folder):
                    self._reaper.watch_process(child.pid)

    def _hold(self, pid: int) -> None:
        # A confined Chromium may report an id from a namespace of its own. Playwright gives the
        # real one a session, so anything else is not ours to kill.
        with contextlib.suppress(OSError):
            if pid > 1 and os.getsid(pid) == pid != os.getsid(0):
                self._reaper.watch(pid)

    def _own_kwargs(self, order: RenderRequest) -> Mapping[str, Any]:
        name = order.meta.get("playwright_context")
        kwargs = self._context_kwargs.get(name or "default")
        if kwargs and not name:
            # Only one context at a time can have a profile folder.
            kwargs = {key: value for key, value in kwargs.items() if key != "user_data_dir"}
        return {**(kwargs or {}), **(order.meta.get("playwright_context_kwargs") or {})}

    def _proxy_settings(
        self, browser_proxy: BrowserProxy, order: RenderRequest
    ) -> dict[str, str | None] | None:
        if not self._remote:
            return {**_through(browser_proxy)}
        # A browser on another machine cannot reach the browser proxy.
        if proxy := self.proxy_for(order):
            upstream = UpstreamProxy.from_url(proxy)
            login = {"username": upstream.username, "password": upstream.password}
            server = str(upstream).replace("socks5h:", "socks5:")  # Chromium's word for the same.
            return {"server": server, **(login if upstream.username else {})}
        return None

    def _lose(self) -> None:
        self.lost = self.lost or not self._closing
        self._begin_closing()

    def _begin_closing(self) -> asyncio.Task[None]:
        self._closing = self._closing or asyncio.create_task(self._close())
        return self._closing

    async def _close(self) -> None:
        for browser_proxy in self._browser_proxies.values():
            browser_proxy.close()
        # The reaper ends whatever does not go when asked.
        with contextlib.suppress(Exception):
            async with asyncio.timeout(CLOSE_SECONDS):
                if self.has_named_contexts or self._remote:
                    await self.handler._close()
        await self._reaper.close()
        with contextlib.suppress(Exception):
            async with asyncio.timeout(CLOSE_SECONDS):
                await self.handler.browser_provider.close()


def _through(browser_proxy: BrowserProxy) -> dict[str, str]:
    # Chromium exempts loopback from any proxy unless told not to.
    return {"server": f"socks5://{browser_proxy.address}", "bypass": "<-loopback>"}


@contextlib.contextmanager
def _temporary_files_in(folder: Path) -> Iterator[None]:
    """Playwright takes the place for profiles only from the environment that its driver gets."""
    before = os.environ.get("TMPDIR")
    os.environ["TMPDIR"] = str(folder)
    try:
        yield
    finally:
        if before is None:
            del os.environ["TMPDIR"]
        else:
            os.environ["TMPDIR"] = before
