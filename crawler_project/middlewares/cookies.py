"""Scrapy's cookie jar, shared with the browsers and kept in the job's store."""

import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import asdict, replace
from http import cookiejar
from typing import Any, Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares import cookies
from scrapy.http import Response
from scrapy.http.cookies import CookieJar, potential_domain_matches
from scrapy.utils.httpobj import urlparse_cached

from crawler_project import signals
from crawler_project.browsers.rendering import BrowserCookie
from crawler_project.frontier import Frontier
from crawler_project.job.run import JobRun
from crawler_project.middlewares.headers import HeadersMiddleware
from crawler_project.store.notes import COOKIES, COOKIES_FILE_DIGEST
from crawler_project.web.cookies import read_cookies_txt
from crawler_project.web.urls import is_public_suffix, registered_domain


class CookiesMiddleware(cookies.CookiesMiddleware):
    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        middleware = super().from_crawler(crawler)
        crawler.signals.connect(middleware._load, signals.job_opened)
        return middleware

    def __init__(self, debug: bool = False) -> None:
        super().__init__(debug)
        # Left to itself, Python's jar sends a host's own cookies to its subdomains too.
        strict = cookiejar.DefaultCookiePolicy.DomainStrictNonDomain
        policy = cookiejar.DefaultCookiePolicy(strict_ns_domain=strict)
        self._jar = self.jars[None] = CookieJar(policy)
        self._domains: dict[str, set[str]] = {}
        """The jar's domains, by their registered domain."""

    def process_request(self, request: Request) -> None:  # type: ignore[override]
        if self._domains or request.cookies or "cookiejar" in request.meta:
            super().process_request(request)

    def process_response(  # type: ignore[override]
        self, request: Request, response: Response
    ) -> Request | Response:
        if b"Set-Cookie" in response.headers:
            return super().process_response(request, response)
        return response

    def for_browser(self, request: Request) -> list[BrowserCookie]:
        """All of the site's cookies, since its scripts may call on its other hosts."""
        host = urlparse_cached(request).hostname or ""
        jar = self.jars[request.meta.get("cookiejar")]
        domains = self._domains.get(_site_of(host), ())
        found = [cookie for domain in domains for cookie in _cookies_of(jar, domain)]
        if "." not in host:
            found = [replace(cookie, domain=host) for cookie in found]
        names = {cookie.name for cookie in found}
        headers = self.crawler.get_downloader_middleware(HeadersMiddleware)
        given = headers.own_cookies(request) if headers else {}
        return found + [
            BrowserCookie(name=name, value=given[name], domain=host)
            for name in given.keys() - names
        ]

    def from_browser(
        self, request: Request, given: Iterable[BrowserCookie], got: Iterable[BrowserCookie]
    ) -> None:
        """Take up what a page changed of the cookies that it was ``given``, and only that."""
        jar = self.jars[request.meta.get("cookiejar")]
        before = {(cookie.domain, cookie.path, cookie.name): cookie.value for cookie in given}
        changed = set()
        for cookie in got:
            if before.pop((cookie.domain, cookie.path, cookie.name), None) != cookie.value:
                jar.set_cookie(_for_jar(cookie))
                changed.add(_jar_domain(cookie.domain))
        self._keep(jar, changed)

    def _process_cookies(
        self, cookies: Iterable[cookiejar.Cookie], *, jar: CookieJar, request: Request
    ) -> None:
        """As Scrapy's, which would download the public suffix list."""
        host = urlparse_cached(request).hostname or ""
        cookies = list(cookies)
        for cookie in cookies:
            domain = cookie.domain.removeprefix(".")
            if cookie.domain_specified and (domain == host and "." not in host):
                cookie.domain, cookie.domain_specified = _jar_domain(host), False
            elif cookie.domain_specified and is_public_suffix(domain):
                if domain != host:
                    continue
                cookie.domain = host
            jar.set_cookie_if_ok(cookie, request)
        if cookies or request.meta.get("download_latency"):
            # A reply that only deletes a cookie has changed the jar already, and yields none.
            self._keep(jar, potential_domain_matches(_jar_domain(host)))

    def _keep(self, jar: CookieJar, domains: Iterable[str]) -> None:
        for domain in domains:
            if domain in jar._cookies:
                self._index(domain)
                if jar is self._jar:
                    kept = [asdict(cookie) for cookie in _cookies_of(jar, domain)]
                    Frontier.of(self.crawler).set_note(COOKIES.note(domain), kept or None)

    def _index(self, domain: str) -> None:
        self._domains.setdefault(_site_of(domain), set()).add(domain)

    def _forget(self, sites: set[str]) -> None:
        """What an ended session left could hide the new cookies from the site."""
        for domain in (domain for site in sites for domain in self._domains.get(site, ())):
            self._jar._cookies.pop(domain, None)
            Frontier.of(self.crawler).set_note(COOKIES.note(domain), None)

    def _restore(self, domain: str, kept: list[dict[str, Any]] | None) -> None:
        self._index(domain)
        self._jar._cookies.pop(domain, None)
        for fields in kept or ():
            self._jar.set_cookie(_for_jar(BrowserCookie(**fields)))

    async def _load(self) -> None:
        frontier = Frontier.of(self.crawler)
        await frontier.follow_notes(COOKIES, self._restore)
        if path := JobRun.of(self.crawler).options.session.cookies:
            loaded = read_cookies_txt(path)
            digest = hashlib.sha256(path.read_bytes()).hexdigest()
            # The site may have renewed a cookie since, so an unchanged file is not read again.
            if digest != await frontier.store.note(COOKIES_FILE_DIGEST):
                frontier.set_note(COOKIES_FILE_DIGEST, digest)
                self._forget({_site_of(cookie.domain) for cookie in loaded})
                for cookie in loaded:
                    cookie.domain = _jar_domain(cookie.domain)
                    self._jar.set_cookie(cookie)
                self._keep(self._jar, {cookie.domain for cookie in loaded})


def _jar_domain(domain: str) -> str:
    """Python's jar knows ``localhost`` as ``localhost.local``."""
    return domain if "." in domain.lstrip(".") else f"{domain.lstrip('.')}.local"


def _site_of(domain: str) -> str:
    return registered_domain(_jar_domain(domain).lstrip("."))


def _cookies_of(jar: CookieJar, domain: str) -> Iterator[BrowserCookie]:
    for by_name in jar._cookies.get(domain, {}).values():
        for cookie in by_name.values():
            if not cookie.is_expired():
                yield BrowserCookie(
                    name=cookie.name,
                    value=cookie.value or "",
                    domain=domain,
                    path=cookie.path,
                    expires=cookie.expires,
                    secure=cookie.secure,
                    http_only=any(map(cookie.has_nonstandard_attr, ("HttpOnly", "httponly"))),
                )


def _for_jar(cookie: BrowserCookie) -> cookiejar.Cookie:
    subdomains = cookie.domain.startswith(".")
    return cookiejar.Cookie(
        version=0,
        name=cookie.name,
        value=cookie.value,
        port=None,
        port_specified=False,
        domain=_jar_domain(cookie.domain),
        domain_specified=subdomains,
        domain_initial_dot=subdomains,
        path=cookie.path,
        path_specified=True,
        secure=cookie.secure,
        expires=int(cookie.expires) if cookie.expires else None,
        discard=not cookie.expires,
        comment=None,
        comment_url=None,
        rest={"HttpOnly": ""} if cookie.http_only else {},
    )
