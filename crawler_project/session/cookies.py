"""Scrapy's cookie jar, shared with the browsers and kept in the job's store."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, replace
from http.cookiejar import Cookie, DefaultCookiePolicy
from typing import Any

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.cookies import CookiesMiddleware
from scrapy.http.cookies import CookieJar, potential_domain_matches
from scrapy.utils.httpobj import urlparse_cached

from crawler_project import signals
from crawler_project.browsers.rendering import BrowserCookie
from crawler_project.frontier import Frontier
from crawler_project.job.run import JobRun
from crawler_project.store.notes import COOKIES, COOKIES_FILE_DIGEST
from crawler_project.web.cookies import is_acceptable, jar_cookie, read_cookies_txt
from crawler_project.web.urls import is_public_suffix, registered_domain


class SessionCookies:
    """Works on the jars of Scrapy's middleware. Only the default jar is stored."""

    def __init__(self, crawler: Crawler, middleware: CookiesMiddleware) -> None:
        self._frontier, self._jars = Frontier.of(crawler), middleware.jars
        self._path = JobRun.of(crawler).options.session.cookies
        self.is_stock = JobRun.of(crawler).is_addon
        """Whether the jar takes from a reply what Scrapy's would, and not what a browser would."""
        # Left to itself, Python's jar sends a host's own cookies to its subdomains too.
        policy = DefaultCookiePolicy(strict_ns_domain=DefaultCookiePolicy.DomainStrictNonDomain)
        self._jar = self._jars[None] = CookieJar(policy)
        self._domains: dict[str, set[str]] = {}
        """The domains in the jars, by their registered domain."""
        # Scrapy has no public hook for the cookies that it is about to accept.
        middleware._process_cookies = self._accept  # type: ignore[method-assign]
        crawler.signals.connect(self._load, signals.job_opened)

    @property
    def is_empty(self) -> bool:
        return not self._domains

    def for_browser(self, request: Request, own: dict[str, str]) -> list[BrowserCookie]:
        """``own`` and all of the site's cookies, since its scripts may call its other hosts."""
        host = urlparse_cached(request).hostname or ""
        jar = self._jars[request.meta.get("cookiejar")]
        domains = self._domains.get(_site_of(host), ())
        found = [cookie for domain in domains for cookie in _cookies_of(jar, domain)]
        found = list(filter(_is_acceptable, found))
        if "." not in host:
            found = [replace(cookie, domain=host) for cookie in found]
        unset = own.keys() - {cookie.name for cookie in found}
        return found + [BrowserCookie(name=name, value=own[name], domain=host) for name in unset]

    def from_browser(
        self, request: Request, given: Iterable[BrowserCookie], got: Iterable[BrowserCookie]
    ) -> None:
        """Take up what a page changed of the cookies that it was ``given``, and only that."""
        jar = self._jars[request.meta.get("cookiejar")]
        before = {(cookie.domain, cookie.path, cookie.name): cookie.value for cookie in given}
        changed = set()
        for cookie in filter(_is_acceptable, got):
            if before.pop((cookie.domain, cookie.path, cookie.name), None) != cookie.value:
                jar.set_cookie(_for_jar(asdict(cookie)))
                changed.add(_jar_domain(cookie.domain))
        self._save(jar, changed)

    def _accept(self, cookies: Iterable[Cookie], *, jar: CookieJar, request: Request) -> None:
        """Does what Scrapy's method does, without downloading the public suffix list."""
        host = urlparse_cached(request).hostname or ""
        cookies = list(cookies)
        for cookie in cookies:
            if not (self.is_stock or _is_acceptable(cookie)):
                continue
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
            self._save(jar, potential_domain_matches(_jar_domain(host)))

    def _save(self, jar: CookieJar, domains: Iterable[str]) -> None:
        for domain in domains:
            if domain in jar._cookies:
                self._index(domain)
                if jar is self._jar:
                    kept = [asdict(cookie) for cookie in _cookies_of(jar, domain)]
                    self._frontier.set_note(COOKIES.note(domain), kept or None)

    def _index(self, domain: str) -> None:
        self._domains.setdefault(_site_of(domain), set()).add(domain)

    def _restore(self, domain: str, kept: list[dict[str, Any]] | None) -> None:
        self._index(domain)
        self._jar._cookies.pop(domain, None)
        for cookie in map(_for_jar, kept or ()):
            if self.is_stock or _is_acceptable(cookie):
                self._jar.set_cookie(cookie)

    def begin_session(self, cookies: Sequence[Cookie]) -> None:
        """Make these the only cookies of their sites, as after signing in.

        What the ended session left is dropped, since it could hide the new cookies from the site.
        """
        for site in {_site_of(cookie.domain) for cookie in cookies}:
            self.forget(site)
        for cookie in cookies:
            cookie.domain = _jar_domain(cookie.domain)
            self._jar.set_cookie(cookie)
        self._save(self._jar, {cookie.domain for cookie in cookies})

    def forget(self, host: str) -> None:
        """Drop the cookies of the host's whole site."""
        for domain in self._domains.get(_site_of(host), ()):
            self._jar._cookies.pop(domain, None)
            self._frontier.set_note(COOKIES.note(domain), None)

    async def _load(self) -> None:
        await self._frontier.follow_notes(COOKIES, self._restore)
        if self._path:
            cookies = read_cookies_txt(self._path)
            digest = hashlib.sha256(self._path.read_bytes()).hexdigest()
            # The site may have renewed a cookie since, so an unchanged file is not read again.
            if digest != await self._frontier.store.note(COOKIES_FILE_DIGEST):
                self._frontier.set_note(COOKIES_FILE_DIGEST, digest)
                self.begin_session(cookies)


def _is_acceptable(cookie: Cookie | BrowserCookie) -> bool:
    return is_acceptable(cookie.name, cookie.value, cookie.domain, cookie.path)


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


def _for_jar(fields: dict[str, Any]) -> Cookie:
    """``fields`` are those of a ``BrowserCookie``."""
    fields = {**fields, "domain": _jar_domain(fields["domain"])}
    return jar_cookie(**fields)
