"""Who the crawler says it is, and the user's own headers, which only the seeds' hosts get."""

import itertools
from urllib.parse import unquote, urlsplit

from scrapy import Request
from scrapy.crawler import Crawler
from w3lib.http import basic_auth_header

from crawler_project import __version__, signals
from crawler_project.meta import ADDED, ROW_LOGIN, SEED
from crawler_project.middlewares.base import JobMiddleware
from crawler_project.store.notes import LISTED_ORIGINS
from crawler_project.web.urls import has_scheme, host_of, origin_of, parse_seed, split_origin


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
        self._cookies = _pairs(headers.get("Cookie", ""))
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
        options = self.job.options
        sitemaps = () if options.crawl.sitemaps == "auto" else options.crawl.sitemaps
        self._sitemaps = {_file_of(parse_seed(text)) for text in sitemaps}
        """Extra seeds, which may be kept on a host that is not the user's to trust."""
        self._logins: set[str] = set()
        self._has_list = options.urls is not None
        self._goes_on = self.job.follows_links or options.paginate is not None
        crawler.signals.connect(self._load, signals.job_opened)

    def process_request(self, request: Request) -> None:
        if b"User-Agent" not in request.headers:
            request.headers[b"User-Agent"] = next(self._agents)
        # A seed without a scheme is met again under each origin that is tried.
        if (self._has_list or ADDED in request.meta) and SEED in request.meta:
            self._meet_row(request)
        if not self._names:
            return
        own = self.own_headers(request)
        request.headers.update(own)
        if given := self.own_cookies(request):
            # The jar's come last, so that a cookie which the site has renewed stays renewed.
            pairs = given | _pairs((request.headers.get("Cookie") or b"").decode())
            request.headers["Cookie"] = "; ".join(map("=".join, pairs.items()))
        if "redirect_urls" in request.meta:
            # A redirect has copied them from the request before it.
            for name in self._names - own.keys() - {"Cookie"}:
                request.headers.pop(name, None)

    def own_headers(self, request: Request) -> dict[str, str]:
        """Without ``Cookie``, which must join the site's cookies and not replace them."""
        return {name: value for name, value in self._own(request).items() if name != "Cookie"}

    def own_cookies(self, request: Request) -> dict[str, str]:
        return self._cookies if self._cookies and self._own(request) else {}

    def _own(self, request: Request) -> dict[str, str]:
        origin, seed = origin_of(request.url), request.meta.get(SEED, "")
        listed = origin in _trusted(seed) and not self._is_sitemap(seed)
        if listed and (login := ROW_LOGIN.of(request)):
            return self._with(login)
        return self._by_origin.get(origin, self._headers if listed else {})

    def _meet_row(self, request: Request) -> None:
        """A list's URL may bring a login of its own, and the pages that it leads to need it too."""
        if ROW_LOGIN not in request.meta:
            request.meta[ROW_LOGIN] = (request.headers.get("Authorization") or b"").decode()
        login = request.meta[ROW_LOGIN]
        if login:
            self._names.add("Authorization")
        seed = request.meta[SEED]
        if self._goes_on and (login or self._headers) and not self._is_sitemap(seed):
            for origin in _trusted(seed):
                if origin not in self._by_origin or (login and origin not in self._logins):
                    self._admit(origin, login)
                    self.frontier.set_note(LISTED_ORIGINS.note(origin), login)

    async def _load(self) -> None:
        await self.frontier.follow_notes(LISTED_ORIGINS, self._admit)

    def _admit(self, origin: str, login: str) -> None:
        self._by_origin[origin] = self._with(login)
        if login:
            self._names.add("Authorization")
            self._logins.add(origin)

    def _is_sitemap(self, seed: str) -> bool:
        host, path = _file_of(seed)
        return (host, path) in self._sitemaps or path == "/robots.txt"

    def _with(self, login: str) -> dict[str, str]:
        return self._headers | {"Authorization": login} if login else self._headers


def _trusted(seed: str, *, guessed: bool = False) -> set[str]:
    """The seed's host, by HTTPS, and by HTTP unless the seed was written with HTTPS."""
    host = host_of(seed)
    return {f"https://{host}", f"http://{host}" if guessed else origin_of(seed)}


def _file_of(url: str) -> tuple[str, str]:
    return host_of(url), split_origin(url)[1]


def _pairs(header: str) -> dict[str, str]:
    return dict(pair.strip().partition("=")[::2] for pair in header.split(";") if "=" in pair)


def _basic(user: str, password: str) -> str:
    return basic_auth_header(user, password, encoding="utf-8").decode()
