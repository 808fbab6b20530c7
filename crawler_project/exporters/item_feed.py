"""One feed of an add-on spider: the stored items that it accepts, given to its exporter."""

import asyncio
import logging
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import contextmanager
from io import BytesIO
from typing import Any

from scrapy.extensions.feedexport import FeedSlot, ItemFilter
from scrapy.utils.misc import build_from_crawler, load_object

from crawler_project.exporters.dataset.dataset import ItemSource
from crawler_project.exporters.dataset.item_classes import class_name
from crawler_project.exporters.dataset.records import record_batches
from crawler_project.exporters.stored_items import (
    BINARY_EXPORTERS,
    StoredItem,
    StoredItemExporter,
    exporter_arguments,
)
from crawler_project.exporters.target import ExportTarget
from crawler_project.store.codec.classes import ClassFinder
from crawler_project.store.interface import RecordReader
from crawler_project.store.values import ItemRecord

logger = logging.getLogger(__name__)


class ItemFeed:
    """As in Scrapy, an item that the filter or the exporter fails on is logged and left out."""

    def __init__(self, store: RecordReader, slot: FeedSlot, exporter: Any, name: str) -> None:
        self._store = store
        self._slot = slot
        self._exporter = exporter
        self._name = name
        self._options = options = slot.feed_options
        self._wanted = {class_name(load_object(one)) for one in options.get("item_classes") or ()}
        self._judged: dict[int, bool] = {}
        """By position, since a filter may have a memory, and some formats take two passes."""
        self._replaced: set[str] = set()
        self._remaining = self._accepted()
        self._is_live = False
        self._has_news = asyncio.Event()
        self._position = self._count = 0
        """Of the last record that was read, and how many were."""
        self.left_out: set[int] = set()
        """The positions of the items that ``lines`` has failed on."""
        self._next: StoredItem | None = None

    @property
    def plain(self) -> ItemSource:
        """The items as JSON's types, for tiercrawl's own formats."""
        return ItemSource(lambda: (one.plain async for one in self._accepted()), as_is=True)

    def follow(self) -> None:
        """From now until ``finish``, ``has_more`` waits for the job's next item."""
        self._is_live = True

    def wake(self) -> None:
        """The store may have more."""
        self._has_news.set()

    def finish(self) -> None:
        self._is_live = False
        self.wake()

    async def is_current(self) -> bool:
        """Whether no record that was read has been replaced since."""
        return await self._store.count_records(self._position) == self._count

    async def has_more(self) -> bool:
        """Whether ``write`` has an item left."""
        self._next = self._next or await anext(self._remaining, None)
        return self._next is not None

    async def write(self, slot: FeedSlot, target: ExportTarget) -> None:
        """Write the next batch, or everything if the feed has no batches."""
        slot.file, slot.exporter = target.file, self._build_exporter(target.file)
        exporter = StoredItemExporter(slot.exporter, self._options)
        slot.exporter.start_exporting()
        size = self._options["batch_item_count"]
        while not (size and slot.itemcount >= size) and await self.has_more():
            stored, self._next = self._next, None
            assert stored
            with self._reporting(stored):
                exporter.export(stored)
                slot.itemcount += 1
        slot.exporter.finish_exporting()

    def lines(self, rows: Sequence[tuple[int, ItemRecord]]) -> bytes:
        """What a feed of JSON lines, which takes every item, gains by these."""
        exporter = StoredItemExporter(self._build_exporter(file := BytesIO()), self._options)
        classes = ClassFinder()
        for position, record in rows:
            if record.item is None and self._options["encoding"]:  # As it was streamed before.
                file.write(f"{record}\n".encode())
                continue
            self.left_out.add(position)
            with self._reporting(stored := self._read(record, classes)):
                exporter.export(stored)
                self.left_out.remove(position)
        return file.getvalue()

    def _build_exporter(self, file: Any) -> Any:
        arguments = exporter_arguments(self._options)
        return build_from_crawler(self._exporter, self._slot.crawler, file, **arguments)

    async def _accepted(self) -> AsyncIterator[StoredItem]:
        classes, has_filter = ClassFinder(), self._options.get("item_filter")
        async for rows in self._batches():
            for position, record in rows:
                stored = self._read(record, classes)
                if (accepts := self._judged.get(position)) is None:
                    accepts = self._accepts(stored)
                    if has_filter:
                        self._judged[position] = accepts
                if accepts:
                    yield stored

    async def _batches(self) -> AsyncIterator[Sequence[tuple[int, ItemRecord]]]:
        position = count = 0
        while True:
            self._has_news.clear()
            is_live = self._is_live
            read = record_batches(self._store, position, settled_only=is_live, with_items=True)
            async for rows in read:
                self._position = position = rows[-1][0]
                self._count = count = count + len(rows)
                yield rows
            if not is_live:
                return
            await self._has_news.wait()

    def _read(self, record: ItemRecord, classes: ClassFinder) -> StoredItem:
        stored = StoredItem.read(
            record, classes, keeps_order=self._exporter not in BINARY_EXPORTERS
        )
        if stored.is_stand_in and (name := stored.class_names[0]) not in self._replaced:
            self._replaced.add(name)
            logger.warning(
                "The class %s has changed or is not loaded, so %s gets a stand-in with its fields",
                *(name, self._name),
            )
        return stored

    def _accepts(self, stored: StoredItem) -> bool:
        item_filter, has_own_filter = self._slot.filter, type(self._slot.filter) is not ItemFilter
        if stored.record.item is None or (stored.is_stand_in and not has_own_filter):
            if self._wanted and self._wanted.isdisjoint(stored.class_names):
                return False
            if not has_own_filter:
                return True
        with self._reporting(stored):
            return bool(item_filter.accepts(stored.item))
        return False

    @contextmanager
    def _reporting(self, stored: StoredItem) -> Iterator[None]:
        try:
            yield
        except OSError:
            raise  # The file has failed, and not the item.
        except Exception:
            logger.exception(
                "An item is left out of %s, and stays in the job's store: %.200s",
                *(self._name, stored.record),
            )
