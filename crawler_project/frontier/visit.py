"""One lease on its way through the engine, with everything that it will commit."""

import time
from contextvars import ContextVar
from dataclasses import dataclass, field

from scrapy import Request

from crawler_project.errors import PageError
from crawler_project.meta import HOPS
from crawler_project.reasons import Reason
from crawler_project.store.values import Handoff, PageLease, PageResult, PageState, QueueEntry
from crawler_project.tiers.tier import Tier
from crawler_project.web.facts import PageFacts, RedirectHop
from crawler_project.web.links import Link
from crawler_project.web.urls import host_of

current_visit: ContextVar["PageVisit | None"] = ContextVar("current_visit", default=None)
"""Tells items and links their page. ``meta`` cannot, since callbacks pass it on to new requests."""

current_download: ContextVar[Request | None] = ContextVar("current_download", default=None)
"""In an add-on job, the request that the running downloader middleware was called for."""

_SKIPS = {Reason.ROBOTS, Reason.OUT_OF_SCOPE, Reason.FILTERED, Reason.DEPTH, Reason.LOGOUT}
_SKIPS |= {Reason.NOT_MODIFIED, Reason.MEDIA, Reason.IGNORED, Reason.URL_TOO_LONG}
_SKIPS |= {Reason.ACTION, Reason.MAX_PAGES_PER_HOST}


@dataclass(eq=False, slots=True)
class PageVisit:
    """One attempt at a leased page, through all its redirects, with its result and its links."""

    lease: PageLease
    request: Request
    """The latest one: a redirect replaces it."""
    host: str
    result: PageResult
    found: list[QueueEntry] = field(default_factory=list)
    """The links that are queued when the result is committed."""
    sent_at: float = 0
    is_downloading: bool = False
    spent: float = 0
    """Seconds in flight under earlier requests."""
    free_retries: int = 0
    is_over: bool = False
    was_sent: bool = False
    """In an add-on job, whether the latest request got past all the middlewares."""
    reply: int | None = None
    """In an add-on job, the status that the latest request got."""
    retries: int = 0
    """By the middlewares of an add-on's project."""

    @staticmethod
    def find() -> "PageVisit | None":
        """The visit whose callback or pipeline is running. A timer that outlives it gets none."""
        visit = current_visit.get()
        return None if visit is None or visit.is_over else visit

    @staticmethod
    def current() -> "PageVisit":
        visit = PageVisit.find()
        assert visit is not None, "only a callback, an errback or a pipeline has a visit"
        return visit

    @property
    def rank(self) -> tuple[int, int]:
        """The lowest goes first: new pages before retries, and then by priority."""
        return self.lease.attempts, -self.lease.priority

    @property
    def duration_ms(self) -> int:
        return round((self.spent + time.monotonic() - self.sent_at) * 1000)

    def skip_link(self, link: Link, reason: Reason, detail: str | None = None) -> None:
        """Give an outcome to a link that will not be requested."""
        lease = self.lease
        entry = QueueEntry(link.id, link.url, host_of(link.url), lease.depth + 1, 0, lease.id)
        self.found.append(entry._replace(state=PageState.SKIPPED, reason=reason, detail=detail))

    def complete_facts(self) -> None:
        """Add the server's response time and the redirects to the facts of the result."""
        result, latency = self.result, self.request.meta.get("download_latency")
        if result.facts and result.tier is Tier.HTTP and latency is not None:
            result.facts = result.facts._replace(response_ms=round(latency * 1000))
        if hops := HOPS.of(self.request):
            facts = result.facts or PageFacts()
            result.facts = facts._replace(redirects=[RedirectHop(*hop) for hop in hops])

    def end_with(self, error: PageError) -> None:
        """Mark the page as failed, or as skipped if the reason is a rule of the job."""
        self.result.state = PageState.SKIPPED if error.reason in _SKIPS else PageState.FAILED
        self.result.reason = error.reason
        # A server's words may hold lone surrogates, which no store takes.
        self.result.detail = error.detail[:500].encode(errors="replace").decode() or None

    def skip(self, reason: Reason, detail: str = "") -> None:
        """Mark the page as skipped, whatever the reason."""
        self.end_with(PageError(reason, detail))
        self.result.state = PageState.SKIPPED

    def put_back(
        self, *, attempted: bool = False, wait: float = 0, handoff: Handoff | None = None
    ) -> None:
        """Make the result queue the page again, to be due in ``wait`` seconds."""
        due = time.time() + wait if wait else 0
        self.result = PageResult(
            self.lease, PageState.QUEUED, attempted=attempted, due=due, handoff=handoff
        )
