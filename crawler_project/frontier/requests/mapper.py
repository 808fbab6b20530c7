"""Between Scrapy's requests and the store's entries."""

import json
from dataclasses import dataclass

from scrapy import Request, Spider
from scrapy.crawler import Crawler

from crawler_project.frontier.requests.stored import dump_request, load_request
from crawler_project.frontier.visit import PageVisit
from crawler_project.job.run import JobRun
from crawler_project.job.seed_bodies import body_id, with_body
from crawler_project.meta import (
    CHECK,
    JOIN,
    OWN_ASSET,
    PAGE_ID,
    PART,
    SAME_DEPTH,
    SEED_BODY,
    VERBATIM,
)
from crawler_project.store.values import JOIN_HOST, SEED_PRIORITY, PageLease, QueueEntry
from crawler_project.web.urls import asset_id, host_of, origin_of, page_id

_JOIN = json.dumps({"callback": "join_records", "meta": {PART: JOIN, "dont_obey_robotstxt": True}})


@dataclass
class RequestMapper:
    """Turns requests of tiercrawl's own spiders into queue entries, and leases into requests."""

    crawler: Crawler
    is_starting: bool = True
    """Whether an add-on spider's ``start()`` is still running."""

    @property
    def spider(self) -> Spider:
        assert self.crawler.spider
        return self.crawler.spider

    def entry_of(self, request: Request, parent: PageVisit | None) -> QueueEntry:
        """The entry for a link of ``parent``, or for a seed if there is none."""
        url, page = request.url, self.identify(request, parent)
        data = self.store(request, page)
        if parent is None:
            priority = SEED_PRIORITY + request.priority
            return QueueEntry(page, url, host_of(url), 0, priority, None, data)
        depth = parent.lease.depth + (not SAME_DEPTH.of(request))
        return QueueEntry(page, url, host_of(url), depth, request.priority, parent.lease.id, data)

    def identify(self, request: Request, parent: PageVisit | None) -> int:
        """Two requests are one page if they have the same method, body and canonical URL."""
        page = PAGE_ID.of(request) or JobRun.of(self.crawler).links.link(request.url).id
        if CHECK.of(request) == OWN_ASSET:
            return asset_id(page)
        if body := SEED_BODY.of(request):
            return body_id(page, body)
        if request.method != "GET" or request.body:
            return page_id(f"{request.method} {page} {request.body.hex()}")
        return page

    def store(self, request: Request, page: int) -> str | None:
        """What the request has besides its URL, as JSON for its entry."""
        return dump_request(request, self.spider)

    def request_of(self, lease: PageLease) -> Request:
        if lease.host == JOIN_HOST:
            lease = lease._replace(request=_JOIN)
        request = load_request(lease, self.spider, {VERBATIM: True, "depth": lease.depth})
        if lease.referrer and origin_of(lease.referrer) == origin_of(lease.url):
            request.headers.setdefault("Referer", lease.referrer.partition("#")[0])
        return with_body(request, JobRun.of(self.crawler).options, is_redirected=False)

    def restore_priority(self, visit: PageVisit) -> None:
        """Give a visit that was just leased its request's own priority, if another was stored."""

    def release(self, page: int) -> None:
        """Forget what was kept in memory for a page that now has its outcome."""
