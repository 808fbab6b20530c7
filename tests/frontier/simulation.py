"""The real frontier and a real store, on a clock that jumps, with a network made of functions."""

import asyncio
import random
import selectors
import sys
import tempfile
import time
from collections import Counter
from itertools import chain, pairwise, repeat
from types import SimpleNamespace
from typing import NamedTuple
from urllib.parse import urlsplit

import pytest
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.utils.spider import DefaultSpider

from crawler_project.errors import PageError, UnreachableError
from crawler_project.frontier.hosts import reachability, throttle
from crawler_project.frontier.tracker import VisitTracker
from crawler_project.job.invocation import JobInvocation
from crawler_project.job.options.model import JobOptions
from crawler_project.job.run import JobRun
from crawler_project.network.guard import guard_of
from crawler_project.reasons import Reason
from crawler_project.tiers.validity.checks import status_error

START = 1000


class FakeClock:
    """Stands in for the module ``time``, and makes event loops that skip every wait."""

    now = START

    def monotonic(self):
        return self.now

    def time(self):
        return 1_800_000_000 + self.now

    def _skip(self, timeout):
        self.now += max(timeout, 1e-6)
        return []

    def install(self, patch):
        for name, module in list(sys.modules.items()):
            if name.startswith("crawler_project.") and getattr(module, "time", None) is time:
                patch.setattr(module, "time", self)

    def new_loop(self):
        selector = selectors.DefaultSelector()
        selector.select = self._skip
        loop = asyncio.SelectorEventLoop(selector)
        loop.time = self.monotonic
        return loop


class Answer(NamedTuple):
    status: int = 200
    headers: dict | None = None
    body: str = ""
    latency: float = 0.01
    error: PageError | None = None


class Hit(NamedTuple):
    host: str
    path: str
    at: float


OK = Answer()


def unreachable(reason=Reason.REFUSED):
    return Answer(error=UnreachableError(reason, "no connection"))


def in_turn(*answers):
    """A route that gives these answers, and then the last one for ever."""
    rest = chain(answers, repeat(answers[-1]))
    return lambda hit: next(rest)


def pages(host, count):
    return [f"http://{host}/{number}" for number in range(count)]


