"""Links that are requested once, to see that they work, and are not crawled."""

from typing import Any, Self

from scrapy import Request
from scrapy import signals as scrapy_signals
from scrapy.crawler import Crawler
from scrapy.exceptions import StopDownload
from scrapy.http import Response
from twisted.python.failure import Failure

from crawler_project.errors import PageError
from crawler_project.frontier.intake import asset_id
from crawler_project.frontier.store import Edges, State
from crawler_project.frontier.visit import Visit
from crawler_project.meta import CHECK, OWN_ASSET, PLAIN, VERBATIM
from crawler_project.reasons import BROKEN, Reason
from crawler_project.spiders.discovery import SitemapReader
from crawler_project.web.assets import asset_urls
from crawler_project.web.links import Link
from crawler_project.web.page import Page

# Sites give these to any crawler, whether or not the page is there. LinkedIn's is 999.
_TURNED_AWAY = {401, 402, 403, 405, 406, 418, 429, 451, 999}


class LinkChecker(SitemapReader):
    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        spider = super().from_crawler(crawler, *args, **kwargs)
        if spider.job.options.check:
            crawler.signals.connect(spider._skip_body, scrapy_signals.headers_received)
            spider.job.is_guest_at = spider._is_foreign_host
        return spider

    def _is_foreign_host(self, host: str) -> bool:
        return not self.boundary.scope.covers_host(host)

    def check_external(self, link: Link) -> Request | None:
        wanted = "external" in self.job.options.check
        return (
            self._check(link) if wanted and not self.boundary.refuses_anywhere(link.url) else None
        )

    async def check_assets(self, page: Page, linked: list[Link]) -> tuple[list[Request], list[int]]:
        """Requests for the page's new assets, and the ids of all of them."""
        if "assets" not in self.job.options.check:
            return [], []
        pages = {link.id for link in linked}
        found = {link.id: link for link in map(self.job.links.link, asset_urls(page))}
        assets = [
            link._replace(id=asset_id(link.id)) if link.url in self.boundary.scope else link
            for link in found.values()
            if link.id not in pages
        ]
        new = await self.frontier.ledger.seen.unseen(assets)
        wanted = (link for link in new if not self.boundary.refuses_anywhere(link.url))
        return [self._check(link) for link in wanted], [link.id for link in assets]

    def vet_redirect(self, visit: Visit, url: str) -> None:
        try:
            super().vet_redirect(visit, url)
        except PageError as error:
            link = self.job.links.link(url)
            if error.reason is Reason.OUT_OF_SCOPE and (check := self.check_external(link)):
                visit.found.append(self.frontier.intake.entry_of(check, visit))
                visit.result.edges = Edges(others=[link.id])
            raise

    def _check(self, link: Link) -> Request:
        kind = OWN_ASSET if link.url in self.boundary.scope else True
        # Many servers answer HEAD wrongly, so this is a GET that is cut off after its headers.
        meta = {VERBATIM: True, PLAIN: True, CHECK: kind, "download_maxsize": 0}
        return Request(link.url, self.link_works, errback=self.link_fails, meta=meta, priority=-1)

    def _skip_body(self, request: Request) -> None:
        if request.meta.get(CHECK):
            raise StopDownload(fail=False)

    def link_works(self, response: Response) -> None:
        Visit.current().result.state = State.CHECKED

    def link_fails(self, failure: Failure) -> None:
        visit = Visit.current()
        result = visit.result
        refused = result.status_code in _TURNED_AWAY and self._is_foreign_host(visit.host)
        if refused or result.reason not in BROKEN:
            visit.leave_alone(Reason.UNVERIFIED, f"{result.reason}: {result.detail}")
