"""Feeds written from the store, one after another, through Scrapy's exporters and storages."""

import inspect
import logging
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import urlparse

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
from crawler_project.exporters.dataset.item_classes import without_classes
from crawler_project.exporters.dataset.records import pick_fields
from crawler_project.exporters.files.destinations import local_path, open_feed
from crawler_project.exporters.files.file import OwnedFile, SaveNote, output_errors
from crawler_project.exporters.files.folder import OwnedFolder
from crawler_project.exporters.formats import markdown, template
from crawler_project.exporters.item_feed import ItemFeed
from crawler_project.exporters.options import complete_options
from crawler_project.exporters.registry import APPENDABLE, OF_SITE, STDOUT, WRITERS, check_format
from crawler_project.exporters.stored_items import exporter_arguments
from crawler_project.exporters.target import ExportTarget, Write
from crawler_project.job.folders import STORE_FILE, STORE_LOCK
from crawler_project.store.interface import StoreReader
from crawler_project.store.notes import HAS_ITEM_CLASSES, OUTPUTS, STARTED_AT
from crawler_project.web.urls import without_credentials

logger = logging.getLogger(__name__)


class FeedWriter(FeedExporter):
    """Writes feeds from a job's store: call ``prepare``, and later ``write``.

    A feed is known by its URI's template, as in ``FEEDS``.
    """

    exporters: dict[str, Any]
    """Classes of item exporters, and the ``write`` functions of tiercrawl's formats."""

    def __init__(self, crawler: Crawler, *, as_is: bool = False, is_addon: bool = False) -> None:
        """With ``is_addon`` the project's classes are loaded, and Scrapy's formats are Scrapy's."""
        assert crawler.spider
        self._spider: Spider = crawler.spider
        self._as_is = as_is = as_is or is_addon
        self._is_addon = is_addon
        self._has_plain_items = False
        self._uris: dict[tuple[str, int], str] = {}
        self._has_classes = False
        self._started = datetime.now(UTC)
        self._notes: dict[str, Any] = {}
        self._save_note: SaveNote | None = None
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
            name, chosen = _shown(uri), given.get(uri, {})
            check_format(name, options["format"], self.exporters)
            has_own_storage = (urlparse(uri).scheme or "file") in self.settings["FEED_STORAGES"]
            if is_addon and (
                has_own_storage or options["format"] in self.settings["FEED_EXPORTERS"]
            ):
                options.setdefault("gzip", False)  # The project's own class may compress it.
            self.feeds[uri] = complete_options(name, options, chosen, self.settings, as_is=as_is)

    async def prepare(self, store: StoreReader, save_note: SaveNote | None = None) -> None:
        """Refuse what cannot be written. With ``save_note``, what the job owns is kept track of."""
        await self.read_start_time(store)
        self._has_classes = bool(await store.note(HAS_ITEM_CLASSES))
        if self._is_addon:
            first = await store.item_records(0, 1)
            self._has_plain_items = any(record.item is None for _, record in first)
        self._save_note = save_note
        self._notes = await store.notes(OUTPUTS) if save_note else {}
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
            # A crawl must learn of a bad file now. An export reports it when it writes the file.
            if save_note and self.exporters[slot.format] is markdown.write:
                self._folder(slot)
            elif save_note and (options["store_empty"] or not self._is_addon):
                self._file(slot)

    async def read_start_time(self, store: StoreReader) -> None:
        """The job's start may be a part of a file's name."""
        if started := await store.note(STARTED_AT):
            self._started = datetime.fromtimestamp(started, UTC)

    def path_of(self, feed: str) -> Path | None:
        """The path of the feed's first file, if that is local."""
        uri = self._uri(feed)
        with output_errors(_shown(uri)):
            return local_path(self._slot(feed, uri).storage)

    async def write(self, store: StoreReader, *, all_rows: bool) -> list[TiercrawlError]:
        """A feed that fails does not stop the others. Returns an error for each that did."""
        errors: list[TiercrawlError] = []
        dataset = JobDataset(store, all_rows=all_rows, as_is=self._as_is)
        for feed in self.feeds:
            try:
                with output_errors(name := _shown(self._uri(feed))):
                    await self._write_feed(feed, dataset)
            except TiercrawlError as error:
                errors.append(error)
            except Exception as error:
                logger.debug("Writing %s failed", name, exc_info=True)
                errors.append(OutputError(f"cannot write {name}: {type(error).__name__}: {error}"))
        dataset.close()
        return errors

    async def slot_closed(self, slot: FeedSlot, *, is_stored: bool) -> None:
        """A hook, called after each file is stored or has failed."""

    async def _write_feed(self, feed: str, dataset: JobDataset) -> None:
        options = self.feeds[feed]
        items = dataset.records if options["format"] in OF_SITE else dataset.rows
        if self._is_addon:
            item_feed = self.item_feed(feed, dataset.store)
            if self._takes_items(options):
                await self._write_items(feed, item_feed, dataset)
                return
            items = item_feed.plain
        else:
            if self._has_classes:
                items = items.map(without_classes)
            if options.get("item_classes") or options.get("item_filter"):
                items = items.filter(self.filters[feed].accepts)
        if options["fields"] and not self._as_is:
            items = items.map(partial(pick_fields, fields=list(options["fields"])))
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
            await self._remove_batches(feed, number)

    def item_feed(self, feed: str, store: StoreReader) -> ItemFeed:
        slot = self._slot(feed, self._uri(feed))
        return ItemFeed(store, slot, self._exporter_of(slot.feed_options), _shown(slot.uri))

    def _takes_items(self, options: Mapping[str, Any]) -> bool:
        """Whether the feed's exporter is given the spider's own items, and not their JSON."""
        return self._is_addon and not inspect.iscoroutinefunction(self._exporter_of(options))

    def _exporter_of(self, options: Mapping[str, Any]) -> Any:
        """A job that has items of store version 1 keeps the CSV and XML that it had."""
        is_ours = self._has_plain_items or "escape_formulas" in options["item_export_kwargs"]
        name = options["format"]
        if self._is_addon and not is_ours and name in ("csv", "xml"):
            return load_object(self.settings.getwithbase("FEED_EXPORTERS")[name])
        return self.exporters[name]

    async def _write_items(self, feed: str, items: ItemFeed, dataset: JobDataset) -> None:
        """As in Scrapy, a batch that cannot be stored does not stop the next."""
        options, number, failure = self.feeds[feed], 1, None
        while await items.has_more() or (number == 1 and options["store_empty"]):
            slot = self._slot(feed, self._uri(feed, number), number)
            try:
                await self.write_file(slot, dataset, items.plain, partial(items.write, slot))
            except Exception as error:
                if not (options["batch_item_count"] and slot.itemcount):
                    raise
                failure = failure or error
            number += 1
        if failure:
            raise failure
        if options["batch_item_count"]:
            await self._remove_batches(feed, number)

    async def _remove_batches(self, feed: str, number: int) -> None:
        """Those from ``number`` on, which an earlier run wrote."""
        while self._notes and await self.remove(self._slot(feed, self._uri(feed, number))):
            number += 1

    async def write_file(
        self, slot: FeedSlot, dataset: JobDataset, items: ItemSource, write: Write
    ) -> None:
        """Write one file of a feed with a format's function."""
        owned, options, is_stored = self._file(slot), slot.feed_options, False
        is_plain = not options.get("postprocessing")
        is_stream = not owned and type(slot.storage) in (StdoutFeedStorage, FileFeedStorage)
        siblings = None if is_stream else _FeedSiblingFiles(self, slot, dataset, items)
        try:
            async with open_feed(slot, owned) as file:
                target = ExportTarget(
                    file=file,
                    name=_shown(slot.uri).rpartition("/")[2],
                    items=items,
                    dataset=dataset,
                    options=options,
                    siblings=siblings,
                    draft=owned.draft_path if owned and is_plain else None,
                    appends_to=owned.path if owned and owned.base else None,
                )
                await write(target)
            is_stored = True
        finally:
            slot.itemcount = slot.itemcount or items.count
            await self.slot_closed(slot, is_stored=is_stored)

    async def remove(self, slot: FeedSlot) -> bool:
        """Remove what an earlier run wrote to this file, and say if there was any."""
        file = self._file(slot) if str(local_path(slot.storage)) in self._notes else None
        if file:
            await file.remove()
        return file is not None

    def sibling_slot(self, slot: FeedSlot, name: str) -> FeedSlot:
        folder, slash, _ = slot.uri.rpartition("/")
        return self._slot(slot.uri_template, folder + slash + name)

    async def _export(self, target: ExportTarget) -> None:
        """One of Scrapy's item exporters, or the project's own."""
        kind, arguments = (
            self.exporters[target.options["format"]],
            exporter_arguments(target.options),
        )
        exporter = build_from_crawler(kind, self.crawler, target.file, **arguments)
        exporter.start_exporting()
        async for item in target.items:
            exporter.export_item(item)
        exporter.finish_exporting()

    def _uri(self, feed: str, batch: int = 1) -> str:
        """Filled in once, since the spider's attributes and ``uri_params`` may change."""
        if (feed, batch) not in self._uris:
            self._uris[feed, batch] = self._new_uri(feed, batch)
        return self._uris[feed, batch]

    def _new_uri(self, feed: str, batch: int) -> str:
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
            file = OwnedFile(path, self._notes.get(str(path)), self._save_note, overwrite=overwrite)
            is_custom = slot.format in self.settings["FEED_EXPORTERS"]
            if file.base and slot.format not in APPENDABLE and not is_custom:
                problem = f"{path} exists, and nothing can be appended to {slot.format}"
                if not (self._is_addon and slot.format in ("json", "xml")):
                    raise UsageError(f"{problem}; use -O to replace it")
                logger.warning("%s: it will hold two documents. Use -O to replace it", problem)
            file.ends_lines = not self._is_addon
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
    writer: FeedWriter
    slot: FeedSlot
    dataset: JobDataset
    items: ItemSource

    async def write(self, name: str, write: Write) -> None:
        slot = self.writer.sibling_slot(self.slot, name)
        await self.writer.write_file(slot, self.dataset, self.items, write)

    async def remove(self, name: str) -> bool:
        return await self.writer.remove(self.writer.sibling_slot(self.slot, name))


def raise_together(errors: list[TiercrawlError]) -> None:
    """Raise the errors as one, if there are any."""
    if errors:
        raise errors[0] if len(errors) == 1 else OutputError("\n".join(map(str, errors)))


def _shown(uri: str) -> str:
    return "standard output" if uri == STDOUT else without_credentials(uri)
