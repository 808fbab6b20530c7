"""Carries out a caller's commands inside the crawl."""

import asyncio
from contextlib import suppress
from multiprocessing.connection import Connection

from scrapy import signals as scrapy_signals
from scrapy.crawler import Crawler
from scrapy.exceptions import DontCloseSpider

from crawler_project import signals
from crawler_project.api.messages import CommandKind, RunCommand, RunRequest
from crawler_project.errors import TiercrawlError
from crawler_project.frontier import Frontier
from crawler_project.job.run import JobRun
from crawler_project.middlewares.proxies import LATE_PROXIES, ProxiesMiddleware
from crawler_project.spiders.base import JobSpider

_CLOSING_SECONDS = 5


class CommandHandler:
    """A command that comes too late gets no answer, and the caller sees the run end instead."""

    crawler: Crawler

    def __init__(self, channel: Connection, order: RunRequest) -> None:
        self._channel = channel
        self._order = order
        self._commands: asyncio.Queue[RunCommand] = asyncio.Queue()
        self._obeying: asyncio.Task[None] | None = None
        self._is_busy = self._ran_dry = False

    def attach(self, crawler: Crawler) -> None:
        """Not through ``EXTENSIONS``, which would be saved with the job for later runs."""
        self.crawler = crawler
        crawler.settings.set(LATE_PROXIES, True, "project")
        crawler.signals.connect(self._open, signals.job_opened)
        crawler.signals.connect(self._start, scrapy_signals.engine_started)
        crawler.signals.connect(self._idle, scrapy_signals.spider_idle)
        crawler.signals.connect(self._close, signals.job_winding_up)

    def _open(self) -> None:
        Frontier.of(self.crawler).paused = self._order.paused
        self._add_proxies(RunCommand(CommandKind.ADD_PROXIES, self._order.proxies))

    def _start(self) -> None:
        if not JobRun.of(self.crawler).stop_reason:
            self._channel.send(None)
            asyncio.get_running_loop().add_reader(self._channel, self._receive)
            self._obeying = asyncio.create_task(self._obey_all())

    def _idle(self) -> None:
        if self._is_busy or Frontier.of(self.crawler).paused:
            raise DontCloseSpider
        self._ran_dry = True

    def _close(self) -> None:
        asyncio.get_running_loop().remove_reader(self._channel)
        if self._obeying:
            self._obeying.cancel()

    def _receive(self) -> None:
        try:
            command: RunCommand = self._channel.recv()
        except (EOFError, OSError):
            asyncio.get_running_loop().remove_reader(self._channel)
            command = RunCommand(CommandKind.STOP)
        if command.verb is CommandKind.STOP:
            JobRun.of(self.crawler).stop("shutdown")
        else:
            self._commands.put_nowait(command)

    async def _obey_all(self) -> None:
        while True:
            command = await self._commands.get()
            if self._ran_dry:
                # The engine is closing, unless some other extension has kept it open.
                await asyncio.sleep(_CLOSING_SECONDS)
                self._ran_dry = False
            self._is_busy, answer = True, None
            try:
                await self._obey(command)
            except Exception as error:
                answer = error if isinstance(error, TiercrawlError) else TiercrawlError(repr(error))
            self._is_busy = False
            with suppress(OSError):
                self._channel.send(answer)
            Frontier.of(self.crawler).wake()

    async def _obey(self, command: RunCommand) -> None:
        if command.verb is CommandKind.ADD_SEEDS:
            assert isinstance(self.crawler.spider, JobSpider)
            await self.crawler.spider.add_seeds(command.values)
        elif command.verb is CommandKind.ADD_PROXIES:
            self._add_proxies(command)
        else:
            Frontier.of(self.crawler).paused = command.verb is CommandKind.PAUSE

    def _add_proxies(self, command: RunCommand) -> None:
        if command.values:
            middleware = self.crawler.get_downloader_middleware(ProxiesMiddleware)
            if middleware is None:
                raise TiercrawlError("the job's settings switch off the middleware for proxies")
            middleware.pool.add(command.values)
