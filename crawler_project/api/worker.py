"""The child process: ``python -m crawler_project.api.worker CHANNEL PARENT``."""

import asyncio
import logging
import os
import sys
import threading
import time
from contextlib import suppress
from multiprocessing.connection import Connection

from scrapy import signals as scrapy_signals
from scrapy.crawler import Crawler
from scrapy.exceptions import DontCloseSpider

from crawler_project import signals
from crawler_project.api.messages import RunCommand, RunCommandKind, RunParameters, RunResult
from crawler_project.api.results import NothingFetchedError
from crawler_project.errors import TiercrawlError
from crawler_project.extensions.summary import describe_failure
from crawler_project.frontier import Frontier
from crawler_project.job.run import JobRun
from crawler_project.middlewares.proxies import LATE_PROXIES, ProxiesMiddleware
from crawler_project.operations.run import failed_on, launch, relaunch
from crawler_project.spiders.base import JobSpider

_CLOSING_SECONDS = 5

_FAIL_ON = {
    "broken": "links are broken, and failures() lists them",
    "changed": "pages have changed, and changes() lists them",
}


def main() -> None:
    descriptor, parent = map(int, sys.argv[1:])
    threading.Thread(target=_die_with, args=(parent,), daemon=True).start()
    os.set_inheritable(descriptor, False)
    with Connection(descriptor) as channel:
        try:
            result = _run(channel, channel.recv())
        except TiercrawlError as error:
            result = RunResult(error)
        channel.send(result)


def _die_with(parent: int) -> None:
    """Poll for the parent, since a fork of it may hold the channel open after its death."""
    while os.getppid() == parent:
        time.sleep(0.1)
    os._exit(1)


def _run(channel: Connection, request: RunParameters) -> RunResult:
    if request.adds_seeds:
        logging.getLogger("crawler_project.frontier.opening").setLevel(logging.ERROR)
    handler = CommandHandler(channel, request)
    if request.spider:
        settings = request.settings | {"JOBDIR": str(request.location.folder)}
        status = launch(request.spider, request.arguments, settings, handler.attach)
    else:
        status = relaunch(
            request.location, request.arguments, request.settings, handler.attach, request.earlier
        )
    job = JobRun.find(handler.crawler)
    if job is None:
        raise TiercrawlError("the job was stopped before it had started")
    error, frontier = job.error, Frontier.of(handler.crawler)
    if status == 1 and not error:
        causes = "; ".join(map(describe_failure, frontier.first_failures))
        error = NothingFetchedError(f"no page could be fetched: {causes}")
    elif status == 3:
        causes = "; ".join(_FAIL_ON[one] for one in failed_on(job, frontier.totals))
        error = TiercrawlError(f"fail_on was met: {causes}")
    return RunResult(error, was_stopped=bool(job.stop_reason))


class CommandHandler:
    """Carries out the caller's commands inside the crawl.

    A command that comes too late gets no answer, and the caller sees the run end instead.
    """

    crawler: Crawler

    def __init__(self, channel: Connection, request: RunParameters) -> None:
        self._channel = channel
        self._request = request
        self._commands: asyncio.Queue[RunCommand] = asyncio.Queue()
        self._executing: asyncio.Task[None] | None = None
        self._is_busy = self._is_idle = False

    def attach(self, crawler: Crawler) -> None:
        """Connect to signals. An entry in ``EXTENSIONS`` would be saved for later runs."""
        self.crawler = crawler
        crawler.settings.set(LATE_PROXIES, True, "project")
        crawler.signals.connect(self._open, signals.job_opened)
        crawler.signals.connect(self._start, scrapy_signals.engine_started)
        crawler.signals.connect(self._idle, scrapy_signals.spider_idle)
        crawler.signals.connect(self._close, signals.job_winding_up)

    def _open(self) -> None:
        Frontier.of(self.crawler).paused = self._request.paused
        self._add_proxies(RunCommand(RunCommandKind.ADD_PROXIES, self._request.proxies))

    def _start(self) -> None:
        if not JobRun.of(self.crawler).stop_reason:
            self._channel.send(None)
            asyncio.get_running_loop().add_reader(self._channel, self._receive)
            self._executing = asyncio.create_task(self._execute_all())

    def _idle(self) -> None:
        if self._is_busy or Frontier.of(self.crawler).paused:
            raise DontCloseSpider
        self._is_idle = True

    def _close(self) -> None:
        asyncio.get_running_loop().remove_reader(self._channel)
        if self._executing:
            self._executing.cancel()

    def _receive(self) -> None:
        try:
            command: RunCommand = self._channel.recv()
        except (EOFError, OSError):
            asyncio.get_running_loop().remove_reader(self._channel)
            command = RunCommand(RunCommandKind.STOP)
        if command.kind is RunCommandKind.STOP:
            JobRun.of(self.crawler).stop("shutdown")
        else:
            self._commands.put_nowait(command)

    async def _execute_all(self) -> None:
        while True:
            command = await self._commands.get()
            if self._is_idle:
                # The engine is closing, unless some other extension has kept it open.
                await asyncio.sleep(_CLOSING_SECONDS)
                self._is_idle = False
            self._is_busy, answer = True, None
            try:
                await self._execute(command)
            except Exception as error:
                answer = error if isinstance(error, TiercrawlError) else TiercrawlError(repr(error))
            self._is_busy = False
            with suppress(OSError):
                self._channel.send(answer)
            Frontier.of(self.crawler).wake()

    async def _execute(self, command: RunCommand) -> None:
        if command.kind is RunCommandKind.ADD_SEEDS:
            assert isinstance(self.crawler.spider, JobSpider)
            await self.crawler.spider.add_seeds(command.values)
        elif command.kind is RunCommandKind.ADD_PROXIES:
            self._add_proxies(command)
        else:
            Frontier.of(self.crawler).paused = command.kind is RunCommandKind.PAUSE

    def _add_proxies(self, command: RunCommand) -> None:
        if command.values:
            middleware = self.crawler.get_downloader_middleware(ProxiesMiddleware)
            if middleware is None:
                raise TiercrawlError("the job's settings switch off the middleware for proxies")
            middleware.pool.add(command.values)


if __name__ == "__main__":
    main()
