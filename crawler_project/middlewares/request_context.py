"""One request, as the router sees it."""

from base64 import b64decode
from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import replace
from functools import cached_property
from urllib.parse import quote

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from crawler_project import signals
from crawler_project.browsers.rendering import BrowserCookie, RenderRequest, RenderResult
from crawler_project.extract.css import matches
from crawler_project.frontier import Frontier, PageVisit
from crawler_project.job.run import JobRun
from crawler_project.middlewares.cookies import CookiesMiddleware
from crawler_project.middlewares.headers import HeadersMiddleware
from crawler_project.tiers.audit.comparison import (
    AuditedContent,
    adds_nothing,
    audited_content,
    missed,
    missed_markup,
)
from crawler_project.web.page import Page


class ScrapyRequestContext:
    def __init__(self, crawler: Crawler, visit: PageVisit, response: Response | None) -> None:
        self.url = visit.request.url
        self.signed_out = False
        """Whether the last page that was judged lacked ``session.check``."""
        self._crawler = crawler
        self._job = JobRun.of(crawler)
        self._visit = visit
        self._request: Request = visit.request
        self._response = response
        self._announced = False
        self._kept: dict[Page, AuditedContent] = {}
        self._cookies: Sequence[BrowserCookie] = ()

    @cached_property
    def user_agent(self) -> str:
        return (self._request.headers.get("User-Agent") or b"").decode(errors="replace")

    def render_request(self, document: Page | None) -> RenderRequest:
        request = self._request
        if jar := self._jar:
            self._cookies = jar.for_browser(request)
        headers = self._crawler.get_downloader_middleware(HeadersMiddleware)
        own = headers.own_headers(request) if headers else {}
        if authorization := request.headers.get("Authorization"):
            own = own | {"Authorization": authorization.decode("latin-1")}
        return RenderRequest(
            url=self.url,
            document=document,
            user_agent=self.user_agent,
            headers=own,
            cookies=self._cookies,
            proxy=_proxy_of(request),
            wait_for=self._required,
            meta={key: value for key, value in request.meta.items() if "playwright" in key},
        )

    def adopt(self, rendering: RenderResult) -> None:
        """Take over what the browser's page changed. An audit's rendering changes nothing."""
        self._request.meta.update(rendering.meta)
        if jar := self._jar:
            jar.from_browser(self._request, self._cookies, rendering.cookies)

    @property
    def _jar(self) -> CookiesMiddleware | None:
        if self._request.meta.get("dont_merge_cookies"):
            return None
        return self._crawler.get_downloader_middleware(CookiesMiddleware)

    @cached_property
    def _required(self) -> Sequence[str]:
        options = self._job.options
        required = options.router.validity.require_selectors
        required = required if required and self._job.gives_records(self.url) else ()
        return (*required, options.session.check) if options.session.check else required

    def missing(self, page: Page) -> Sequence[str]:
        if not self._required or not page.is_html or not 200 <= page.status < 300:
            return ()
        missing = [selector for selector in self._required if not matches(page, selector)]
        self.signed_out = self._job.options.session.check in missing
        return missing

    def missed(self, cheap: Page, dear: Page) -> str | None:
        content = self._job.options.content
        pictures, data = "markdown" in content or "html" in content, "structured" in content
        if miss := missed_markup(cheap, dear, pictures=pictures, data=data):
            return miss
        # A field may come from an attribute, which the quick proof does not look at.
        if not self._job.options.extracts and adds_nothing(cheap, dear):
            return None
        return missed(self._kept_of(cheap), self._kept_of(dear))

    def _kept_of(self, page: Page) -> AuditedContent:
        if page not in self._kept:
            options, job = self._job.options, self._job
            content = set(options.content)
            everything = not options.extracts or content - {"links"}
            wants_links = everything or content or job.follows_links or options.paginate
            links = [link.url for link in job.links.read(page)] if wants_links else []
            kept = audited_content(
                page, links, job.fields_of(page) if job.gives_records(self.url) else {}
            )
            self._kept[page] = kept if everything else replace(kept, text="")
        return self._kept[page]

    def navigation(self) -> AbstractAsyncContextManager[None]:
        return Frontier.of(self._crawler).navigation(self.url)

    async def announce_held(self) -> None:
        if self._job.follows_links and not self._announced:
            self._announced = True
            await self._crawler.signals.send_catch_log_async(
                signals.page_held, visit=self._visit, response=self._response
            )


def _proxy_of(request: Request) -> str | None:
    """Scrapy has moved the proxy's credentials into a header by now."""
    proxy: str | None = request.meta.get("proxy")
    header = request.headers.get("Proxy-Authorization")
    if not proxy or not header:
        return proxy
    user, _, password = b64decode(header.split()[-1]).partition(b":")
    scheme, mark, address = proxy.rpartition("://")
    return f"{scheme}{mark}{quote(user, safe='')}:{quote(password, safe='')}@{address}"
