"""Feeds written from the store, one after another, through Scrapy's exporters and storages."""

import inspect
import logging
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path
from typing import Any

from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.extensions.feedexport import (
    FeedExporter,
    FeedSlot,
    FileFeedStorage,
    StdoutFeedStorage,
    apply_uri_params,
)
from scrapy.utils.misc import build_from_crawler, load_object

from crawler_project.errors import OutputError, TiercrawlError, UsageError
from crawler_project.exporters.dataset.dataset import ItemSource, JobDataset
from crawler_project.exporters.dataset.item_classes import (
    class_name,
    is_of,
    without_classes,
)
from crawler_project.exporters.dataset.records import picked
from crawler_project.exporters.feed_options import completed
from crawler_project.exporters.files.destinations import local_path, opened
from crawler_project.exporters.files.file import OwnedFile, Remember, explained
from crawler_project.exporters.files.folder import OwnedFolder
from crawler_project.exporters.formats import markdown, template
from crawler_project.exporters.registry import APPENDABLE, OF_PAGES, STDOUT, WRITERS, check_format
from crawler_project.exporters.sink import ExportTarget
from crawler_project.job.folders import STORE_FILE, STORE_LOCK
from crawler_project.store.interface import StoreReader
from crawler_project.store.notes import HAS_ITEM_CLASSES, OUTPUTS, STARTED_AT
from crawler_project.web.urls import without_credentials

logger = logging.getLogger(__name__)

Write = Callable[[ExportTarget], Awaitable[None]]


