"""Hand each page to a reader process before any rule parses it here."""

import time

from scrapy import Request
from scrapy import signals as scrapy_signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response

from crawler_project import signals
from crawler_project.extract.document import is_pdf
from crawler_project.frontier import PageVisit
from crawler_project.job.run import JobRun
from crawler_project.meta import PART, PLAIN, STREAK
from crawler_project.middlewares.base import JobMiddleware
from crawler_project.network.responses import agent_token, page_of
from crawler_project.reading.plan import PageRole, ReadingPlan
from crawler_project.reading.pool import ReaderPool
from crawler_project.reading.scaling import PoolScaler, usable_cores
from crawler_project.session.forms import PASSWORD_FIELD
from crawler_project.session.state import SessionState
from crawler_project.web.link_rules.traps import compares_pages
from crawler_project.web.page import Page
from crawler_project.web.pagination.next_page import PaginationRule

_MAX_BODY_BYTES = 8 * 2**20
"""A larger body is read here, since the budget for bodies counts no copies."""


class ReadingMiddleware(JobMiddleware):
    """Returns each response as it came, once its page has the readings that the job will want."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        options = self.job.options
        if options.processes == 1 or self.job.probes:
            raise NotConfigured
        self._pool = ReaderPool(_plan(crawler))
        self._extracts = bool(options.extracts or options.content)
        self._scaler = None
        if options.processes == "auto":
            self._scaler = PoolScaler(self._pool, usable_cores(), first=1 + self._extracts)
        else:
            crawler.signals.connect(self._start_readers, signals.job_opened)
        crawler.signals.connect(self._pool.tick, signals.job_ticked)
        crawler.signals.connect(self._pool.close, scrapy_signals.spider_closed)

    def _start_readers(self) -> None:
        for _ in range(int(self.job.options.processes)):
            self._pool.add_reader()

    async def process_response(self, request: Request, response: Response) -> Response:
        visit = None if PLAIN.of(request) else self.frontier.visit_of(request)
        # A suspect is read here, so that a death over it is seen by the rules that suspect it.
        if visit and visit.lease.strikes is None and not 300 <= response.status < 400:
            await self._read(visit, page_of(response))
        return response

    async def _read(self, visit: PageVisit, page: Page) -> None:
        has_work = page.is_html or (self._extracts and (page.is_text or is_pdf(page)))
        # A rendering may stand in for a malformed reply, and a reader would decode it as fetched.
        if not has_work or page.rendered or len(page.body) > _MAX_BODY_BYTES:
            return
        if self._scaler:
            self._scaler.count_page()
        if not self._pool.readers:
            return
        request = visit.request
        role = PageRole(
            agent_token(request),
            self.job.gives_records(page.url),
            PART in request.meta,
            compares_pages(STREAK.of(request)),
        )
        if reading := self._pool.read(page, role, waits=self._scaler is None):
            started = time.monotonic()
            async with self.job.deadline():
                await reading
            visit.spent -= time.monotonic() - started  # It says nothing of the site's speed.


def _plan(crawler: Crawler) -> ReadingPlan:
    job = JobRun.of(crawler)
    options, browsers = job.options, job.options.browsers
    selectors = [*options.router.validity.require_selectors, *SessionState.of(crawler).selectors]
    selectors += [PASSWORD_FIELD] if options.session.login else []
    selectors += [browsers.load_more] if browsers.load_more not in (None, "auto") else []
    is_rendered = browsers.script or "screenshot" in options.content
    return ReadingPlan(
        links=job.links,
        extractor=job.extractor,
        selectors=selectors,
        follows_links=job.follows_links,
        follow=options.crawl.follow,
        obeys_nofollow=options.politeness.obey_nofollow,
        checks_assets="assets" in options.check,
        pagination=PaginationRule(**options.paginate.model_dump()) if options.paginate else None,
        finds_load_more=browsers.load_more == "auto",
        has_fields=options.extracts,
        has_details=options.detail is not None,
        uses_http_body=options.router.tier_preference in ("auto", "http") and not is_rendered,
    )
