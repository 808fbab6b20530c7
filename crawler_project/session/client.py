"""Requests that a session needs and no queue holds. They keep to rates and robots.txt too."""

import asyncio
from typing import Any

from scrapy import Request
from scrapy.crawler import Crawler

from crawler_project.browsers.rendering import Browser, RenderRequest
from crawler_project.errors import PageError, UnsentError
from crawler_project.frontier import Frontier
from crawler_project.job.run import JobRun
from crawler_project.meta import VERBATIM
from crawler_project.network.proxies import proxy_of
from crawler_project.network.responses import page_of
from crawler_project.reasons import Reason
from crawler_project.session.state import SessionState
from crawler_project.tiers.validity.checks import status_error
from crawler_project.web.directives import REDIRECT_STATUSES
from crawler_project.web.page import Page
from crawler_project.web.urls import origin_of, resolve

_META = {VERBATIM: True, "dont_redirect": True, "dont_retry": True, "dont_cache": True}


def session_request(url: str, **fields: Any) -> Request:
    """A request whose URL is sent as a browser would send it. Scrapy would escape more."""
    return Request(resolve(url, url) or url, meta={VERBATIM: True}, **fields)


class SessionClient:
    """Fetches and renders pages with the job's cookies. Its methods raise only ``PageError``."""

    def __init__(self, crawler: Crawler) -> None:
        self.browser: Browser | None = None
        """Chromium, unless the job keeps to HTTP."""
        self._crawler = crawler
        self._options = JobRun.of(crawler).options
        self._frontier = Frontier.of(crawler)

    async def follow(self, request: Request, *, obey_robots: bool = True) -> tuple[Request, Page]:
        """The last request of a chain of redirects, and its page.

        Where the answer to a POST leads to a page that robots.txt disallows, that page is blank.
        """
        first = request
        for _ in range(self._options.limits.redirects + 1):
            request.meta["dont_obey_robotstxt"] = not obey_robots
            try:
                page = await self.fetch(request)
            except PageError as error:
                if error.reason is Reason.ROBOTS and request.method != first.method:
                    return request, Page(request.url, 200, {}, b"")
                raise
            location = page.headers.get("location") if page.status in REDIRECT_STATUSES else None
            if not (url := resolve(page.url, location) if location else page.refresh):
                return request, page
            if request.method != "POST" or page.status not in (307, 308):
                request = session_request(url)
            elif origin_of(url) == origin_of(request.url):
                request = request.replace(url=url)
            else:
                raise PageError(Reason.OUT_OF_SCOPE, f"the form is sent on to {origin_of(url)}")
        raise PageError(Reason.REDIRECT_LOOP, "too many redirects (limits.redirects)")

    async def fetch(self, request: Request) -> Page:
        """A GET is tried again after a failure that may pass. A POST is never sent twice."""
        request.meta.update(_META)
        for attempt in range(1, self._options.http.attempts):
            try:
                return await self._download(request)
            except PageError as error:
                may_pass = error.transient and request.method == "GET"
                if not may_pass and not isinstance(error, UnsentError):
                    raise
            await asyncio.sleep(attempt)
        return await self._download(request)

    async def _download(self, request: Request) -> Page:
        await self._frontier.check_robots(request)
        page = page_of(await self._frontier.download(request))
        if (failure := status_error(page.status)) and failure.transient:
            raise failure
        return page

    def why_no_browser(self) -> str | None:
        return self.browser.why_unusable("") if self.browser else "the job's tier is http"

    async def render(
        self, request: Request, page: Page, wait_for: str, interaction: str | None = None
    ) -> Page:
        """The fetched page as Chromium shows it. The job takes up the cookies that it sets."""
        assert self.browser
        session = SessionState.of(self._crawler)
        order = RenderRequest(
            url=page.url,
            document=page,
            user_agent=(request.headers.get("User-Agent") or b"").decode(errors="replace"),
            language=JobRun.of(self._crawler).language_of(request),
            headers=session.browser_headers(request),
            cookies=session.browser_cookies(request),
            proxy=proxy_of(request),
            wait_for=[wait_for],
            interaction=interaction,
        )
        async with self._frontier.navigation(page.url):
            rendering = await self.browser.render(order)
        session.adopt_cookies(request, order.cookies, rendering.cookies)
        return rendering.page
