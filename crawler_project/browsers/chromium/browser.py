"""The top tier: a whole browser, through scrapy-playwright. Playwright loads at the first page."""

import asyncio
from functools import cached_property
from typing import TYPE_CHECKING

from scrapy.crawler import Crawler

from crawler_project.browsers.capacity import cores, pool_size
from crawler_project.browsers.chromium.discovery import find_chromium, tried_executables
from crawler_project.browsers.chromium.quick_import import quick_import
from crawler_project.browsers.pool import BrowserTab, TabPool
from crawler_project.browsers.rendering import BrowserConfig, RenderRequest, RenderResult
from crawler_project.errors import PageError
from crawler_project.network.guard import AddressGuard
from crawler_project.network.tls import TlsClient
from crawler_project.reasons import Reason

if TYPE_CHECKING:
    from crawler_project.browsers.chromium.process import ChromiumProcess

# These work on Playwright's routing, which a reused tab does without.
_ROUTING_SETTINGS = ("PLAYWRIGHT_ABORT_REQUEST", "PLAYWRIGHT_PROCESS_REQUEST_HEADERS")


class ChromiumBrowser:
    """A pool of Chromium tabs, whose process is started on demand and replaced when lost."""

    def __init__(
        self, config: BrowserConfig, guard: AddressGuard, tls: TlsClient, crawler: Crawler
    ) -> None:
        self.restarts = 0
        self._config = config
        self._guard = guard
        self._tls = tls
        self._crawler = crawler
        settings = crawler.settings
        launch_options = settings.getdict("PLAYWRIGHT_LAUNCH_OPTIONS")
        self._path = config.chromium_path or launch_options.get("executable_path")
        self._remote = any(map(settings.get, ("PLAYWRIGHT_CDP_URL", "PLAYWRIGHT_CONNECT_URL")))
        self._always_scripted = any(map(settings.get, _ROUTING_SETTINGS))
        size = config.chromium_pages or pool_size(pages_per_core=3, page_megabytes=400, most=12)
        contexts = settings.getint("PLAYWRIGHT_MAX_CONTEXTS") or 2 * size
        size = min(size, contexts)
        spare = min(size, contexts - size)
        opening = size if self._remote else max(2, cores())
        self._pool = TabPool(self._open_tab, size, config.timeout, spare, opening)
        self._launching = asyncio.Lock()
        self._current: dict[bool, ChromiumProcess] = {}
        self._running: set[ChromiumProcess] = set()
        self._closed = False

    @cached_property
    def _executable(self) -> str | None:
        return find_chromium(self._path)

    def why_unusable(self, user_agent: str) -> str | None:
        if self._remote or self._executable:
            return None
        where = f" at {self._path}" if self._path else ""
        tried = () if self._path else tried_executables()
        broken = "".join(f" ({path} does not run: {problem})" for path, problem in tried)
        return (
            f"Chromium was not found{where}{broken}; install it with "
            "`tiercrawl install chromium`, or from your system's packages"
        )

    async def render(self, request: RenderRequest) -> RenderResult:
        if problem := self.why_unusable(request.user_agent):
            raise PageError(Reason.BROWSER_MISSING, problem)
        return await self._pool.render(request, reuse=not self._is_scripted(request))

    async def close(self) -> None:
        self._closed = True
        async with self._launching:
            await asyncio.gather(*(process.close() for process in list(self._running)))
        await self._pool.close()

    def _is_scripted(self, request: RenderRequest) -> bool:
        """Whether the user's Playwright options apply, so that scrapy-playwright drives it."""
        return self._always_scripted or any(
            key.startswith("playwright_") and value for key, value in request.meta.items()
        )

    async def _open_tab(self, request: RenderRequest) -> BrowserTab:
        with quick_import():
            from crawler_project.browsers.chromium.tabs import PlaywrightMetaTab, ReusableTab

        if tab := PlaywrightMetaTab.for_returned_page(request):
            return tab
        scripted = self._is_scripted(request)
        process = await self._process(images=scripted or self._config.loads_images)
        return await (PlaywrightMetaTab if scripted else ReusableTab).open(process, request)

    async def _process(self, *, images: bool) -> "ChromiumProcess":
        """Images are switched off for a whole process, and a user's screenshot needs them."""
        from crawler_project.browsers.chromium.process import ChromiumProcess

        async with self._launching:
            if self._closed:
                raise PageError(Reason.BROWSER_CRASH, "the browser was closed")
            process = self._current.get(images)
            if process and process.accepting:
                return process
            if process:
                self.restarts += process.lost
                process.retire()
                del self._current[images]
            self._running = {process for process in self._running if not process.closed}
            process = ChromiumProcess(self._crawler, self._config, self._guard, self._tls)
            self._running.add(process)
            await process.start(self._executable, images=images)
            self._current[images] = process
            return process
