"""Which of another project's requests are duplicates: its own ``DUPEFILTER_CLASS`` decides."""

from enum import Enum, auto

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.dupefilters import BaseDupeFilter, RFPDupeFilter
from scrapy.utils.misc import build_from_crawler, load_object

from crawler_project.frontier.visit import PageVisit
from crawler_project.store.values import PageLease


class FilterVerdict(Enum):
    """What becomes of a request that is scheduled."""

    NEW = auto()
    """It is queued under its fingerprint, so the store drops it if an earlier run had it."""
    REPEAT = auto()
    """It is queued even if its fingerprint is known."""
    DUPLICATE = auto()


class DuplicateFilter:
    """Asks the project's filter, and keeps its memory from losing the links of a lost visit."""

    def __init__(self, crawler: Crawler) -> None:
        self.project_filter = _build_filter(crawler)
        self._passed: dict[int, tuple[int, int] | None] = {}
        """By fingerprint, the id and epoch of the lease that it was a redirect of."""

    def judge(
        self, request: Request, page: int, visit: PageVisit | None, *, is_redirect: bool
    ) -> FilterVerdict:
        """``page`` is the id of the request's fingerprint, and ``visit`` has led to it."""
        if request.dont_filter or type(self.project_filter) is BaseDupeFilter:
            return FilterVerdict.REPEAT
        if self.project_filter.request_seen(request):
            lease = visit.lease if visit else None
            if not (lease and self._is_for_store_to_judge(page, lease, is_redirect=is_redirect)):
                return FilterVerdict.DUPLICATE
        elif page in self._passed:
            return FilterVerdict.REPEAT
        self._passed[page] = (visit.lease.id, visit.lease.epoch) if visit and is_redirect else None
        return FilterVerdict.NEW

    def _is_for_store_to_judge(self, page: int, lease: PageLease, *, is_redirect: bool) -> bool:
        """Whether a request that the filter knows may be due to an earlier lease of the page."""
        if lease.epoch == 1:
            return False
        if page not in self._passed:
            return True
        # If that lease claimed the target, the store refuses it to whoever has come since.
        return is_redirect and self._passed[page] != (lease.id, lease.epoch)


def _build_filter(crawler: Crawler) -> BaseDupeFilter:
    """Without Scrapy's file in ``JOBDIR``, which would not agree with the store after a kill."""
    kind = load_object(crawler.settings["DUPEFILTER_CLASS"])
    if kind is RFPDupeFilter:
        debug = crawler.settings.getbool("DUPEFILTER_DEBUG")
        return RFPDupeFilter(debug=debug, fingerprinter=crawler.request_fingerprinter)
    built: BaseDupeFilter = build_from_crawler(kind, crawler)
    if isinstance(built, RFPDupeFilter) and (file := getattr(built, "file", None)):
        file.close()
        built.file = None
    return built
