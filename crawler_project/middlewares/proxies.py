"""Send each request through the job's proxies or the environment's, and never round them."""

import asyncio
import re
import time
from urllib.request import getproxies

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response
from scrapy.utils.httpobj import urlparse_cached

from crawler_project import signals
from crawler_project.errors import PageError, ProxyRefusalError, TiercrawlError, UnsentError
from crawler_project.meta import CHOSEN_PROXY, PROXY_TRIES
from crawler_project.middlewares.base import JobMiddleware
from crawler_project.network.dial import UpstreamProxy
from crawler_project.network.environment import ProxyVariable
from crawler_project.network.failures import own_error
from crawler_project.network.guard import guard_of
from crawler_project.network.proxies import ProxyPool, for_scrapy
from crawler_project.reasons import Reason
from crawler_project.web.urls import host_of

LATE_PROXIES = "TIERCRAWL_LATE_PROXIES"
"""The setting that says that a job without proxies may be given some while it runs."""

WAIT_FOR_FIRST_REPLY = 8
"""Seconds to wait for a variable's proxy that has carried nothing, and is probably set wrong."""

_MAX_TRIES = 20


class ProxiesMiddleware(JobMiddleware):
    """Gives each request its proxy, waits while none works, and in the end stops the job."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        options = self.job.options.proxy
        self._environment = guard_of(crawler).environment
        # Scrapy's middleware would act on variables that curl does not read, or reads otherwise.
        self._overrides_scrapy = not self.job.is_addon and bool(self._environment or getproxies())
        if not (options.list or self._overrides_scrapy or crawler.settings.getbool(LATE_PROXIES)):
            raise NotConfigured
        self.pool = ProxyPool(options.list, options.rotation)
        self._variable_pools: dict[ProxyVariable, ProxyPool] = {}
        crawler.signals.connect(self.pool.reread, signals.job_ticked)
        crawler.signals.connect(self._close, signals.job_closing)

    async def process_request(self, request: Request) -> None:
        if not self.pool and (not self._overrides_scrapy or _has_own_proxy(request)):
            return
        proxy = None
        if pool := self._pool_for(request):
            while (proxy := pool.pick(host_of(request.url))) is None:
                self._stop_if_hopeless(pool)
                if self.job.stop_reason:
                    raise UnsentError(Reason.PROXY, "all proxies are down", transient=True)
                async with self.job.waiting():
                    await asyncio.sleep(0.2)
        request.meta["proxy"] = proxy and for_scrapy(proxy)
        request.meta[CHOSEN_PROXY] = proxy or ""

    def process_response(self, request: Request, response: Response) -> Response:
        if (proxy := CHOSEN_PROXY.of(request)) and (pool := self._pool_for(request)):
            pool.worked(proxy)
        return response

    def process_exception(self, request: Request, exception: Exception) -> Request | None:
        error, proxy = own_error(exception), CHOSEN_PROXY.of(request)
        if not (error and error.reason is Reason.PROXY and proxy) or self.job.stop_reason:
            return None
        if pool := self._pool_for(request):
            pool.failed(proxy, error.detail, refused=isinstance(error, ProxyRefusalError))
            self._stop_if_hopeless(pool)
        # The frontier gives a page its next try. robots.txt, frames and sign-in get theirs here.
        if self.job.is_addon or self.frontier.visit_of(request):
            return None
        tries = request.meta[PROXY_TRIES] = (PROXY_TRIES.of(request) or 0) + 1
        return request if tries < _MAX_TRIES and isinstance(error, UnsentError) else None

    def _pool_for(self, request: Request) -> ProxyPool | None:
        if self.pool:
            return self.pool
        url = urlparse_cached(request)
        variable = self._environment.proxy_for(url.scheme, url.hostname or "")
        if variable is None:
            return None
        if variable not in self._variable_pools:
            try:
                UpstreamProxy.from_url(variable.url, tls=True)
            except PageError as error:
                self.job.fail(TiercrawlError(f"{variable.name}: {error.detail}"))
                raise UnsentError(Reason.PROXY, error.detail, transient=True) from None
            pool = self._variable_pools[variable] = ProxyPool(None, "sticky", variable.name)
            pool.add([variable.url])
        return self._variable_pools[variable]

    def _stop_if_hopeless(self, pool: ProxyPool) -> None:
        limits = self.job.options.limits
        is_patient = pool is self.pool or pool.has_worked or limits.outage != type(limits)().outage
        max_wait = limits.outage if is_patient else WAIT_FOR_FIRST_REPLY
        if pool.all_refuse:
            problem = "no proxy takes the job's requests"
        elif pool.down_since and time.monotonic() - pool.down_since > max_wait:
            problem = f"no proxy has worked for {max_wait:g} s (limits.outage)"
        else:
            return
        advice = f"mend the proxy or {pool.source}, and run the same command again"
        self.job.fail(TiercrawlError(f"{problem}: {pool.last_failure}; {advice}"))

    def _close(self) -> None:
        for pool in (self.pool, *self._variable_pools.values()):
            pool.close()


def _has_own_proxy(request: Request) -> bool:
    """Whether ``meta["proxy"]`` is the spider's choice, and not ours for an earlier URL."""
    given, chosen = request.meta.get("proxy"), CHOSEN_PROXY.of(request)
    if chosen is None:
        return "proxy" in request.meta
    return re.split("@|//", given or "")[-1] != re.split("@|//", chosen)[-1]
