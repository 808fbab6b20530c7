"""Scrapy's cookie middleware, on the session's jar."""

from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares import cookies
from scrapy.http import Response

from crawler_project.session.cookies import SessionCookies
from crawler_project.session.state import SessionState
from crawler_project.web.cookies import escape_bytes, restore_bytes


class CookiesMiddleware(cookies.CookiesMiddleware):
    """Sends and receives the session's cookies, and costs nothing on sites that set none."""

    _session_cookies: SessionCookies

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        middleware = super().from_crawler(crawler)
        middleware._session_cookies = SessionState.of(crawler).enable_cookies(middleware)
        return middleware

    def process_request(self, request: Request) -> None:  # type: ignore[override]
        if not self._session_cookies.is_empty or request.cookies or "cookiejar" in request.meta:
            super().process_request(request)
            header = request.headers.get(b"Cookie") or b""
            if b"\xf4\x8f" in header and not request.meta.get("dont_merge_cookies"):
                request.headers[b"Cookie"] = restore_bytes(header)

    def process_response(self, request: Request, response: Response) -> Response:  # type: ignore[override]
        if b"Set-Cookie" not in response.headers:
            return response
        lines, readable = response.headers.getlist(b"Set-Cookie"), response
        if not (self._session_cookies.is_stock or all(map(bytes.isascii, lines))):
            readable = Response(response.url, headers={"Set-Cookie": [*map(escape_bytes, lines)]})
        super().process_response(request, readable)
        return response
