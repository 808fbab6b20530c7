"""Between Scrapy's requests and the store's entries."""

import itertools
import json
import logging
import secrets
from collections import Counter
from dataclasses import dataclass

from scrapy import Request, Spider
from scrapy.crawler import Crawler
from scrapy.dupefilters import BaseDupeFilter
from scrapy.utils.misc import load_object

from crawler_project.frontier.requests.stored import NOT_DATA, dump_request, load_request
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
    SEED,
    SEED_BODY,
    VERBATIM,
)
from crawler_project.store.values import JOIN_HOST, SEED_PRIORITY, PageLease, QueueEntry
from crawler_project.web.urls import asset_id, host_of, origin_of, page_id

logger = logging.getLogger(__name__)

_IN_MEMORY = json.dumps({"in_memory": True})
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

    def release(self, page: int) -> None:
        """Forget what was kept in memory for a page that now has its outcome."""


class AddonRequestMapper(RequestMapper):
    """The mapper for another project's spider, whose fingerprints and ``dont_filter`` hold."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)

        self._filters = load_object(crawler.settings["DUPEFILTER_CLASS"]) is not BaseDupeFilter
        self._repeats: Counter[int] = Counter()
        self._unstored: dict[int, Request] = {}
        self._warned = False

    def filters(self, request: Request) -> bool:
        return self._filters and not request.dont_filter

    def identify(self, request: Request, parent: PageVisit | None) -> int:
        page = page_id(self.crawler.request_fingerprinter.fingerprint(request).hex())
        if self.filters(request):
            return page
        # A request that may repeat is known by where it came from, which a resume reproduces.
        if parent:
            earlier = {entry.id for entry in parent.found if entry.url == request.url}
            repeats = (page_id(f"{page} {parent.lease.id} {n}") for n in itertools.count())
            return next(repeat for repeat in repeats if repeat not in earlier)
        if not self.is_starting:
            return secrets.randbits(63)
        self._repeats[page] += 1
        return page_id(f"{page} start {self._repeats[page]}")

    def store(self, request: Request, page: int) -> str | None:
        try:
            # Such a job never resumes, and the shell sets a request's callback after queueing it.
            if not JobRun.of(self.crawler).is_temporary:
                return dump_request(request, self.spider, whole_meta=True)
        except NOT_DATA as error:
            if not self._warned:
                self._warned = True
                logger.warning(
                    "%s cannot be stored, since %s. It and others like it run from memory, "
                    "and will not resume.",
                    *(request, error),
                )
        self._unstored.setdefault(page, request)
        return _IN_MEMORY

    def request_of(self, lease: PageLease) -> Request:
        if lease.request != _IN_MEMORY:
            request = load_request(lease, self.spider, {})
            request.priority -= SEED_PRIORITY if lease.referrer is None else 0
            return request
        if lease.id not in self._unstored:
            raise TypeError("it could not be stored, and the run that had it has ended")
        request = self._unstored[lease.id]
        if lease.referrer is None:
            request.meta.setdefault(SEED, lease.url)
        return request

    def release(self, page: int) -> None:
        self._unstored.pop(page, None)