class FeedWriter(FeedExporter):
    """``prepare``, and later ``write``. A feed is known by its URI's template, as in ``FEEDS``."""

    exporters: dict[str, Any]
    """Classes of item exporters, and the ``write`` functions of tiercrawl's formats."""

    def __init__(self, crawler: Crawler, *, as_is: bool = False) -> None:
        assert crawler.spider
        self._spider: Spider = crawler.spider
        self._as_is = as_is
        self._has_classes = False
        self._started = datetime.now(UTC)
        self._notes: dict[str, Any] = {}
        self._remember: Remember | None = None
        self._files: dict[Path, OwnedFile] = {}
        try:
            super().__init__(crawler)
        except NotConfigured:
            if self.feeds:
                raise UsageError("an output cannot be written as given; see above") from None
            raise
        given = {
            str(uri.absolute() if isinstance(uri, Path) else uri): options
            for uri, options in self.settings.getdict("FEEDS").items()
        }
        for uri, options in self.feeds.items():
            check_format(_shown(uri), options["format"], self.exporters)
            self.feeds[uri] = completed(
                _shown(uri), options, given.get(uri, {}), self.settings, as_is=as_is
            )

    async def prepare(self, store: StoreReader, remember: Remember | None = None) -> None:
        """Refuse what cannot be written. With ``remember``, what the job owns is kept track of."""
        await self.take_start(store)
        self._has_classes = bool(await store.note(HAS_ITEM_CLASSES))
        self._remember = remember
        self._notes = await store.notes(OUTPUTS) if remember else {}
        paths = [path for feed in self.feeds if (path := self.path_of(feed))]
        for path in paths:
            if paths.count(path) > 1:
                raise UsageError(f"{path} is named as an output more than once")
            if path.name == STORE_FILE and path.with_name(STORE_LOCK).exists():
                raise UsageError(f"{path} is a job's own store; choose another name for the output")
        for feed, options in self.feeds.items():
            slot = self._slot(feed, self._uri(feed))
            if self.exporters[slot.format] is template.write:
                template.load(options.get("template"), _shown(slot.uri))
            # A reader has no crawl to spare, so a file that fails waits for its turn to say so.
            if remember and self.exporters[slot.format] is markdown.write:
                self._folder(slot)
            elif remember:
                self._file(slot)

    async def take_start(self, store: StoreReader) -> None:
        """The job's start may be a part of a file's name."""
        if started := await store.note(STARTED_AT):
            self._started = datetime.fromtimestamp(started, UTC)

    def path_of(self, feed: str) -> Path | None:
        """Of its first file, if that is local."""
        uri = self._uri(feed)
        with explained(_shown(uri)):
            return local_path(self._slot(feed, uri).storage)

    async def write(self, store: StoreReader, *, all_rows: bool) -> list[TiercrawlError]:
        """A feed that fails does not stop the others. Returns an error for each that did."""
        errors: list[TiercrawlError] = []
        dataset = JobDataset(store, all_rows=all_rows, as_is=self._as_is)
        for feed in self.feeds:
            try:
                with explained(name := _shown(self._uri(feed))):
                    await self._write_feed(feed, dataset)
            except TiercrawlError as error:
                errors.append(error)
            except Exception as error:
                logger.debug("Writing %s failed", name, exc_info=True)
                errors.append(OutputError(f"cannot write {name}: {type(error).__name__}: {error}"))
        dataset.close()
        return errors

    async def slot_closed(self, slot: FeedSlot, *, is_stored: bool) -> None:
        """Called for each file."""

    async def _write_feed(self, feed: str, dataset: JobDataset) -> None:
        options = self.feeds[feed]
        items = dataset.records if options["format"] in OF_PAGES else dataset.rows
        if classes := options.get("item_classes"):
            items = items.where(partial(is_of, {class_name(load_object(one)) for one in classes}))
        if self._has_classes:
            items = items.changed(without_classes)
        if options.get("item_filter"):
            items = items.where(self.filters[feed].accepts)
        if options["fields"] and not self._as_is:
            items = items.changed(partial(picked, fields=list(options["fields"])))
        if not options["store_empty"] and await items.is_empty():
            return
        write = self.exporters[options["format"]]
        if not inspect.iscoroutinefunction(write):
            write = self._export
        if write is markdown.write:
            await markdown.write(self._folder(self._slot(feed, self._uri(feed))), items)
        elif not options["batch_item_count"]:
            await self.write_file(self._slot(feed, self._uri(feed)), dataset, items, write)
        else:
            number = 1
            async for batch in items.batches(options["batch_item_count"]):
                slot = self._slot(feed, self._uri(feed, number), number)
                await self.write_file(slot, dataset, batch, write)
                number += 1
            while await self.withdraw(self._slot(feed, self._uri(feed, number))):
                number += 1

    async def write_file(
        self, slot: FeedSlot, dataset: JobDataset, items: ItemSource, write: Write
    ) -> None:
        owned, options, is_stored = self._file(slot), slot.feed_options, False
        is_plain = not options.get("postprocessing")
        is_stream = not owned and type(slot.storage) in (StdoutFeedStorage, FileFeedStorage)
        try:
            async with opened(slot, owned) as file:
                await write(
                    ExportTarget(
                        file=file,
                        name=_shown(slot.uri).rpartition("/")[2],
                        items=items,
                        dataset=dataset,
                        options=options,
                        siblings=None
                        if is_stream
                        else _FeedSiblingFiles(self, slot, dataset, items),
                        draft=owned.draft_path if owned and is_plain else None,
                        appends_to=owned.path if owned and owned.base else None,
                    )
                )
            is_stored = True
        finally:
            slot.itemcount = items.count
            await self.slot_closed(slot, is_stored=is_stored)

    async def withdraw(self, slot: FeedSlot) -> bool:
        file = self._file(slot) if str(local_path(slot.storage)) in self._notes else None
        if file:
            await file.withdraw()
        return file is not None

    def beside(self, slot: FeedSlot, name: str) -> FeedSlot:
        folder, slash, _ = slot.uri.rpartition("/")
        return self._slot(slot.uri_template, folder + slash + name)

    async def _export(self, sink: ExportTarget) -> None:
        """One of Scrapy's item exporters, or the project's own."""
        options = sink.options
        exporter = build_from_crawler(
            self.exporters[options["format"]],
            self.crawler,
            sink.file,
            fields_to_export=options["fields"],
            encoding=options["encoding"],
            indent=options["indent"],
            **options["item_export_kwargs"],
        )
        exporter.start_exporting()
        async for item in sink.items:
            exporter.export_item(item)
        exporter.finish_exporting()

    def _uri(self, feed: str, batch: int = 1) -> str:
        """Times are the job's and not the run's, so that a resume writes the same files."""
        times = {
            "time": self._started.replace(microsecond=0),
            "batch_time": self._started + timedelta(microseconds=batch),
        }
        params = self._get_uri_params(self._spider, None) | {"batch_id": batch}
        params |= {name: time.isoformat().replace(":", "-") for name, time in times.items()}
        if function := self.feeds[feed]["uri_params"]:
            params = load_object(function)(params, self._spider) or params
        try:
            return apply_uri_params(feed, params)
        except (KeyError, TypeError) as error:
            raise UsageError(f"{_shown(feed)}: cannot fill in the name: {error}") from None

    def _slot(self, feed: str, uri: str, batch: int = 1) -> FeedSlot:
        return self._start_new_batch(batch, uri, self.feeds[feed], self._spider, feed)

    def _file(self, slot: FeedSlot) -> OwnedFile | None:
        path = local_path(slot.storage)
        if path and path not in self._files:
            overwrite = bool(slot.feed_options.get("overwrite"))
            file = OwnedFile(path, self._notes.get(str(path)), self._remember, overwrite=overwrite)
            is_custom = slot.format in self.settings["FEED_EXPORTERS"]
            if file.base and slot.format not in APPENDABLE and not is_custom:
                raise UsageError(
                    f"{path} exists, and nothing can be appended to {slot.format}; "
                    "use -O to replace it"
                )
            self._files[path] = file
        return self._files[path] if path else None

    def _folder(self, slot: FeedSlot) -> OwnedFolder:
        path = local_path(slot.storage)
        if not path or slot.feed_options.get("postprocessing"):
            raise UsageError(f"{_shown(slot.uri)}: markdown needs a plain folder on this machine")
        overwrite = bool(slot.feed_options.get("overwrite"))
        return OwnedFolder(path, self._started.isoformat(), overwrite=overwrite)

    def _load_components(self, setting_prefix: str) -> dict[str, Any]:
        components = super()._load_components(setting_prefix)
        if setting_prefix == "FEED_EXPORTERS":
            chosen = self.settings[setting_prefix]
            components |= {name: load_object(WRITERS[name]) for name in WRITERS.keys() - chosen}
        return components

    def _exporter_supported(self, format_: str) -> bool:
        """``check_format`` has the better message."""
        return True


@dataclass
class _FeedSiblingFiles:
    replay: FeedWriter
    slot: FeedSlot
    dataset: JobDataset
    items: ItemSource

    async def write(self, name: str, write: Write) -> None:
        slot = self.replay.beside(self.slot, name)
        await self.replay.write_file(slot, self.dataset, self.items, write)

    async def withdraw(self, name: str) -> bool:
        return await self.replay.withdraw(self.replay.beside(self.slot, name))


def raise_together(errors: list[TiercrawlError]) -> None:
    if errors:
        raise errors[0] if len(errors) == 1 else OutputError("\n".join(map(str, errors)))


def _shown(uri: str) -> str:
    return "standard output" if uri == STDOUT else without_credentials(uri)
