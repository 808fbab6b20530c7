"""Links that are requested once, to see that they work, and are not crawled."""

from typing import Any

from scrapy import Request
from scrapy import signals as scrapy_signals
from scrapy.exceptions import StopDownload
from scrapy.http import Response
from twisted.python.failure import Failure

from crawler_project.frontier import PageVisit
from crawler_project.meta import CHECK, OWN_ASSET, PLAIN, VERBATIM
from crawler_project.reasons import BROKEN, Reason
from crawler_project.spiders.base import JobSpider
from crawler_project.store.values import PageLinks, PageState
from crawler_project.web.links import Link, asset_urls
from crawler_project.web.page import Page
from crawler_project.web.urls import asset_id

# Sites give these to any crawler, whether or not the page is there. LinkedIn's is 999.
_REFUSES_CRAWLERS = {401, 402, 403, 405, 406, 418, 429, 451, 999}


class LinkChecker:
    """Gives a spider the requests and callbacks that check external links and assets."""

    def __init__(self, spider: JobSpider) -> None:
        self._spider, self._job, self._filter = spider, spider.job, spider.link_filter
        spider.add_callbacks(self.link_works, self.link_fails)
        if self._job.options.check:
            spider.crawler.signals.connect(self._skip_body, scrapy_signals.headers_received)
            self._job.is_external_host = self._is_external_host

    def _is_external_host(self, host: str) -> bool:
        return not self._filter.scope.covers_host(host)

    def check_external(self, link: Link) -> Request | None:
        """The request that checks a link out of scope, if the job checks those."""
        wanted = "external" in self._job.options.check
        return self._check(link) if wanted and not self._filter.refuses_anywhere(link.url) else None

    async def check_assets(self, page: Page, linked: list[Link]) -> tuple[list[Request], list[int]]:
        """Requests for the page's new assets, and the ids of all of them."""
        if "assets" not in self._job.options.check:
            return [], []
        pages = {link.id for link in linked}
        found = {link.id: link for link in map(self._job.links.link, asset_urls(page))}
        assets = [
            link._replace(id=asset_id(link.id)) if link.url in self._filter.scope else link
            for link in found.values()
            if link.id not in pages
        ]
        new = await self._spider.frontier.unseen(assets)
        wanted = (link for link in new if not self._filter.refuses_anywhere(link.url))
        return [self._check(link) for link in wanted], [link.id for link in assets]

    def check_redirect(self, visit: PageVisit, url: str) -> None:
        """A page redirects out of scope, so its target is checked like an external link."""
        link = self._job.links.link(url)
        if check := self.check_external(link):
            self._spider.frontier.add_link(visit, check)
            visit.result.edges = PageLinks(others=[link.id])

    def _check(self, link: Link) -> Request:
        kind = OWN_ASSET if link.url in self._filter.scope else True
        # Many servers answer HEAD wrongly, so this is a GET that is cut off after its headers.
        meta: dict[str, Any] = {VERBATIM: True, PLAIN: True, CHECK: kind, "download_maxsize": 0}
        return Request(link.url, self.link_works, errback=self.link_fails, meta=meta, priority=-1)

    def _skip_body(self, request: Request) -> None:
        if CHECK.of(request):
            raise StopDownload(fail=False)

    def link_works(self, response: Response) -> None:
        PageVisit.current().result.state = PageState.CHECKED

    def link_fails(self, failure: Failure) -> None:
        visit = PageVisit.current()
        result = visit.result
        if result.reason in (Reason.ACTION, Reason.LOGOUT):
            return
        refused = result.status_code in _REFUSES_CRAWLERS and self._is_external_host(visit.host)
        if refused or result.reason not in BROKEN:
            visit.skip(Reason.UNVERIFIED, f"{result.reason}: {result.detail}")
