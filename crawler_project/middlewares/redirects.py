"""Redirects and prompt refreshes, read as a browser reads them."""

from typing import Protocol, runtime_checkable
from urllib.parse import quote_from_bytes

from scrapy import Request
from scrapy.downloadermiddlewares import redirect
from scrapy.http import Response

from crawler_project.errors import PageError
from crawler_project.frontier import Frontier, PageVisit
from crawler_project.job.run import JobRun
from crawler_project.job.seed_bodies import seed_of
from crawler_project.meta import ALTERNATIVES, HOPS, PLAIN
from crawler_project.network.responses import page_of
from crawler_project.reasons import Reason
from crawler_project.session.keeper import SessionKeeper
from crawler_project.web.directives import REDIRECT_STATUSES
from crawler_project.web.urls import host_of, origin_of, resolve

MAX_RETURNS = 3
"""How often a chain may come back to one URL. A site that sets a cookie does so once."""


_ASCII = bytes(range(128))


def _is_trusted(url: str, source: str) -> bool:
    return origin_of(url) in (origin_of(source), f"https://{host_of(source)}")


def add_hop(request: Request, cause: int | str, target: str) -> None:
    """Note a redirect for the page's facts, whether or not it will be followed."""
    request.meta[HOPS] = [*request.meta.get(HOPS, ()), (request.url, cause, target)]


@runtime_checkable
class RedirectFilter(Protocol):
    """A spider with a say in where redirects may lead."""

    def vet_redirect(self, visit: PageVisit, url: str) -> None:
        """Raise ``PageError`` if the visit is not to go there."""


class RedirectMiddleware(redirect.BaseRedirectMiddleware):
    """Follows a redirect or a meta refresh, unless it loops or the spider refuses it."""

    async def process_response(self, request: Request, response: Response) -> Request | Response:
        if request.meta.get("dont_redirect"):
            return response
        url, cause = self._target(request, response)
        if url is None:
            return response
        location = response.headers.get("Location") or b""
        fragment = "" if "#" in url else quote_from_bytes(location.partition(b"#")[2], _ASCII)
        add_hop(request, cause, f"{url}#{fragment}" if fragment else url)
        if "#" in request.url and "#" not in url:
            url += "#" + request.url.partition("#")[2]
        chain = [*request.meta.get("redirect_urls", ()), request.url]
        if chain.count(url) >= MAX_RETURNS:
            raise PageError(Reason.REDIRECT_LOOP, f"it keeps coming back to {url}")
        if len(chain) > self.max_redirect_times:
            detail = f"more than {self.max_redirect_times} redirects (limits.redirects)"
            raise PageError(Reason.REDIRECT_LOOP, detail)
        visit = Frontier.of(self.crawler).visit_of(request)
        if visit:
            await SessionKeeper.of(self.crawler).vet_redirect(visit, url)
        if visit and isinstance(self.crawler.spider, RedirectFilter):
            self.crawler.spider.vet_redirect(visit, url)
        if cause in (307, 308) or request.method in ("GET", "HEAD"):
            seed = seed_of(request, JobRun.of(self.crawler).options) if request.body else None
            if seed and seed.secrets and not _is_trusted(url, request.url):
                raise PageError(Reason.BLOCKED, f"it would pass its body's secrets on to {url}")
            redirected = self._build_redirect_request(request, response, url=url)
        else:
            redirected = self._redirect_request_using_get(request, response, url)
        redirected.meta.pop(ALTERNATIVES, None)
        # Each request gets its cookies afresh. Scrapy would carry these to another port.
        redirected.headers.pop("Cookie", None)
        return self._redirect(redirected, request, cause)

    def _target(self, request: Request, response: Response) -> tuple[str | None, int | str]:
        if response.status in REDIRECT_STATUSES and (location := response.headers.get("Location")):
            url = resolve(request.url, quote_from_bytes(location, safe=_ASCII))
            if url is None:
                detail = f"it redirects to {location[:200].decode(errors='replace')}"
                raise PageError(Reason.INVALID_URL, detail)
            return url, response.status
        if response.status == 200 and not PLAIN.of(request):
            return page_of(response).refresh, "meta refresh"
        return None, ""

    def handle_referer(self, request: Request, response: Response) -> None:
        if origin_of(request.url) != origin_of(response.url):
            request.headers.pop("Referer", None)

    def _engine_started(self) -> None:
        """Scrapy would warn here that its own referrer policy is not in use."""
