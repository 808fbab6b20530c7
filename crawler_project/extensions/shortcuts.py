"""Shorter ways through Scrapy's engine, with the same results, for tiercrawl's own spiders.

For each page Scrapy starts several tasks, and sends about ten signals that mostly nobody hears.
"""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from typing import Any, Self

from pydispatch import dispatcher
from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.extensions.corestats import CoreStats
from scrapy.http import Response
from scrapy.signalmanager import SignalManager
from scrapy.utils.asyncgen import as_async_generator
from twisted.python.failure import Failure

_LONGEST_TURN = 0.02
"""Seconds after which a page with many records lets downloads, timers and signals be handled."""


class EngineShortcuts:
    """Skips the steps that the project's settings and components have no use for."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        # Receivers are kept by sender, so the new manager has those of the old.
        crawler.signals = _DirectSignals(crawler)
        crawler.signals.connect(self._open, signals.spider_opened)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def _open(self) -> None:
        scraper: Any = self._crawler.engine.scraper
        if scraper.concurrent_items == 1:
            scraper.handle_spider_output_async = self._handle_in_turn
            if not scraper.spidermw.middlewares:
                scraper.spidermw.scrape_response_async = _call_spider

    async def _handle_in_turn(
        self,
        outputs: Iterable[Any] | AsyncIterator[Any],
        request: Request,
        response: Response | Failure,
    ) -> None:
        """Without the queue and the tasks that would handle several outputs at once."""
        engine = self._crawler.engine
        if not isinstance(outputs, AsyncIterator):
            outputs = as_async_generator(outputs)
        turn_began = time.monotonic()
        try:
            async for output in outputs:
                if isinstance(output, Request):
                    engine.crawl(output)
                elif output is not None:
                    await engine.scraper.start_itemproc_async(output, response=response)
                if time.monotonic() - turn_began > _LONGEST_TURN:
                    await asyncio.sleep(0)
                    turn_began = time.monotonic()
        except Exception:
            failure = Failure()  # type: ignore[no-untyped-call]
            engine.scraper.handle_spider_error(failure, request, response)


def _call_spider(
    call: Callable[[Response, Request], Awaitable[Any]], response: Response, request: Request
) -> Awaitable[Any]:
    return call(response, request)


class _DirectSignals(SignalManager):
    """Sends nothing that has no receiver."""

    def send_catch_log(self, signal: Any, **kwargs: Any) -> list[tuple[Any, Any]]:
        may_be_heard = "sender" in kwargs or self._is_heard(signal)
        return super().send_catch_log(signal, **kwargs) if may_be_heard else []

    async def send_catch_log_async(self, signal: Any, **kwargs: Any) -> list[tuple[Any, Any]]:
        if signal is signals.item_scraped and self._is_only_counted(signal):
            return super().send_catch_log(signal, **kwargs)
        return await super().send_catch_log_async(signal, **kwargs)

    def _is_heard(self, signal: Any) -> bool:
        for sender in (self.sender, dispatcher.Any):
            receivers = dispatcher.connections.get(id(sender))
            if receivers and (signal in receivers or dispatcher.Any in receivers):
                return True
        return False

    def _is_only_counted(self, signal: Any) -> bool:
        """Whether the one receiver is the counter of items, which needs no task to run in."""
        receivers = dispatcher.liveReceivers(dispatcher.getAllReceivers(self.sender, signal))
        return all(getattr(one, "__func__", None) is CoreStats.item_scraped for one in receivers)
