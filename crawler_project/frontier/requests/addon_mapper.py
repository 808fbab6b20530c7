"""Between another project's requests and the store's entries."""

import itertools
import json
import logging
import secrets
from collections import Counter, defaultdict
from collections.abc import Iterator
from weakref import WeakSet

from scrapy import Request, squeues
from scrapy.crawler import Crawler
from scrapy.utils.misc import load_object

from crawler_project.frontier.requests.mapper import RequestMapper
from crawler_project.frontier.requests.stored import NOT_DATA, dump_request, load_request
from crawler_project.frontier.visit import PageVisit
from crawler_project.job.run import JobRun
from crawler_project.meta import SEED
from crawler_project.store.codec.encoder import Fidelity
from crawler_project.store.values import SEED_PRIORITY, PageLease, QueueEntry
from crawler_project.web.urls import host_of, page_id

logger = logging.getLogger(__name__)

_IN_MEMORY = json.dumps({"in_memory": True})
_LIFO = (squeues.LifoMemoryQueue, squeues.PickleLifoDiskQueue, squeues.MarshalLifoDiskQueue)

# A stored priority is the request's own, and in its low bits a place among its equals. One below
# the range is from a release that stored the request's own.
_PLACE_BITS = 30
_FIRST_PLACE = 2**_PLACE_BITS - 1
_MAX_PRIORITY = 2**31 - 1
_ZERO = 2**62


def _places_in(queue: str | type, lowest: int) -> Iterator[int]:
    """The higher place goes first, and among equal ones the earlier request."""
    return itertools.count(lowest, step=int(load_object(queue) in _LIFO))


class AddonRequestMapper(RequestMapper):
    """The mapper for another project's spider, whose fingerprints and order of requests hold.

    As in Scrapy, a request comes back as the same object unless the job is meant to be resumed.
    """

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        job, settings = JobRun.of(crawler), crawler.settings
        self._copies = bool(settings["JOBDIR"] or job.options.store) and not job.is_temporary
        kind = "DISK" if self._copies else "MEMORY"
        self._places = _places_in(settings[f"SCHEDULER_{kind}_QUEUE"], _FIRST_PLACE // 2)
        start_queue = settings[f"SCHEDULER_START_{kind}_QUEUE"]
        self._start_places = _places_in(start_queue, 0) if start_queue else self._places
        if job.options.crawl.depth:
            # A page that is first found by a long way loses its links, and timing decides which.
            self._places = self._start_places = itertools.repeat(0)
        self._repeats: defaultdict[int | None, Counter[int]] = defaultdict(Counter)
        """By parent, how often it has yielded each request that may repeat."""
        self._originals: dict[int, Request] = {}
        self._kept: WeakSet[Request] = WeakSet()
        self._warned = False

    def identify(self, request: Request, parent: PageVisit | None) -> int:
        return page_id(self.crawler.request_fingerprinter.fingerprint(request).hex())

    def identify_repeat(self, page: int, parent: PageVisit | None) -> int:
        """A request that may repeat is known by where it came from, which a resume reproduces."""
        if not (parent or self.is_starting):
            return secrets.randbits(63)
        repeats = self._repeats[parent.lease.id if parent else None]
        repeats[page] += 1
        origin = f"{parent.lease.id} {repeats[page] - 1}" if parent else f"start {repeats[page]}"
        return page_id(f"{page} {origin}")

    def entry_as(self, page: int, request: Request, parent: PageVisit | None) -> QueueEntry:
        """The entry that queues the request under this id."""
        places = self._start_places if request.meta.get("is_start_request") else self._places
        place = min(next(places), _FIRST_PLACE)
        own = max(-_MAX_PRIORITY, min(int(request.priority), _MAX_PRIORITY))
        priority = _ZERO + (own << _PLACE_BITS) + place
        depth, referrer = (parent.lease.depth + 1, parent.lease.id) if parent else (0, None)
        url, data = request.url, self.store(request, page)
        return QueueEntry(page, url, host_of(url), depth, priority, referrer, data)

    def store(self, request: Request, page: int) -> str | None:
        try:
            data = dump_request(request, self.spider, whole_meta=True)
        except NOT_DATA:
            # The spider may rely on having the same objects back, so a copy serves only a resume.
            self._keep(request, page)
            return self._copy_of(request) if self._copies else _IN_MEMORY
        if not self._copies:
            self._keep(request, page)
        return data

    def _keep(self, request: Request, page: int) -> None:
        # Visits are found by their request, so two may not share one.
        self._originals[page] = request.copy() if request in self._kept else request
        self._kept.add(request)

    def _copy_of(self, request: Request) -> str | None:
        try:
            return dump_request(request, self.spider, whole_meta=True, fidelity=Fidelity.COPY)
        except NOT_DATA as error:
            if not self._warned:
                self._warned = True
                logger.warning(
                    "Unable to serialize request %s, since %s. It and others like it run from "
                    "memory, and will not resume.",
                    *(request, error),
                )
            return _IN_MEMORY

    def is_in_memory(self, page: int) -> bool:
        return page in self._originals

    def request_of(self, lease: PageLease) -> Request:
        if request := self._originals.get(lease.id):
            if lease.referrer is None:
                request.meta.setdefault(SEED, lease.url)
            return request
        if lease.request == _IN_MEMORY:
            raise TypeError("it could not be stored, and the run that had it has ended")
        return load_request(lease, self.spider, {})

    def restore_priority(self, visit: PageVisit) -> None:
        lease = visit.lease
        if lease.priority < _ZERO // 2:
            own = lease.priority - (SEED_PRIORITY if lease.referrer is None else 0)
        else:
            own = (lease.priority - _ZERO) >> _PLACE_BITS
            # Or each new link would outrank the leased pages, and have more of them leased.
            visit.lease = lease._replace(priority=lease.priority | _FIRST_PLACE)
        if not self.is_in_memory(lease.id):
            visit.request.priority = own

    def release(self, page: int) -> None:
        self._originals.pop(page, None)
        self._repeats.pop(page, None)
