"""Who the crawler says it is, and the user's own headers, which only the seeds' hosts get."""

import itertools

from scrapy import Request
from scrapy.crawler import Crawler

from crawler_project import __version__
from crawler_project.middlewares.base import JobMiddleware
from crawler_project.session.state import SessionState


class HeadersMiddleware(JobMiddleware):
    """Sets the user agent and the language, and adds the session's credentials."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        http = self.job.options.http
        headers = {name.title(): value for name, value in http.headers.items()}
        contact = f" (+{http.contact})" if http.contact else ""
        own = headers.get("User-Agent", f"tiercrawl/{__version__}{contact}")
        self._agents = itertools.cycle(http.user_agent or [own])
        self._credentials = SessionState.of(crawler).enable_credentials()

    def process_request(self, request: Request) -> None:
        if b"User-Agent" not in request.headers:
            request.headers[b"User-Agent"] = next(self._agents)
        self._credentials.apply(request)
        # No header means the same as *, and is what servers know from curl and search engines.
        if self.job.language not in (None, "*") and b"Accept-Language" not in request.headers:
            request.headers[b"Accept-Language"] = self.job.language
