"""Links that are requested once, to see that they work, and are not crawled."""

import asyncio
from typing import Any

from scrapy import Request
from scrapy import signals as scrapy_signals
from scrapy.exceptions import StopDownload
from scrapy.http import Response
from twisted.python.failure import Failure

from crawler_project.frontier import PageVisit
from crawler_project.meta import CHECK, OWN_ASSET, PLAIN, VERBATIM
from crawler_project.network.responses import page_of
from crawler_project.reasons import BROKEN, REFUSING_STATUSES, Reason
from crawler_project.spiders.base import JobSpider
from crawler_project.spiders.link_filter import is_cloudflare_endpoint
from crawler_project.store.values import PageLinks, PageState
from crawler_project.web.assets import Assets, page_assets, sheet_assets
from crawler_project.web.link_rules.traps import url_trap
from crawler_project.web.links import Link
from crawler_project.web.page import Page
from crawler_project.web.urls import asset_id


class LinkChecker:
    """Gives a spider the requests and callbacks that check external links and assets."""

    def __init__(self, spider: JobSpider) -> None:
        self._spider, self._job, self._filter = spider, spider.job, spider.link_filter
        spider.add_callbacks(self.link_works, self.read_sheet, self.link_fails)
        if self._job.options.check:
            spider.crawler.signals.connect(self._skip_body, scrapy_signals.headers_received)
            self._job.is_external_host = self._is_external_host

    def _is_external_host(self, host: str) -> bool:
        return not self._filter.scope.covers_host(host)

    def check_external(self, link: Link) -> Request | None:
        """The request that checks a link out of scope, if the job checks those."""
        wanted = "external" in self._job.options.check
        return self._check(link) if wanted and self._may_check(link.url) else None

    async def check_assets(self, page: Page, linked: list[Link]) -> tuple[list[Request], list[int]]:
        """Requests for the page's new assets, and the ids of all of them."""
        if "assets" not in self._job.options.check:
            return [], []
        return await self._check_all(page_assets(page), {link.id for link in linked})

    async def _check_all(self, found: Assets, pages: set[int]) -> tuple[list[Request], list[int]]:
        assets: dict[int, Link] = {}
        sheets = set()
        for url, is_sheet in found.items():
            link = self._job.links.link(url)
            if is_sheet or link.id not in pages:
                key = asset_id(link.id) if url in self._filter.scope else link.id
                assets[key] = link._replace(id=key)
                sheets.update([key] if is_sheet else [])
        new = await self._spider.frontier.unseen(list(assets.values()))
        wanted = (link for link in new if self._may_check(link.url))
        return [self._check(link, is_sheet=link.id in sheets) for link in wanted], list(assets)

    def _may_check(self, url: str) -> bool:
        return not (is_cloudflare_endpoint(url) or self._filter.refuses_anywhere(url))

    def check_redirect(self, visit: PageVisit, url: str) -> None:
        """A page redirects out of scope, so its target is checked like an external link."""
        link = self._job.links.link(url)
        if check := self.check_external(link):
            self._spider.frontier.add_link(visit, check)
            visit.result.edges = PageLinks(others=[link.id])

    def _check(self, link: Link, *, is_sheet: bool = False) -> Request:
        kind = OWN_ASSET if link.url in self._filter.scope else True
        meta: dict[str, Any] = {VERBATIM: True, PLAIN: True, CHECK: kind}
        if not is_sheet:
            # Many servers answer HEAD wrongly, so this is a GET that is cut off after its headers.
            meta["download_maxsize"] = 0
        callback = self.read_sheet if is_sheet else self.link_works
        return Request(link.url, callback, errback=self.link_fails, meta=meta, priority=-1)

    def _skip_body(self, request: Request) -> None:
        if CHECK.of(request) and request.callback != self.read_sheet:
            raise StopDownload(fail=False)

    def link_works(self, response: Response) -> None:
        PageVisit.current().result.state = PageState.CHECKED

    async def read_sheet(self, response: Response) -> list[Request]:
        """A style sheet works, and the files that it loads are checked in turn."""
        result, sheet = PageVisit.current().result, page_of(response)
        result.state = PageState.CHECKED
        if sheet.is_html:  # A site that answers every URL with a page.
            return []
        found = await asyncio.to_thread(sheet_assets, sheet)
        # A site that answers every URL with this sheet would have it import itself for ever.
        most = self._job.options.limits.path_repeats
        found = {
            url: is_sheet and not url_trap(url, max_repeats=most) for url, is_sheet in found.items()
        }
        requests, assets = await self._check_all(found, set())
        result.edges = PageLinks(others=assets)
        return requests

    def link_fails(self, failure: Failure) -> None:
        visit = PageVisit.current()
        result = visit.result
        if result.reason in (Reason.ACTION, Reason.LOGOUT):
            return
        refused = result.status_code in REFUSING_STATUSES and self._is_external_host(visit.host)
        if refused or result.reason not in BROKEN:
            visit.skip(Reason.UNVERIFIED, f"{result.reason}: {result.detail}")
