"""A pool of open tabs, each of which renders one page at a time, and the queue for them."""

import asyncio
import contextlib
import time
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine, Iterator
from contextlib import asynccontextmanager
from contextvars import ContextVar
from functools import partial
from typing import Any, Protocol
from urllib.parse import urlsplit

from crawler_project.browsers.rendering import RenderRequest, RenderResult
from crawler_project.errors import PageError
from crawler_project.reasons import Reason
from crawler_project.web.urls import registered_domain

HEAD_START = 3
"""A page moves up the queue by this many times its expected duration, so slow ones start early."""

_NEW_TAB_DELAY = 2.5
_TRANSIENT = {
    Reason.BROWSER_CRASH,
    Reason.RENDER_TIMEOUT,
    Reason.CONNECTION,
    Reason.PROXY,
    Reason.TIMEOUT,
}
_render_timeout: ContextVar[asyncio.Timeout] = ContextVar("render_timeout")


class BrowserTab(Protocol):
    """One tab of either browser, as the pool sees it."""

    @property
    def usable(self) -> bool:
        """Whether it may take another request."""

    async def render(self, request: RenderRequest) -> RenderResult: ...

    async def close(self) -> None: ...


TabOpener = Callable[[RenderRequest], Awaitable[BrowserTab]]


def site_of(request: RenderRequest) -> str:
    """Requests share a tab, and so a cache, only if this is the same."""
    return registered_domain(urlsplit(request.url).hostname or "")


def extend_timeout(seconds: float) -> None:
    """Give more time to the render that this task is running."""
    timeout = _render_timeout.get(None)
    if timeout and not timeout.expired() and (due := timeout.when()):
        timeout.reschedule(due + seconds)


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
    """Renders ``size`` pages at once, and keeps ``spare`` more tabs open for other sites.

    At most ``opening`` tabs are opened at once. More would only share the cores, and would take
    the places that a slow page, if it comes meanwhile, should get first.
    """

    def __init__(
        self, open_tab: TabOpener, size: int, timeout: float, spare: int = 0, opening: int = 0
    ) -> None:
        self._open_tab = open_tab
        self._max_tabs = size + spare
        self._timeout = timeout
        self._slots = PrioritySemaphore(size, opening)
        self._idle: dict[BrowserTab, str] = {}
        self._busy: set[BrowserTab] = set()
        self._in_use: Counter[str] = Counter()
        self._closing: set[asyncio.Task[None]] = set()
        self._closed = False

    async def render(self, request: RenderRequest, *, reuse: bool = True) -> RenderResult:
        with page_errors(Reason.INVALID_URL):
            site = site_of(request)
        delay = partial(self._queue_delay, site)
        async with self._slots.take(request.expected_seconds, delay) as started:
            self._in_use[site] += 1
            if not reuse:
                started()  # It may wait for a place in a context, which a later request frees.
            try:
                with page_errors(Reason.BROWSER_CRASH):
                    tab = self._take(site if reuse else None) or await self._open_tab(request)
                started()
                return await self._render_in(tab, request, site)
            except PageError as error:
                error.transient = error.reason in _TRANSIENT
                raise
            finally:
                self._in_use -= Counter([site])

    async def close(self) -> None:
        self._closed = True
        for tab in [*self._idle, *self._busy]:
            self._discard(tab)
        await asyncio.gather(*self._closing)

    async def _render_in(self, tab: BrowserTab, request: RenderRequest, site: str) -> RenderResult:
        self._busy.add(tab)
        try:
            self._check_open()
            with page_errors(Reason.RENDER_FAILED):
                rendering = await self._in_time(tab.render(request))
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
            async with asyncio.timeout(self._timeout) as timeout:
                _render_timeout.set(timeout)
                return await rendering
        except TimeoutError:
            detail = f"the page did not answer in {self._timeout:g} s"
            raise PageError(Reason.RENDER_TIMEOUT, detail) from None

    def _queue_delay(self, site: str) -> float:
        """Put off a page that needs a new tab, the more so if its site will soon have one free."""
        if site in self._idle.values():
            return 0
        return 2 * _NEW_TAB_DELAY if self._in_use[site] else _NEW_TAB_DELAY

    def _take(self, site: str | None) -> BrowserTab | None:
        """The site's most recently used tab. Failing that, make room for a new one."""
        self._check_open()
        for tab, owner in reversed(list(self._idle.items())):
            if not tab.usable:
                self._discard(tab)
            elif owner == site:
                del self._idle[tab]
                return tab
        if self._idle and len(self._idle) + self._in_use.total() > self._max_tabs:
            self._discard(next(iter(self._idle)))
        return None

    def _check_open(self) -> None:
        if self._closed:
            raise PageError(Reason.BROWSER_CRASH, "the browser was closed")

    def _discard(self, tab: BrowserTab) -> None:
        if tab in self._busy or tab in self._idle:
            self._busy.discard(tab)
            self._idle.pop(tab, None)
            closing = asyncio.create_task(tab.close())
            self._closing.add(closing)
            closing.add_done_callback(self._closing.discard)


class PrioritySemaphore:
    """A semaphore that serves by adjusted time of arrival, so that nobody waits for ever.

    It serves nobody while ``max_starting`` holders, if that is set, have yet to get started.
    """

    def __init__(self, size: int, max_starting: int = 0) -> None:
        self._free = size
        self._max_starting = max_starting or size
        self._starting: set[asyncio.Future[None]] = set()
        self._waiters: dict[asyncio.Future[None], Callable[[], float]] = {}

    @asynccontextmanager
    async def take(
        self, expected_seconds: float, delay: Callable[[], float] = lambda: 0
    ) -> AsyncIterator[Callable[[], None]]:
        """Hold a slot, and get a function to call once started.

        Those that arrive up to ``delay()`` seconds later may go first.
        """
        turn: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        arrival = time.monotonic() - HEAD_START * expected_seconds
        self._waiters[turn] = lambda: arrival + delay()
        self._grant()
        try:
            await turn
            yield partial(self._end_start, turn)
        finally:
            self._free += not turn.cancelled()
            self._end_start(turn)

    def _end_start(self, turn: asyncio.Future[None]) -> None:
        self._starting.discard(turn)
        self._grant()

    def _grant(self) -> None:
        while self._free and self._waiters and len(self._starting) < self._max_starting:
            turn = min(self._waiters, key=lambda waiting: self._waiters[waiting]())
            del self._waiters[turn]
            if not turn.cancelled():
                self._free -= 1
                self._starting.add(turn)
                turn.set_result(None)
