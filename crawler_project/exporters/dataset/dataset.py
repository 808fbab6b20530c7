"""A job's committed data, as the formats read it. Each pass streams from the store."""

import json
from collections.abc import AsyncIterator, Callable
from contextlib import aclosing
from tempfile import TemporaryFile
from typing import Self

from crawler_project.exporters.dataset.columns import ColumnCollector
from crawler_project.exporters.dataset.graph import SiteGraph
from crawler_project.exporters.dataset.input_rows import input_rows
from crawler_project.exporters.dataset.records import Item, records
from crawler_project.store.interface import StoreReader

Source = Callable[[], AsyncIterator[Item]]


class ItemSource:
    """A stream of items that can be iterated any number of times."""

    def __init__(self, source: Source, *, as_is: bool, whole: Self | None = None) -> None:
        self.as_is = as_is
        self.count = 0
        """How many the last whole pass gave."""
        self._source = source
        self._whole = whole
        self._collector: ColumnCollector | None = None

    async def __aiter__(self) -> AsyncIterator[Item]:
        count = 0
        async for item in self._source():
            count += 1
            yield item
        self.count = count

    async def is_empty(self) -> bool:
        async with aclosing(aiter(self)) as items:  # type: ignore[type-var]
            return await anext(items, None) is None

    async def collector(self) -> ColumnCollector:
        """The columns of all the items, found in one pass that every table and batch shares."""
        if self._whole:
            return await self._whole.collector()
        if self._collector is None:
            collector = ColumnCollector(as_is=self.as_is)
            async for item in self:
                collector.add(item)
            self._collector = collector
        return self._collector

    def filter(self, accepts: Callable[[Item], bool]) -> "ItemSource":
        return ItemSource(lambda: (item async for item in self if accepts(item)), as_is=self.as_is)

    def map(self, change: Callable[[Item], Item]) -> "ItemSource":
        return ItemSource(lambda: (change(item) async for item in self), as_is=True)

    async def batches(self, size: int) -> AsyncIterator["ItemSource"]:
        """Each lasts until the next is asked for. With no items there is one, which is empty."""
        with TemporaryFile() as spool:

            async def spooled() -> AsyncIterator[Item]:
                spool.seek(0)
                for line in spool:
                    yield json.loads(line)

            count = 0
            async for item in self:
                if count == size:
                    yield ItemSource(spooled, as_is=self.as_is, whole=self)
                    count = spool.truncate(spool.seek(0))
                spool.write(json.dumps(item).encode() + b"\n")
                count += 1
            yield ItemSource(spooled, as_is=self.as_is, whole=self)


class JobDataset:
    """A job's ``records``, its table ``rows`` and its link graph."""

    def __init__(self, store: StoreReader, *, all_rows: bool, as_is: bool) -> None:
        """Another project's items are left ``as_is``, whatever they look like."""
        self.store = store
        self.as_is = as_is
        self.records = ItemSource(lambda: records(store), as_is=as_is)
        self.rows = ItemSource(lambda: input_rows(store), as_is=as_is) if all_rows else self.records
        self._graph: SiteGraph | None = None

    async def graph(self) -> SiteGraph:
        self._graph = self._graph or await SiteGraph.read(self.store)
        return self._graph

    def close(self) -> None:
        if self._graph:
            self._graph.close()
