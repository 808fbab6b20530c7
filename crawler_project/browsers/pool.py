"""Warm tabs, lent to one order at a time."""

import asyncio
import contextlib
from collections import Counter
from collections.abc import Awaitable, Callable, Coroutine, Iterator
from functools import partial
from typing import Any, Protocol
from urllib.parse import urlsplit

from crawler_project.browsers.rendering import RenderRequest, RenderResult
from crawler_project.browsers.semaphore import PrioritySemaphore
from crawler_project.errors import PageError
from crawler_project.reasons import Reason
from crawler_project.web.urls import registered_domain

_SETBACK_SECONDS = 2.5
_PASSING = {
    Reason.BROWSER_CRASH,
    Reason.RENDER_TIMEOUT,
    Reason.CONNECTION,
    Reason.PROXY,
    Reason.TIMEOUT,
}


class BrowserTab(Protocol):
    @property
    def usable(self) -> bool:
        """Whether it may take another order."""

    async def render(self, order: RenderRequest) -> RenderResult: ...

    async def close(self) -> None: ...


def site_of(order: RenderRequest) -> str:
    """Orders share a tab, and so a cache, only if this is the same."""
    return registered_domain(urlsplit(order.url).hostname or "")


@contextlib.contextmanager
def page_errors(reason: Reason) -> Iterator[None]:
    """Make whatever goes wrong the failure of one page."""
    try:
        yield
    except PageError:
        raise
    except Exception as error:
        first_line = str(error).partition("\n")[0]
        raise PageError(reason, first_line or type(error).__name__) from error


class TabPool:
    """Renders ``size`` orders at once, and keeps ``spare`` more tabs for sites that take turns."""

    def __init__(
        self,
        open_tab: Callable[[RenderRequest], Awaitable[BrowserTab]],
        size: int,
        timeout: float,
        spare: int = 0,
    ) -> None:
        self._open_tab = open_tab
        self._most_tabs = size + spare
        self._timeout = timeout
        self._turns = PrioritySemaphore(size)
        self._idle: dict[BrowserTab, str] = {}
        self._busy: set[BrowserTab] = set()
        self._lent: Counter[str] = Counter()
        self._chores: set[asyncio.Task[None]] = set()
        self._closed = False

    async def render(self, order: RenderRequest, *, reuse: bool = True) -> RenderResult:
        with page_errors(Reason.INVALID_URL):
            site = site_of(order)
        async with self._turns.take(order.expected_seconds, partial(self._setback, site)):
            self._lent[site] += 1
            try:
                with page_errors(Reason.BROWSER_CRASH):
                    tab = self._take(site if reuse else None) or await self._open_tab(order)
                return await self._render_in(tab, order, site)
            except PageError as error:
                error.transient = error.reason in _PASSING
                raise
            finally:
                self._lent -= Counter([site])

    async def close(self) -> None:
        self._closed = True
        for tab in [*self._idle, *self._busy]:
            self._discard(tab)
        await asyncio.gather(*self._chores)

    async def _render_in(self, tab: BrowserTab, order: RenderRequest, site: str) -> RenderResult:
        self._busy.add(tab)
        try:
            self._check_open()
            with page_errors(Reason.RENDER_FAILED):
                rendering = await self._in_time(tab.render(order))
        except BaseException:
            self._discard(tab)
            raise
        if tab in self._busy and tab.usable:
            self._busy.remove(tab)
            self._idle[tab] = site
        else:
            self._discard(tab)
        return rendering

    async def _in_time(self, rendering: Coroutine[Any, Any, RenderResult]) -> RenderResult:
        try:
            async with asyncio.timeout(self._timeout):
                return await rendering
        except TimeoutError:
            detail = f"the page did not answer in {self._timeout:g} s"
            raise PageError(Reason.RENDER_TIMEOUT, detail) from None

    def _setback(self, site: str) -> float:
        """A new tab costs as much as a page. Last come those whose site will soon have one free."""
        if site in self._idle.values():
            return 0
        return 2 * _SETBACK_SECONDS if self._lent[site] else _SETBACK_SECONDS

    def _take(self, site: str | None) -> BrowserTab | None:
        """The site's warmest tab. Failing that, make room for a new one."""
        self._check_open()
        for tab, owner in reversed(list(self._idle.items())):
            if not tab.usable:
                self._discard(tab)
            elif owner == site:
                del self._idle[tab]
                return tab
        if self._idle and len(self._idle) + self._lent.total() > self._most_tabs:
            self._discard(next(iter(self._idle)))
        return None

    def _check_open(self) -> None:
        if self._closed:
            raise PageError(Reason.BROWSER_CRASH, "the browser was closed")

    def _discard(self, tab: BrowserTab) -> None:
        if tab in self._busy or tab in self._idle:
            self._busy.discard(tab)
            self._idle.pop(tab, None)
            chore = asyncio.create_task(tab.close())
            self._chores.add(chore)
            chore.add_done_callback(self._chores.discard)
