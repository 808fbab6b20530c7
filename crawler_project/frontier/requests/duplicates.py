"""Which of another project's requests are duplicates: its own ``DUPEFILTER_CLASS`` decides."""

from enum import Enum, auto

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.dupefilters import BaseDupeFilter, RFPDupeFilter
from scrapy.utils.misc import build_from_crawler, load_object

from crawler_project.frontier.visit import PageVisit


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
            if not (visit and self._is_from_lost_visit(page, visit)):
                return FilterVerdict.DUPLICATE
        elif page in self._passed:
            return FilterVerdict.REPEAT
        self._passed[page] = (visit.lease.id, visit.lease.epoch) if visit and is_redirect else None
        return FilterVerdict.NEW

    def _is_from_lost_visit(self, page: int, visit: PageVisit) -> bool:
        """Whether the filter may know the request only from an earlier lease of the same page."""
        lease = visit.lease
        if page not in self._passed:
            return lease.epoch > 1
        source = self._passed[page]
        return source is not None and source[0] == lease.id and source[1] < lease.epoch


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
