"""Run another project's ``start()`` once in a job's life, however often the job is resumed."""

import asyncio
from collections.abc import AsyncIterator
from typing import Any

from scrapy import Request
from scrapy import signals as scrapy_signals
from scrapy.crawler import Crawler

from crawler_project.middlewares.base import JobMiddleware
from crawler_project.store.notes import SEEDED


class StartMiddleware(JobMiddleware):
    """Drops the output of an add-on spider's ``start()`` if an earlier run has stored it."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._items_under_way = 0
        for signal in ("item_scraped", "item_dropped", "item_error"):
            crawler.signals.connect(self._item_done, getattr(scrapy_signals, signal))

    async def process_start(self, start: AsyncIterator[Any]) -> AsyncIterator[Any]:
        if self.job.stop_reason:
            return
        seeded = await self.frontier.store.note(SEEDED)
        with self.frontier.addon_start():
            # It runs even so, since it may set the spider up.
            async for output in start:
                if isinstance(output, Request):
                    self.frontier.trust(output.url)
                if not seeded:
                    self._items_under_way += not isinstance(output, Request)
                    yield output
            while self._items_under_way > 0:  # noqa: ASYNC110
                await asyncio.sleep(0.01)

    def _item_done(self, response: object) -> None:
        self._items_under_way -= response is None
