"""``FEEDS`` in a crawl: JSON lines and the add-on's batches as records settle, the rest last."""

import asyncio
import logging
from pathlib import Path
from typing import Any, Self

from scrapy.crawler import Crawler
from scrapy.exporters import JsonLinesItemExporter
from scrapy.extensions.feedexport import FeedSlot
from scrapy.signals import feed_exporter_closed, feed_slot_closed, spider_closed, spider_opened

from crawler_project import signals
from crawler_project.errors import OutputError, TiercrawlError, UsageError
from crawler_project.exporters.dataset.dataset import JobDataset
from crawler_project.exporters.files.locks import OutputLocks
from crawler_project.exporters.formats.jsonl import JsonLinesAppender
from crawler_project.exporters.item_feed import ItemFeed
from crawler_project.exporters.stored_items import BINARY_EXPORTERS
from crawler_project.exporters.writer import FeedWriter, raise_together
from crawler_project.frontier import Frontier
from crawler_project.job.run import JobRun
from crawler_project.store.notes import OUTPUTS, RECORDS_AMENDED
from crawler_project.web.urls import without_credentials

_SCRAPY_LOGGER = logging.getLogger("scrapy.extensions.feedexport")
_CHANGE_LINES = {
    "batch_item_count",
    "fields",
    "item_export_kwargs",
    "item_classes",
    "item_filter",
    "postprocessing",
}


