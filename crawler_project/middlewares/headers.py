"""Who the crawler says it is, and the user's own headers, which only the seeds' hosts get."""

import itertools
from urllib.parse import unquote, urlsplit

from scrapy import Request
from scrapy.crawler import Crawler
from w3lib.http import basic_auth_header

from crawler_project import __version__
from crawler_project.meta import SEED
from crawler_project.middlewares.base import JobMiddleware
from crawler_project.web.urls import has_scheme, host_of, origin_of, parse_seed


class HeadersMiddleware(JobMiddleware):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        http = self.job.options.http
        headers = {name.title(): value for name, value in http.headers.items()}
        contact = f" (+{http.contact})" if http.contact else ""
        own = headers.pop("User-Agent", f"tiercrawl/{__version__}{contact}")
        self._agents = itertools.cycle(http.user_agent or [own])
        if http.auth:
            headers["Authorization"] = _basic(*http.auth.get_secret_value().split(":", 1))
        self._headers = headers
        self._by_origin: dict[str, dict[str, str]] = {}
        for text in self.job.options.seeds:
            seed = urlsplit(parse_seed(text))
            own_headers = dict(headers)
            if seed.username:
                password = unquote(seed.password or "")
                own_headers["Authorization"] = _basic(unquote(seed.username), password)
            for origin in _trusted(seed.geturl(), guessed=not has_scheme(text)):
                self._by_origin[origin] = own_headers
        self._names = set(headers).union(*self._by_origin.values())

    def process_request(self, request: Request) -> None:
        if b"User-Agent" not in request.headers:
            request.headers[b"User-Agent"] = next(self._agents)
        if not self._names:
            return
        own = self.own_headers(request)
        request.headers.update(own)
        if "redirect_urls" in request.meta:
            # A redirect has copied them from the request before it.
            for name in self._names - own.keys():
                request.headers.pop(name, None)

    def own_headers(self, request: Request) -> dict[str, str]:
        origin = origin_of(request.url)
        listed = origin in _trusted(request.meta.get(SEED, ""))
        return self._by_origin.get(origin, self._headers if listed else {})


def _trusted(seed: str, *, guessed: bool = False) -> set[str]:
    """The seed's host, by HTTPS, and by HTTP unless the seed was written with HTTPS."""
    host = host_of(seed)
    return {f"https://{host}", f"http://{host}" if guessed else origin_of(seed)}


def _basic(user: str, password: str) -> str:
    return basic_auth_header(user, password, encoding="utf-8").decode()
