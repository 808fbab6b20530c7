"""Fetches the documents of frames, as politely as pages are fetched."""

import asyncio
from collections import OrderedDict
from typing import Protocol, runtime_checkable

from scrapy import Request
from scrapy.crawler import Crawler

from crawler_project.errors import PageError
from crawler_project.frontier import Frontier
from crawler_project.job.run import JobRun
from crawler_project.meta import CHOSEN_PROXY, SEED, VERBATIM
from crawler_project.network.responses import page_of
from crawler_project.reasons import Reason
from crawler_project.tiers.validity.checks import status_error
from crawler_project.tiers.validity.walls import wall
from crawler_project.web.frames import is_same_site
from crawler_project.web.page import Page
from crawler_project.web.retry_after import wait_asked_by
from crawler_project.web.urls import origin_of, resolve

_INHERITED = (SEED, CHOSEN_PROXY, "proxy", "cookiejar", "dont_merge_cookies", "dont_obey_robotstxt")
_MAX_REDIRECTS = 5
_KEPT = 32
_KEPT_BYTES = 500_000


@runtime_checkable
class FrameFilter(Protocol):
    """A spider with a say in which frames are read."""

    def vet_frame(self, url: str) -> None:
        """Raise ``PageError`` if the job leaves the URL alone."""


class FrameCache:
    """The latest frames of a run, since a menu or a footer may be framed by every page."""

    def __init__(self) -> None:
        self.given_up: set[str] = set()
        """The URLs that outlasted their retries. Each gets one try a page until it has worked."""
        self._pages: OrderedDict[object, Page] = OrderedDict()

    def get(self, key: object) -> Page | None:
        if page := self._pages.get(key):
            self._pages.move_to_end(key)
        return page

    def add(self, key: object, page: Page) -> None:
        if page.status == 200 and len(page.body) <= _KEPT_BYTES:
            self._pages[key] = page
            if len(self._pages) > _KEPT:
                self._pages.popitem(last=False)


class FrameFetcher:
    """Gets the frames of the page that ``parent`` asked for."""

    def __init__(self, crawler: Crawler, parent: Request, cache: FrameCache) -> None:
        self._crawler = crawler
        self._parent = parent
        self._cache = cache
        self._fetched: dict[str, Page] = {}
        """This page's frames, by URL without the fragment."""

    async def admit(self, url: str) -> None:
        if isinstance(self._crawler.spider, FrameFilter):
            self._crawler.spider.vet_frame(url)
        await Frontier.of(self._crawler).check_robots(self._request(url))

    async def for_browser(self, url: str) -> Page | None:
        if page := self._fetched.get(url.partition("#")[0]):
            return page
        if is_same_site(url, self._parent.url):
            await Frontier.of(self._crawler).check_robots(self._request(url))
        return None

    async def fetch(self, url: str) -> Page:
        key = url, self._parent.meta.get("cookiejar"), self._parent.headers.get("Authorization")
        page = self._fetched.get(url) or self._cache.get(key) or await self._follow(url)
        self._cache.add(key, page)
        if page.status == 200:
            self._fetched[page.url.partition("#")[0]] = page
        return page

    async def _follow(self, url: str) -> Page:
        for _ in range(_MAX_REDIRECTS):
            await self.admit(url)
            page = await self._download(url)
            location = 300 <= page.status < 400 and page.headers.get("location")
            if not (target := resolve(url, location) if location else page.refresh):
                return page
            if not is_same_site(url := target, self._parent.url):
                raise PageError(Reason.OUT_OF_SCOPE)
        raise PageError(Reason.REDIRECT_LOOP)

    async def _download(self, url: str) -> Page:
        """A failure that may pass is retried as often as the page itself would be."""
        frontier, given_up = Frontier.of(self._crawler), self._cache.given_up
        longest, tries = JobRun.of(self._crawler).options.limits.retry_after, 0
        while True:
            tries += 1
            try:
                page = page_of(await frontier.download(self._request(url)))
            except PageError as error:
                if not error.transient:
                    raise
                failure, asked, throttled = error, None, False
            else:
                if (
                    not (refusal := status_error(page.status))
                    or not refusal.transient
                    or wall(page)
                ):
                    given_up.discard(url)
                    return page
                failure, asked = refusal, wait_asked_by(page)
                throttled = page.status == 429 or bool(asked)
            if asked and asked > longest:
                raise failure
            wait = frontier.back_off(url, tries, throttled=throttled, asked=asked)
            if url in given_up or tries > frontier.retries_of(self._parent):
                given_up.add(url)
                raise failure
            await asyncio.sleep(wait)

    def _request(self, url: str) -> Request:
        parent = self._parent
        meta = {key: parent.meta[key] for key in _INHERITED if key in parent.meta}
        names = ["User-Agent", "Proxy-Authorization"]
        if origin_of(url) == origin_of(parent.url):
            names.append("Authorization")
        headers = {name: value for name in names if (value := parent.headers.get(name))}
        return Request(url, headers=headers, meta=meta | {VERBATIM: True, "dont_redirect": True})
