"""robots.txt as a state of its host, which gets no other request until that is known."""

import asyncio
import logging
import time
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager
from dataclasses import replace

from scrapy import Request
from scrapy.crawler import Crawler

from crawler_project.errors import PageError, UnreachableError, UnsentError
from crawler_project.frontier.hosts.queues import HostQueue, HostQueues, OriginState
from crawler_project.frontier.hosts.reachability import ReachabilityMonitor
from crawler_project.frontier.hosts.throttle import backoff
from crawler_project.job.run import JobRun
from crawler_project.meta import ALTERNATIVES, CHOSEN_PROXY, FIRST_BYTES, SEED, VERBATIM
from crawler_project.network.failures import own_error, page_error
from crawler_project.network.responses import page_of
from crawler_project.reasons import Reason
from crawler_project.tiers.validity.walls import wall
from crawler_project.web.content_coding import decode_start
from crawler_project.web.page import Page
from crawler_project.web.retry_after import wait_asked_by
from crawler_project.web.robots import ALLOW_ALL, MAX_BYTES, RobotsRules
from crawler_project.web.urls import origin_of, resolve

logger = logging.getLogger(__name__)

MAX_REDIRECTS = 5
RETRY_STALE_COPY = 300
_WANTED_BYTES = 4 * MAX_BYTES + 8
"""Enough for a file in UTF-32."""
_INHERITED = (SEED, ALTERNATIVES, CHOSEN_PROXY, "proxy")


class RobotsFetcher:
    """Fetches each origin's robots.txt when it is due, and applies its rules and Crawl-delay.

    ``wait_for_host`` holds a redirect of the file to the rate of the host that it leads to.
    """

    def __init__(
        self,
        crawler: Crawler,
        hosts: HostQueues,
        reachability: ReachabilityMonitor,
        wait_for_host: Callable[[str], AbstractAsyncContextManager[None]],
        changed: Callable[[], None],
        share_pause: Callable[[HostQueue, float | None], None],
    ) -> None:
        self.fetches: set[asyncio.Task[None]] = set()
        self._crawler = crawler
        self._job = JobRun.of(crawler)
        self._options = self._job.options
        self._hosts = hosts
        self._reachability = reachability
        self._wait_for_host = wait_for_host
        self._changed = changed
        self._share_pause = share_pause
        if not self._options.politeness.obey_robots:
            logger.warning("robots.txt is being ignored. Make sure that the sites allow this.")

    def is_due(self, origin: OriginState) -> bool:
        return self._options.politeness.obey_robots and origin.robots_until < time.monotonic()

    def fetch(self, host: HostQueue) -> None:
        """Start to fetch the file for the host's next page."""
        host.blockers += 1
        host.throttle.sent_at = time.monotonic()
        self.fetches.add(task := asyncio.create_task(self._fetch(host, host.head.request)))
        task.add_done_callback(self._forget)

    async def fetch_for(self, host: HostQueue, request: Request) -> None:
        """Fetch the file for a request that is not in the host's queue."""
        host.blockers += 1
        await self._fetch(host, request)

    def close(self) -> None:
        for task in self.fetches:
            task.cancel()

    def _forget(self, task: asyncio.Task[None]) -> None:
        self.fetches.discard(task)
        self._changed()

    async def _fetch(self, host: HostQueue, waiting: Request) -> None:
        sent_at = time.monotonic()
        request = _request(f"{origin_of(waiting.url)}/robots.txt", waiting)
        try:
            self._read(host, waiting.url, await self._download(request), request)
        except Exception as raised:
            if self._job.stop_reason or isinstance(error := page_error(raised), UnsentError):
                return
            if isinstance(error, UnreachableError):
                self._reachability.record_unreachable(host, request, error, sent_at)
            else:
                self._unavailable(host, waiting.url, str(error), None)
        finally:
            host.blockers -= 1
            self._hosts.reschedule(host)

    async def _download(self, request: Request) -> Page:
        page = page_of(await self._crawler.engine.download_async(request))
        for _ in range(MAX_REDIRECTS):
            location = 300 <= page.status < 400 and page.headers.get("location")
            if not location or not (url := resolve(page.url, location)):
                break
            try:
                async with self._wait_for_host(url):
                    response = await self._crawler.engine.download_async(_request(url, request))
                page = page_of(response)
            except Exception as raised:
                if not isinstance(error := own_error(raised), UnreachableError):
                    raise
                # It is the other host that is out of reach, so this one must not be closed for it.
                raise PageError(error.reason, error.detail) from None
        if 200 <= page.status < 300 and page.body.startswith(b"\x1f\x8b"):  # With no header for it.
            return replace(page, body=decode_start(page.body, ["gzip"], _WANTED_BYTES))
        return page

    def _read(self, host: HostQueue, url: str, page: Page, request: Request) -> None:
        origin = host.origin(url)
        if page.status >= 500 or (page.status == 429 and not wall(page)):
            cause = f"HTTP {page.status}{' from a bot wall' if wall(page) else ''}"
            self._unavailable(host, url, cause, wait_asked_by(page))
            return
        self._reachability.record_answer(origin, url)
        agent = (request.headers.get("User-Agent") or b"").decode(errors="replace")
        chosen = self._crawler.settings["ROBOTSTXT_USER_AGENT"]
        agents = [chosen] if chosen else [agent, *self._options.http.user_agent]
        found = 200 <= page.status < 300
        rules = RobotsRules.for_all(page.body, agents) if found else ALLOW_ALL
        self._set_rules(host, origin, rules)
        if found and self._hosts.is_shared:
            origin.robots_file = page.body[: 2 * MAX_BYTES + 4].decode("latin-1"), agents

    def _set_rules(self, host: HostQueue, origin: OriginState, robots: RobotsRules) -> None:
        politeness, delay = self._options.politeness, robots.delay or 0
        origin.robots, origin.robots_until = robots, time.monotonic() + politeness.robots_ttl
        if delay > self._options.limits.retry_after:
            detail = f"its Crawl-delay of {delay:.0f} s is over limits.retry_after"
            origin.close(PageError(Reason.ROBOTS, detail), politeness.robots_ttl)
        else:
            host.throttle.floor = max(host.interval, delay)
        origin.robots_file = None
        # However short its life, a copy must outlast the wait for the page that it was fetched for.
        origin.robots_until += host.throttle.interval

    def _unavailable(self, host: HostQueue, url: str, cause: str, asked: float | None) -> None:
        """Keep a stale copy if there is one. Otherwise retry, and in the end close the origin."""
        origin, now = host.origin(url), time.monotonic()
        too_long = (asked or 0) > self._options.limits.retry_after
        origin.failures += 1
        if origin.robots is not None:
            origin.robots_until = now + RETRY_STALE_COPY
        elif origin.failures >= self._options.http.attempts or too_long:
            detail = f"robots.txt cannot be read ({cause}), so nothing may be fetched"
            origin.close(PageError(Reason.ROBOTS_UNAVAILABLE, detail))
        else:
            wait = max(asked or 0, backoff(origin.failures))
            host.throttle.pause(now + wait, f"robots.txt: {cause}")
        self._share_pause(host, asked)


def _request(url: str, cause: Request) -> Request:
    meta = {key: cause.meta[key] for key in _INHERITED if key in cause.meta}
    meta |= {VERBATIM: True, FIRST_BYTES: _WANTED_BYTES, "dont_redirect": True}
    return Request(url, meta=meta)
