"""Fetches the documents of frames, as politely as pages are fetched."""

from collections import OrderedDict
from typing import Protocol, runtime_checkable

from scrapy import Request
from scrapy.crawler import Crawler

from crawler_project.errors import PageError
from crawler_project.frontier import Frontier
from crawler_project.meta import SEED, VERBATIM
from crawler_project.network.responses import page_of
from crawler_project.reasons import Reason
from crawler_project.web.frames import is_same_site
from crawler_project.web.page import Page
from crawler_project.web.urls import origin_of, resolve

_INHERITED = (SEED, "proxy", "cookiejar", "dont_merge_cookies", "dont_obey_robotstxt")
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

    async def admit(self, url: str) -> None:
        if isinstance(self._crawler.spider, FrameFilter):
            self._crawler.spider.vet_frame(url)
        await Frontier.of(self._crawler).check_robots(self._request(url))

    async def fetch(self, url: str) -> Page:
        key = url, self._parent.meta.get("cookiejar"), self._parent.headers.get("Authorization")
        if page := self._cache.get(key):
            return page
        for _ in range(_MAX_REDIRECTS):
            await self.admit(url)
            page = page_of(await Frontier.of(self._crawler).download(self._request(url)))
            location = 300 <= page.status < 400 and page.headers.get("location")
            if not (target := resolve(url, location) if location else page.refresh):
                self._cache.add(key, page)
                return page
            if not is_same_site(url := target, self._parent.url):
                raise PageError(Reason.OUT_OF_SCOPE)
        raise PageError(Reason.REDIRECT_LOOP)

    def _request(self, url: str) -> Request:
        parent = self._parent
        meta = {key: parent.meta[key] for key in _INHERITED if key in parent.meta}
        names = ["User-Agent", "Proxy-Authorization"]
        if origin_of(url) == origin_of(parent.url):
            names.append("Authorization")
        headers = {name: value for name in names if (value := parent.headers.get(name))}
        return Request(url, headers=headers, meta=meta | {VERBATIM: True, "dont_redirect": True})
