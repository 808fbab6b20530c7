"""``FEEDS`` during a crawl: JSON lines as records settle, and everything else at the end."""

from pathlib import Path
from typing import Any, Self

from scrapy.crawler import Crawler
from scrapy.exporters import JsonLinesItemExporter
from scrapy.extensions.feedexport import FeedSlot
from scrapy.signals import feed_exporter_closed, feed_slot_closed

from crawler_project import signals
from crawler_project.errors import OutputError, TiercrawlError, UsageError
from crawler_project.exporters.dataset.item_classes import needs_classes
from crawler_project.exporters.files.locks import OutputLocks
from crawler_project.exporters.formats.jsonl import JsonLinesAppender
from crawler_project.exporters.writer import FeedWriter, raise_together
from crawler_project.frontier import Frontier
from crawler_project.job.run import JobRun
from crawler_project.store.notes import HAS_ITEM_CLASSES, OUTPUTS, RECORDS_AMENDED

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
        self._locks = OutputLocks(())
        self._is_writer = False
        super().__init__(crawler, as_is=JobRun.of(crawler).is_addon)
        for options in self.feeds.values():
            options.setdefault("template", self._options.template)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        feeds = cls(crawler)
        crawler.signals.connect(feeds._open, signals.job_opened)
        crawler.signals.connect(feeds._stream, signals.job_ticked)
        crawler.signals.connect(feeds._close, signals.job_closing)
        return feeds

    async def _open(self) -> None:
        if JobRun.of(self.crawler).is_addon and needs_classes(self.settings):
            await self._frontier.write_note(HAS_ITEM_CLASSES, True)
        if self._frontier.is_shared:
            await self.read_start_time(self._frontier.store)
            self._locks = OutputLocks(filter(None, map(self.path_of, self.feeds)))
        if self._locks.try_to_take():
            await self._begin()

    async def _begin(self) -> None:
        self._is_writer = True
        await self.prepare(self._frontier.store, self._write_note)
        for feed, options in list(self.feeds.items()):
            path = self.path_of(feed)
            if path and self._options.urls and path == self._options.urls.resolve():
                raise UsageError(f"{path} is the list of URLs; choose another name for the output")
            if path and self._can_stream(options):
                note, overwrite = self._notes.get(str(path)), bool(options.get("overwrite"))
                stream = JsonLinesAppender(path, note, self._write_note, overwrite=overwrite)
                self._streams[stream] = self._slot(feed, self._uri(feed))
                del self.feeds[feed]

    def _can_stream(self, options: dict[str, Any]) -> bool:
        return (
            self.exporters[options["format"]] is JsonLinesItemExporter
            and self._options.rows != "all"
            and not self._has_classes
            and options["store_empty"]
            and str(options["encoding"]).lower() in ("utf-8", "utf8")
            and not any(map(options.get, _CHANGE_LINES))
        )

    async def _stream(self) -> None:
        if not self._is_writer and self._locks.try_to_take():
            await self._begin()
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
                slot.itemcount = stream.count
                await self.slot_closed(slot, is_stored=True)
        errors += await self.write(store, all_rows=self._options.rows == "all")
        await self.crawler.signals.send_catch_log_async(feed_exporter_closed)
        self._locks.release()
        raise_together(errors)

    async def slot_closed(self, slot: FeedSlot, *, is_stored: bool) -> None:
        outcome = "success" if is_stored else "failed"
        self.crawler.stats.inc_value(f"feedexport/{outcome}_count/{type(slot.storage).__name__}")
        await self.crawler.signals.send_catch_log_async(feed_slot_closed, slot=slot)

    async def _write_note(self, path: Path, note: dict[str, Any] | None) -> None:
        await self._frontier.write_note(OUTPUTS.note(str(path)), note)
