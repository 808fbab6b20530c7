"""The user's own headers and logins, and the origins that are trusted with them."""

from urllib.parse import unquote, urlsplit

from scrapy import Request
from scrapy.crawler import Crawler
from w3lib.http import basic_auth_header

from crawler_project import signals
from crawler_project.frontier import Frontier
from crawler_project.job.run import JobRun
from crawler_project.meta import ADDED, ROW_LOGIN, SEED
from crawler_project.store.notes import LISTED_ORIGINS
from crawler_project.web.cookies import escape_bytes, restore_bytes
from crawler_project.web.urls import has_scheme, host_of, origin_of, parse_seed, split_origin


class OriginCredentials:
    """Gives ``http.headers`` and logins to the origins of seeds and listed URLs, and no other."""

    def __init__(self, crawler: Crawler) -> None:
        job, self._frontier = JobRun.of(crawler), Frontier.of(crawler)
        options, http = job.options, job.options.http
        headers = {name.title(): value for name, value in http.headers.items()}
        headers.pop("User-Agent", None)
        if http.auth:
            headers["Authorization"] = _basic(*http.auth.get_secret_value().split(":", 1))
        self._headers = headers
        self._cookies = _pairs(headers.get("Cookie", ""))
        self._by_origin: dict[str, dict[str, str]] = {}
        for text in options.seed_urls:
            seed = urlsplit(parse_seed(text))
            login = _basic(unquote(seed.username or ""), unquote(seed.password or ""))
            for origin in _origins_of(seed.geturl(), guessed=not has_scheme(text)):
                self._by_origin[origin] = self._with_login(login if seed.username else "")
        self._names = set(headers).union(*self._by_origin.values())
        sitemaps = () if options.crawl.sitemaps == "auto" else options.crawl.sitemaps
        self._sitemaps = {_file_of(parse_seed(text)) for text in sitemaps}
        """These are seeds too, but may be on a third party's host, which gets no credentials."""
        self._has_login: set[str] = set()
        self._has_list = options.urls is not None
        self._follows = job.follows_links or options.joins or options.has_next_pages
        crawler.signals.connect(self._load, signals.job_opened)

    def apply(self, request: Request) -> None:
        """Give the request its origin's headers, and remove those that are for another origin."""
        # A seed without a scheme comes by again under each origin that is tried.
        if (self._has_list or ADDED in request.meta) and SEED in request.meta:
            self._trust_listed(request)
        if not self._names:
            return
        own = self.own_headers(request)
        request.headers.update(own)
        if given := self.own_cookies(request):
            # The jar's come last, so that a cookie which the site has renewed stays renewed.
            pairs = given | _pairs(escape_bytes(request.headers.get("Cookie") or b"").decode())
            header = "; ".join(map("=".join, pairs.items()))
            request.headers["Cookie"] = restore_bytes(header.encode())
        if "redirect_urls" in request.meta:
            # A redirect has copied them from the request before it.
            for name in self._names - own.keys() - {"Cookie"}:
                request.headers.pop(name, None)

    def own_headers(self, request: Request) -> dict[str, str]:
        """Without ``Cookie``, which must join the site's cookies and not replace them."""
        return {name: value for name, value in self._own(request).items() if name != "Cookie"}

    def own_cookies(self, request: Request) -> dict[str, str]:
        """The cookies of the user's ``Cookie`` header, if the request's origin may have them."""
        return self._cookies if self._cookies and self._own(request) else {}

    def _own(self, request: Request) -> dict[str, str]:
        origin, seed = origin_of(request.url), request.meta.get(SEED, "")
        listed = origin in _origins_of(seed) and not self._is_sitemap(seed)
        if listed and (login := ROW_LOGIN.of(request)):
            return self._with_login(login)
        return self._by_origin.get(origin, self._headers if listed else {})

    def _trust_listed(self, request: Request) -> None:
        """A list's URL may bring a login of its own, and the pages that it leads to need it too."""
        if ROW_LOGIN not in request.meta:
            request.meta[ROW_LOGIN] = (request.headers.get("Authorization") or b"").decode()
        login = request.meta[ROW_LOGIN]
        if login:
            self._names.add("Authorization")
        seed = request.meta[SEED]
        if self._follows and (login or self._headers) and not self._is_sitemap(seed):
            for origin in _origins_of(seed):
                if origin not in self._by_origin or (login and origin not in self._has_login):
                    self._trust(origin, login)
                    self._frontier.set_note(LISTED_ORIGINS.note(origin), login)

    async def _load(self) -> None:
        await self._frontier.follow_notes(LISTED_ORIGINS, self._trust)

    def _trust(self, origin: str, login: str) -> None:
        self._by_origin[origin] = self._with_login(login)
        if login:
            self._names.add("Authorization")
            self._has_login.add(origin)

    def _is_sitemap(self, seed: str) -> bool:
        host, path = _file_of(seed)
        return (host, path) in self._sitemaps or path == "/robots.txt"

    def _with_login(self, login: str) -> dict[str, str]:
        return self._headers | {"Authorization": login} if login else self._headers


def _origins_of(seed: str, *, guessed: bool = False) -> set[str]:
    """The seed's host, by HTTPS, and by HTTP unless the seed was written with HTTPS."""
    host = host_of(seed)
    return {f"https://{host}", f"http://{host}" if guessed else origin_of(seed)}


def _file_of(url: str) -> tuple[str, str]:
    return host_of(url), split_origin(url)[1]


def _pairs(header: str) -> dict[str, str]:
    return dict(pair.strip().partition("=")[::2] for pair in header.split(";") if "=" in pair)


def _basic(user: str, password: str) -> str:
    return basic_auth_header(user, password, encoding="utf-8").decode()
