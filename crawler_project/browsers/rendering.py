"""The interface of a browser: its configuration, its request and its result."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

from crawler_project.browsers.failures import RequestFailure
from crawler_project.errors import PageError
from crawler_project.reasons import Reason
from crawler_project.web.page import Page


@dataclass(frozen=True, kw_only=True)
class BrowserConfig:
    """What holds for every page of a job."""

    lightpanda_path: str | None = None
    chromium_path: str | None = None
    lightpanda_pages: int | None = None
    """Pages rendered at once. ``None`` sizes the pool by the machine's cores and memory."""
    chromium_pages: int | None = None
    recycle_after: int | None = None
    """Pages that one browser process renders before it is replaced."""
    timeout: float = 30
    """Seconds after which a page counts as hung."""
    max_wait: float = 10
    """Seconds after which a page that is still changing is taken as it is."""
    max_scrolls: int = 20
    max_rows: int = 10_000
    """Of one virtual list."""
    load_more: str | None = None
    """A selector for the button to click while scrolling, or ``auto``."""
    verify_tls: bool = True
    ca_file: str | None = None
    loads_images: bool = False
    """Whether Chromium loads pictures and fonts, as it must for screenshots."""


@dataclass(frozen=True, kw_only=True)
class BrowserCookie:
    """A cookie on its way between the job's jar and a browser."""

    name: str
    value: str
    domain: str
    """With a leading dot when subdomains receive the cookie too."""
    path: str = "/"
    expires: float | None = None
    secure: bool = False
    http_only: bool = False


@dataclass(frozen=True, kw_only=True)
class RenderRequest:
    """One page to render."""

    url: str
    document: Page | None
    """The reply to hand to the browser. ``None`` asks for a real navigation."""
    user_agent: str
    language: str = ""
    """The ``Accept-Language`` of requests whose script sets none. If empty, the browser's own."""
    headers: Mapping[str, str] = field(default_factory=dict)
    """Sent to the origin of ``url``, and never to another."""
    cookies: Sequence[BrowserCookie] = ()
    proxy: str | None = None
    wait_for: Sequence[str] = ()
    """CSS selectors worth waiting for, while the page still has work pending."""
    meta: Mapping[str, Any] = field(default_factory=dict)
    """The request's ``playwright_*`` keys."""
    refuses: Callable[[str], PageError | None] = lambda url: None
    """Why the page may not lead the browser to a URL, as a document, a frame or a click."""
    frame_document: Callable[[str], Awaitable[Page | None]] | None = None
    """The reply to hand to a frame, if one is at hand. Raises ``PageError`` to refuse the URL."""
    never_click: str | None = None
    """A selector for the elements that act."""
    interaction: str | None = field(default=None, repr=False)
    """An expression that fills in a form once the page has settled. It may hold a password."""
    reads_controls: bool = True
    """Whether tabs, toggles and pagers that lack their content are clicked, or else flagged."""
    turns_pages: bool = True
    """Whether the further pages of a script pager belong to this page."""
    reads_scripts: bool = False
    records_doubts: bool = False
    """Whether Lightpanda is to fill in ``RenderResult.doubts``, which takes some milliseconds."""
    script: str | None = None
    """The body of an async function, to run once the page has settled."""
    wants_screenshot: bool = False
    clicks_links: bool = True
    """Whether a "Load more" that is a link is clicked, or only reported."""
    expected_seconds: float = 0


class FrameDocument(NamedTuple):
    """What a browser read in a frame, and in the frames inside that."""

    page: Page
    frames: Sequence["FrameDocument"]


@dataclass(frozen=True)
class Screenshot:
    """A page as a PNG, with what it lacks, if anything."""

    png: bytes
    problem: str | None


class PageReplacedError(PageError):
    """A click on a link took away what the page showed. It can be rendered without the click."""

    def __init__(self) -> None:
        super().__init__(Reason.LOAD_MORE, "a click on its link replaced the page")


@dataclass(frozen=True, kw_only=True)
class RenderResult:
    """A rendered page, with what the browser noticed while it loaded."""

    page: Page
    """The settled DOM, with shadow roots as ``<template shadowrootmode>``, at its final URL."""
    frames: Sequence[FrameDocument] = ()
    """Those of the page's origin. Each frame's element is marked with its index here."""
    cookies: Sequence[BrowserCookie] = ()
    gaps: Mapping[Reason, str] = field(default_factory=dict)
    """What the page asked for that this browser may not have given it, each with a detail."""
    doubts: Mapping[str, str] | None = None
    """Each kind of reason that another browser might make more of the page, with an example.

    It is empty if the page used only what this browser has in full, and ``None`` if unknown.
    """
    cut_short: Reason | None = None
    """Why there may be more: the wait or the scroll limit ended a page that was still growing."""
    failed_request: str | None = None
    """The script or request for data whose failure may have left the page incomplete."""
    outage: RequestFailure | None = None
    """That request, if it went to the page's own site and another try may help."""
    suspects: Sequence[RequestFailure] = ()
    """The other failures that would account for a place in the page that was left empty."""
    served: frozenset[str] = frozenset()
    """The addresses of the scripts and data that did arrive."""
    scrolls: int = 0
    more_url: str | None = None
    """Where a "Load more" leads that is a link to another page."""
    screenshot: Screenshot | None = None
    seconds: float = 0
    """In the tab, without the wait for one."""
    scripts: Sequence[str] | None = None
    """The source of each script file, if the request asked for that and all could be read."""
    meta: Mapping[str, Any] = field(default_factory=dict)
    """What scrapy-playwright adds to a request's meta, such as ``playwright_page``."""


class Browser(Protocol):
    """What the router needs of Lightpanda and Chromium."""

    restarts: int

    def why_unusable(self, user_agent: str) -> str | None:
        """Why this browser cannot be used here and how to fix that, or ``None``. Cheap."""

    async def render(self, request: RenderRequest) -> RenderResult:
        """Start if need be, wait for a free page, and render. Raises only ``PageError``."""

    async def close(self) -> None: ...
