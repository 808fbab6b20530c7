"""Keeps what was sent and received with each page's result, for a WARC output."""

from weakref import WeakSet

from scrapy import Request
from scrapy import signals as scrapy_signals
from scrapy.crawler import Crawler
from scrapy.http import Response

from crawler_project import signals
from crawler_project.exporters.warc_records import exchange_of, is_sign_in, with_rendering
from crawler_project.extract.problems import DOWNLOAD
from crawler_project.frontier import PageVisit
from crawler_project.job.seed_bodies import seed_of
from crawler_project.meta import CHECK, PART
from crawler_project.middlewares.base import JobMiddleware
from crawler_project.middlewares.conditional import CONDITIONS


class ArchiveMiddleware(JobMiddleware):
    """Sits next to the downloader, where a body is not yet decoded and a redirect not followed."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._has_gaps = False
        self._answered: WeakSet[Request] = WeakSet()
        """The requests whose reply is their visit's last exchange."""
        crawler.signals.connect(self._open, signals.job_opened)
        crawler.signals.connect(self._add_rendering, scrapy_signals.response_received)

    async def _open(self) -> None:
        self._has_gaps = bool(await self.frontier.store.count_unarchived())

    def process_request(self, request: Request) -> None:
        """A 304 would leave a page that was fetched before out of the archive for good."""
        visit = self.frontier.visit_of(request) if self._has_gaps else None
        if visit and visit.lease.validators:
            for name in CONDITIONS:
                request.headers.pop(name, None)

    def process_response(self, request: Request, response: Response) -> Response:
        if "rendered" not in response.flags and (visit := self._archived_visit(request)):
            own_headers = self.job.options.http.headers
            visit.result.exchanges += (exchange_of(request, response, own_headers),)
            self._answered.add(request)
        return response

    def _add_rendering(self, request: Request, response: Response) -> None:
        if "rendered" in response.flags and (visit := self._archived_visit(request)):
            earlier = list(visit.result.exchanges)
            fetched = earlier.pop() if request in self._answered else None
            visit.result.exchanges = (*earlier, with_rendering(fetched, request.url, response))

    def _archived_visit(self, request: Request) -> PageVisit | None:
        """Checks and downloads have no body here, and a request outside the queue has no page."""
        seed = seed_of(request, self.job.options) if request.body else None
        has_secret = is_sign_in(request) or (seed and seed.secrets)
        is_left_out = CHECK.of(request) or PART.of(request) == DOWNLOAD or has_secret
        return None if is_left_out else self.frontier.visit_of(request)