class Simulation:
    """Plays the engine's part. ``sites`` and ``robots`` give a host's answer, or a route to one.

    A robots.txt is asked for only if ``robots`` is given. Times are seconds since the start.
    """

    def __init__(self, sites=(), *, robots=None, rate=1, concurrency=4, **options):
        self.sites, self.robots = dict(sites), robots
        politeness = {"rate_per_domain": rate, "concurrent_per_domain": concurrency}
        politeness |= {"obey_robots": robots is not None} | options.pop("politeness", {})
        self.options = JobOptions.model_validate({"politeness": politeness} | options)
        self.clock = FakeClock()
        self.hits = []
        self.peak = Counter()
        """The most requests that were open at once, by host and under ``*`` for all."""
        self.is_up = lambda: True
        """Whether a connection that only tests the network succeeds."""
        self.resolves = lambda: True
        self.connect_time = None
        """If it is set, a function that says how long the next connection takes."""
        self.processing_time = 0
        self._open = Counter()
        self._folder = tempfile.TemporaryDirectory()

    @property
    def now(self):
        return self.clock.now - START

    def times(self, host):
        return [hit.at for hit in self.hits if hit.host == host]

    def gaps(self, host):
        return [after - before for before, after in pairwise(self.times(host))]

    def paths(self, host):
        return [hit.path for hit in self.hits if hit.host == host]

    def run(self, urls=(), *, during=None, stop_at=2000):
        """One run of the job, which a later call resumes. ``during`` runs beside it."""
        with pytest.MonkeyPatch.context() as patch:
            self.clock.install(patch)
            patch.setattr(reachability, "dial", self._dial)
            patch.setattr(throttle, "random", random.Random(0))
            loop, errors = self.clock.new_loop(), []
            loop.set_exception_handler(lambda _, context: errors.append(context))
            try:
                loop.run_until_complete(self._run(urls, during, stop_at))
            finally:
                loop.close()
        assert not errors
        return self

    async def _run(self, urls, during, stop_at):
        crawler = Crawler(DefaultSpider, {"JOBDIR": self._folder.name})
        crawler.spider = DefaultSpider()
        crawler.engine = SimpleNamespace(download_async=self._download)
        self.job = job = JobRun(crawler, self.options, follows_links=False)
        job.invocation = JobInvocation("batch", {}, {}, "", None)
        guard_of(crawler)._resolver = self._resolve
        self.tracker = tracker = VisitTracker(crawler)
        self.dispatcher, buffer, store = tracker.dispatcher, tracker.buffer, tracker.store
        tracker.wake = lambda: asyncio.get_running_loop().call_soon(self._send_ready)
        self._is_running, self._tasks, self._timer = True, set(), None
        await store.open()
        await self.dispatcher.open(store)
        buffer.enqueue([tracker.mapper.entry_of(Request(url), None) for url in urls])
        await buffer.open()
        beside = asyncio.create_task(during() if during else asyncio.sleep(0))
        while tracker.has_work() and not job.stop_reason and self.now < stop_at:  # noqa: ASYNC110
            await asyncio.sleep(0.5)
        self._is_running = False
        await asyncio.gather(beside, *self._tasks)
        self.dispatcher.close()
        await buffer.close()
        tracker.requeue_all()
        await buffer.commit()
        self.outcomes = {one.url: one async for one in store.outcomes()}
        self.ends = Counter(str(one.reason or one.state) for one in self.outcomes.values())
        await store.close()

    def _send_ready(self):
        if not self._is_running:
            return
        while taken := self.dispatcher.take():
            visit, refusal = taken
            if refusal:
                self._fail(visit, refusal, sent=False)
            else:
                self._tasks.add(asyncio.create_task(self._visit(visit)))
        if self._timer:
            self._timer.cancel()
        if (at := self.tracker.hosts.next_at) and self.dispatcher.has_room:
            self._timer = asyncio.get_running_loop().call_at(at, self._send_ready)

    async def _visit(self, visit):
        try:
            response = await self._download(visit.request)
        except PageError as error:
            self._fail(visit, error, sent=True)
            return
        self.dispatcher.record_reply(visit, response)
        await asyncio.sleep(self.processing_time)
        if location := response.headers.get("Location"):
            self.tracker.proceed(visit, Request(location.decode()))
        elif error := status_error(response.status):
            self._fail(visit, error, sent=True)
        else:
            self.tracker.finish(visit)

    def _fail(self, visit, error, sent):
        if not self.tracker.recover(visit, error, sent=sent):
            visit.end_with(error)
            self.tracker.finish(visit, error)

    async def _download(self, request):
        if self.connect_time:
            await asyncio.sleep(self.connect_time())
            await self.job.before_write(request.url)
        url = urlsplit(request.url)
        self.hits.append(hit := Hit(url.netloc, url.path, self.now))
        if hit.path == "/robots.txt":
            route = self.robots.get(hit.host, Answer(404))
        else:
            route = self.sites.get(hit.host, OK)
        answer = route(hit) if callable(route) else route
        self._open.update([hit.host, "*"])
        self.peak |= self._open
        await asyncio.sleep(answer.latency)
        self._open.subtract([hit.host, "*"])
        if answer.error:
            raise answer.error
        request.meta["download_latency"] = answer.latency
        body = answer.body.encode()
        return Response(request.url, status=answer.status, headers=answer.headers, body=body)

    async def _resolve(self, name, port):
        if not self.resolves():
            raise OSError("no answer")
        return ["127.0.0.1"]

    async def _dial(self, host, port, guard):
        if not self.is_up():
            raise PageError(Reason.REFUSED)
        return SimpleNamespace(close=lambda: None)
