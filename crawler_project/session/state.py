"""The one owner of a run's signed-in state."""

from collections.abc import Sequence
from urllib.parse import urlsplit

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.cookies import CookiesMiddleware

from crawler_project.browsers.rendering import BrowserCookie
from crawler_project.job.run import JobRun, shared
from crawler_project.session.cookies import SessionCookies
from crawler_project.session.credentials import OriginCredentials


class SessionState:
    """The cookies, the credentials and ``session.check``, for HTTP and the browsers alike.

    The cookies and the credentials are each enabled by their middleware, so a project that switches
    one off keeps it from the browsers too.
    """

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        options = JobRun.of(crawler).options
        self.selectors = (options.session.check,) if options.session.check else ()
        """What every signed-in page matches."""
        self._cookies: SessionCookies | None = None
        self._credentials: OriginCredentials | None = None

    @staticmethod
    def of(crawler: Crawler) -> "SessionState":
        return shared(crawler, SessionState)

    def enable_cookies(self, middleware: CookiesMiddleware) -> SessionCookies:
        self._cookies = SessionCookies(self._crawler, middleware)
        return self._cookies

    def enable_credentials(self) -> OriginCredentials:
        self._credentials = OriginCredentials(self._crawler)
        return self._credentials

    def browser_headers(self, request: Request) -> dict[str, str]:
        """The headers that a browser sends to the request's origin, and to no other."""
        headers = self._credentials.own_headers(request) if self._credentials else {}
        login = request.headers.get("Authorization")
        return headers | {"Authorization": login.decode("latin-1")} if login else headers

    def browser_cookies(self, request: Request) -> list[BrowserCookie]:
        """The jar's cookies for the site, and those of the user's header that it does not have."""
        if not self._cookies or request.meta.get("dont_merge_cookies"):
            return []
        own = self._credentials.own_cookies(request) if self._credentials else {}
        return self._cookies.for_browser(request, own)

    def adopt_cookies(
        self, request: Request, given: Sequence[BrowserCookie], got: Sequence[BrowserCookie]
    ) -> None:
        """Take up what a browser's page changed of the cookies that it was ``given``."""
        if self._cookies and not request.meta.get("dont_merge_cookies"):
            self._cookies.from_browser(request, given, got)

    def forget_cookies(self, url: str) -> None:
        if self._cookies:
            self._cookies.forget(urlsplit(url).hostname or "")
