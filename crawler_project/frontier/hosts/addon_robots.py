"""robots.txt for another project's spider, fetched and counted as Scrapy's middleware does."""

import asyncio
import logging
import time
from functools import cached_property

from scrapy import Request, signals
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response
from scrapy.http.request import NO_CALLBACK
from scrapy.utils.defer import maybe_deferred_to_future
from scrapy.utils.misc import build_from_crawler, load_object

from crawler_project.frontier.hosts.queues import HostQueue
from crawler_project.frontier.hosts.robots import RETRY_STALE_COPY, RobotsFetcher
from crawler_project.frontier.hosts.throttle import backoff
from crawler_project.meta import OURS, SEED
from crawler_project.network.responses import page_of
from crawler_project.web.robots import ALLOW_ALL
from crawler_project.web.urls import origin_of

logger = logging.getLogger(__name__)


class AddonRobotsFetcher(RobotsFetcher):
    """A file that cannot be read forbids nothing, as in Scrapy, but is soon asked for again.

    If the project has not set ``ROBOTSTXT_OBEY``, the fetch counts neither as a response nor as a
    retry or an error, so that its limits and monitors see the crawl that they saw before.
    """

    @cached_property
    def _by_origin(self) -> dict[str, asyncio.Task[None]]:
        return {}

    def fetch(self, host: HostQueue) -> None:
        def unblock(_: object) -> None:
            host.blockers -= 1
            self._hosts.reschedule(host)
            self._changed()

        host.blockers += 1
        self._start(host, host.head.request).add_done_callback(unblock)

    async def fetch_for(self, host: HostQueue, request: Request) -> None:
        await asyncio.shield(self._start(host, request))

    def _start(self, host: HostQueue, waiting: Request) -> asyncio.Task[None]:
        origin = origin_of(waiting.url)
        if origin not in self._by_origin:
            task = self._by_origin[origin] = asyncio.create_task(self._fetch(host, waiting))
            self.fetches.add(task)
            task.add_done_callback(self._forget)
        return self._by_origin[origin]

    async def _fetch(self, host: HostQueue, waiting: Request) -> None:
        meta = {key: waiting.meta[key] for key in (SEED, "proxy") if key in waiting.meta}
        meta |= {OURS: "robots.txt", "dont_obey_robotstxt": True}
        url, origin = f"{origin_of(waiting.url)}/robots.txt", host.origin(waiting.url)
        request = Request(url, NO_CALLBACK, meta=meta, priority=1000)
        try:
            if self._crawler.settings.getbool("ROBOTSTXT_OBEY"):
                response = await self._download_counted(request, waiting)
            else:
                response = await self._download_uncounted(request)
        finally:
            del self._by_origin[origin_of(waiting.url)]
        if response and not _is_unavailable(response):
            self._read(host, waiting.url, page_of(response), request)
            return
        if response:
            logger.warning("%s gave HTTP %d, so it has no new rules.", url, response.status)
        origin.robots = origin.robots or ALLOW_ALL
        origin.robots_until = time.monotonic() + RETRY_STALE_COPY

    async def _download_counted(self, request: Request, waiting: Request) -> Response | None:
        crawler, count = self._crawler, self._crawler.stats.inc_value
        count("robotstxt/request_count")
        try:
            response = await crawler.engine.download_async(request)
            count("robotstxt/response_count")
            count(f"robotstxt/response_status_count/{response.status}")
            kind = load_object(crawler.settings["ROBOTSTXT_PARSER"])
            parser = build_from_crawler(kind, crawler, response.body)
        except IgnoreRequest:
            return None
        except Exception as error:
            logger.exception("Error downloading %s", request, extra={"spider": crawler.spider})
            count(f"robotstxt/exception_count/{type(error)}")
            return None
        send = crawler.signals.send_catch_log_async
        await send(signals.robots_parsed, robotparser=parser, request=waiting)
        return response

    async def _download_uncounted(self, request: Request) -> Response | None:
        request.meta["dont_retry"] = True
        response = await self._follow(request)
        for failures in range(1, self._options.http.attempts):
            if not (response and _is_unavailable(response)):
                break
            await asyncio.sleep(backoff(failures))
            response = await self._follow(request)
        return response

    async def _follow(self, request: Request) -> Response | None:
        """Like the engine's ``download_async``, but with no ``response_received`` signal."""
        fetch = self._crawler.engine.downloader.fetch
        outcome: Request | Response = request
        try:
            # A middleware that ignores `dont_retry` may never give up.
            for _ in range(self._options.limits.redirects + 1):
                assert isinstance(outcome, Request)
                outcome = await maybe_deferred_to_future(fetch(outcome))
                if isinstance(outcome, Response):
                    return outcome
        except Exception as error:
            logger.debug("%s cannot be read: %r", request.url, error)
        return None


def _is_unavailable(response: Response) -> bool:
    return response.status >= 500 or response.status == 429
