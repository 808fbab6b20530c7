"""Send every request through one of the job's proxies, or not at all."""

import asyncio
import time

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response

from crawler_project import signals
from crawler_project.errors import TiercrawlError, UnsentError
from crawler_project.meta import CHOSEN_PROXY
from crawler_project.middlewares.base import JobMiddleware
from crawler_project.network.failures import own_error
from crawler_project.network.proxies import ProxyPool
from crawler_project.reasons import Reason
from crawler_project.web.urls import host_of

LATE_PROXIES = "TIERCRAWL_LATE_PROXIES"
"""The setting that says that a job without proxies may be given some while it runs."""


class ProxiesMiddleware(JobMiddleware):
    """Gives each request a proxy from the pool, and waits while none works."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        options = self.job.options.proxy
        if not options.list and not crawler.settings.getbool(LATE_PROXIES):
            raise NotConfigured
        self.pool = ProxyPool(options.list, options.rotation)
        crawler.signals.connect(self.pool.reread, signals.job_ticked)
        crawler.signals.connect(self.pool.close, signals.job_closing)

    async def process_request(self, request: Request) -> None:
        if not self.pool:
            return
        max_wait = self.job.options.limits.outage
        while (proxy := self.pool.pick(host_of(request.url))) is None:
            if time.monotonic() - (self.pool.down_since or 0) > max_wait:
                message = f"no proxy has worked for {max_wait:g} s; mend the list, and run again"
                self.job.fail(TiercrawlError(message))
            if self.job.stop_reason:
                raise UnsentError(Reason.PROXY, "all proxies are down", transient=True)
            async with self.job.waiting():
                await asyncio.sleep(0.2)
        request.meta["proxy"] = request.meta[CHOSEN_PROXY] = proxy

    def process_response(self, request: Request, response: Response) -> Response:
        self.pool.worked(CHOSEN_PROXY.of(request) or "")
        return response

    def process_exception(self, request: Request, exception: Exception) -> None:
        if (error := own_error(exception)) and error.reason is Reason.PROXY:
            self.pool.failed(CHOSEN_PROXY.of(request) or "", error.detail)
