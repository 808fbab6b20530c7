"""Run another project's ``start()`` once in a job's life, however often the job is resumed."""

import asyncio
import itertools
import logging
from collections import Counter
from collections.abc import AsyncIterator
from contextvars import ContextVar
from typing import Any

from scrapy import Request
from scrapy import signals as scrapy_signals
from scrapy.crawler import Crawler

from crawler_project.middlewares.base import JobMiddleware
from crawler_project.store.codec.encoder import text_of
from crawler_project.store.notes import SEEDED, START_ITEMS
from crawler_project.web.urls import page_id

logger = logging.getLogger(__name__)

_OUTPUTS_PER_TURN = 32

_item_key: ContextVar[str | None] = ContextVar("item_key", default=None)
"""That of the item from ``start()`` which is in the pipelines."""


class StartMiddleware(JobMiddleware):
    """Drops the output of an add-on spider's ``start()`` that an earlier run has stored."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._under_way: set[str] = set()
        for signal in ("item_scraped", "item_dropped", "item_error"):
            crawler.signals.connect(self._item_done, getattr(scrapy_signals, signal))

    async def process_start(self, start: AsyncIterator[Any]) -> AsyncIterator[Any]:
        if self.job.stop_reason:
            return
        store = self.frontier.store
        seeded = await store.note(SEEDED)
        earlier = set() if seeded else set(await store.notes(START_ITEMS))
        is_first, outputs = True, itertools.count(1)
        # It runs even if it has run to its end before, since it may set the spider up.
        async for key, output in new_output(start, earlier):
            if isinstance(output, Request):
                self.frontier.trust(output.url)
            if not seeded:
                self._under_way.update(filter(None, [key]))
                _item_key.set(key)
                yield output
                if is_first and isinstance(output, Request):
                    # As in Scrapy, it goes at once, and later ones cannot outrank it.
                    is_first = False
                    await self.frontier.wait_for_dispatch()
            # While the downloader is full, the engine reads on without a pause.
            if next(outputs) % _OUTPUTS_PER_TURN == 0:
                await asyncio.sleep(0)
        while self._under_way:  # noqa: ASYNC110
            await asyncio.sleep(0.01)
        self.frontier.end_addon_start()

    def _item_done(self, response: object) -> None:
        """A signal's receivers run in one turn of the loop, so the note commits with the item."""
        if response is None and (key := _item_key.get()) and key in self._under_way:
            self._under_way.remove(key)
            self.frontier.set_note(START_ITEMS.note(key), True)


async def new_output(
    start: AsyncIterator[Any], earlier: set[str]
) -> AsyncIterator[tuple[str | None, Any]]:
    """The requests, and the items that are not among the ``earlier`` ones, each with its key.

    An item is known by its content. One that holds the time differs in each run, so for each
    earlier item that does not come again, the first of the unknown ones is taken to be that item.
    """
    repeats: Counter[int] = Counter()
    missing = set(earlier)
    doubtful: list[tuple[str, Any]] = []
    async for output in start:
        if output is None or isinstance(output, Request):
            yield None, output
            continue
        digest = page_id(ascii(text_of(output, repr)))
        repeats[digest] += 1
        if (key := f"{digest} {repeats[digest]}") in missing:
            missing.remove(key)
        else:
            doubtful.append((key, output))
        if len(doubtful) > len(missing):
            yield doubtful.pop()
    if doubtful:
        logger.warning(
            "start() gave %d items that differ from those of the interrupted run. "
            "They are taken for the same items, and left out.",
            len(doubtful),
        )