class Feeds(FeedWriter):
    """Takes the place of Scrapy's feed exporter, and writes every output from the job's store.

    Of the workers that are given the same output files, the one with the locks writes them.
    """

    def __init__(self, crawler: Crawler) -> None:
        self._frontier = Frontier.of(crawler)
        self._options = JobRun.of(crawler).options
        self._streams: dict[JsonLinesAppender, FeedSlot] = {}
        self._streamed_items: dict[JsonLinesAppender, ItemFeed] = {}
        self._batched: dict[str, tuple[ItemFeed, asyncio.Task[None]]] = {}
        """By feed, those whose batches are stored as they fill."""
        self._locks = OutputLocks(())
        self._is_writer = False
        self._is_job_open = self._is_open = False
        super().__init__(crawler, is_addon=JobRun.of(crawler).is_addon)
        self.binary_feeds = [
            (exporter, options)
            for options in self.feeds.values()
            if (exporter := self.exporters[options["format"]]) in BINARY_EXPORTERS
        ]
        """The exporters and options of the feeds whose bytes are stored with each item."""
        for options in self.feeds.values():
            options.setdefault("template", self._options.template)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        feeds = cls(crawler)
        crawler.signals.connect(feeds._job_opened, signals.job_opened)
        crawler.signals.connect(feeds._spider_opened, spider_opened)
        crawler.signals.connect(feeds._stream, signals.job_ticked)
        crawler.signals.connect(feeds._close, signals.job_closing)
        crawler.signals.connect(feeds._cancel_batched, spider_closed)
        return feeds

    async def _job_opened(self) -> None:
        self._is_job_open = True
        if not self._is_addon:
            await self._open()

    async def _spider_opened(self) -> None:
        """A feed's name may have an attribute that another project's spider sets as it opens."""
        job = JobRun.of(self.crawler)
        if self._is_addon and self._is_job_open and not job.error:
            try:
                await self._open()
            except TiercrawlError as error:
                self._is_writer = self._is_open = False
                job.fail(error)

    async def _open(self) -> None:
        if self._frontier.is_shared:
            await self.read_start_time(self._frontier.store)
            self._locks = OutputLocks(filter(None, map(self.path_of, self.feeds)))
        if self._locks.try_to_take():
            await self._begin()
        self._is_open = True

    async def _begin(self) -> None:
        self._is_writer = True
        store = self._frontier.store
        await self.prepare(store, self._write_note)
        for feed, options in list(self.feeds.items()):
            path = self.path_of(feed)
            if path and self._options.urls and path == self._options.urls.resolve():
                raise UsageError(f"{path} is the list of URLs; choose another name for the output")
            if path and self._can_stream(options):
                note, overwrite = self._notes.get(str(path)), bool(options.get("overwrite"))
                stream = JsonLinesAppender(path, note, self._write_note, overwrite=overwrite)
                if self._is_addon:
                    items = self._streamed_items[stream] = self.item_feed(feed, store)
                    stream.item_lines, stream.ends_lines = items.lines, False
                self._streams[stream] = self._slot(feed, self._uri(feed))
                del self.feeds[feed]
            elif options["batch_item_count"] and self._takes_items(options):
                (items := self.item_feed(feed, store)).follow()
                writing = super()._write_items(
                    feed, items, JobDataset(store, all_rows=False, as_is=True)
                )
                self._batched[feed] = items, asyncio.create_task(writing)
                self._frontier.follow_commits(self._wake_batched)

    def _wake_batched(self) -> None:
        for items, _ in self._batched.values():
            items.wake()

    async def _write_items(self, feed: str, items: ItemFeed, dataset: JobDataset) -> None:
        if feed in self._batched:
            followed, writing = self._batched.pop(feed)
            followed.finish()
            await writing
            if await followed.is_current():
                return
        await super()._write_items(feed, items, dataset)

    def _cancel_batched(self) -> None:
        """Those that are left if the store has failed."""
        for _, writing in self._batched.values():
            writing.cancel()

    def _can_stream(self, options: dict[str, Any]) -> bool:
        encoding = str(options["encoding"]).lower()
        return (
            self.exporters[options["format"]] is JsonLinesItemExporter
            and self._options.rows != "all"
            and not self._has_classes
            and options["store_empty"]
            and (encoding in ("utf-8", "utf8") or (self._is_addon and encoding == "none"))
            and not any(map(options.get, _CHANGE_LINES))
        )

    async def _stream(self) -> None:
        if self._is_open and not self._is_writer and self._locks.try_to_take():
            await self._begin()
        self._wake_batched()
        for stream in self._streams:
            await stream.catch_up(self._frontier.store, settled_only=True)

    async def _close(self) -> None:
        if not self._is_writer:
            if JobRun.of(self.crawler).stop_reason:
                return  # The worker that has the outputs goes on.
            await self._locks.take()
            await self._begin()
        store = self._frontier.store
        errors: list[TiercrawlError] = []
        for stream, slot in self._streams.items():
            try:
                await stream.finish(store, is_amended=bool(await store.note(RECORDS_AMENDED)))
            except OutputError as error:
                errors.append(error)
                await self.slot_closed(slot, is_stored=False)
            else:
                items = self._streamed_items.get(stream)
                slot.itemcount = stream.count - (len(items.left_out) if items else 0)
                await self.slot_closed(slot, is_stored=True)
        errors += await self.write(store, all_rows=self._options.rows == "all")
        await self.crawler.signals.send_catch_log_async(feed_exporter_closed)
        self._locks.release()
        raise_together(errors)

    async def slot_closed(self, slot: FeedSlot, *, is_stored: bool) -> None:
        if self._is_addon:
            log = _SCRAPY_LOGGER.info if is_stored else _SCRAPY_LOGGER.error
            log(
                "Stored %s" if is_stored else "Error storing %s",
                f"{slot.format} feed ({slot.itemcount} items) in: {without_credentials(slot.uri)}",
                extra={"spider": slot.spider},
            )
        outcome = "success" if is_stored else "failed"
        self.crawler.stats.inc_value(f"feedexport/{outcome}_count/{type(slot.storage).__name__}")
        await self.crawler.signals.send_catch_log_async(feed_slot_closed, slot=slot)

    async def _write_note(self, path: Path, note: dict[str, Any] | None) -> None:
        await self._frontier.write_note(OUTPUTS.note(str(path)), note)
