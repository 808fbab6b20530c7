"""The sitemap of what a running job has fetched so far."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from tempfile import TemporaryFile
from typing import IO

from scrapy.crawler import Crawler

from crawler_project.exporters import sitemap
from crawler_project.exporters.dataset import Dataset
from crawler_project.exporters.files import explained
from crawler_project.exporters.sink import Sink
from crawler_project.frontier.frontier import Frontier
from crawler_project.job.job import Job

SITEMAP = "sitemap.xml"

_ATTRIBUTE = "tiercrawl_partial_sitemap"
# It is made from all of the job's records, so it gets no more than this share of the time.
_SHARE = 0.02


class PartialSitemap:
    def __init__(self, crawler: Crawler) -> None:
        self.edition = 0
        self._store = Frontier.of(crawler).store
        self._dataset = Dataset(self._store, all_rows=False, as_is=Job.of(crawler).is_foreign)
        self._files = _Files(self._dataset)
        self._version: str | None = None
        self._due = 0.0
        self._making = asyncio.Lock()

    @staticmethod
    def of(crawler: Crawler) -> "PartialSitemap":
        if not hasattr(crawler, _ATTRIBUTE):
            setattr(crawler, _ATTRIBUTE, PartialSitemap(crawler))
        partial: PartialSitemap = getattr(crawler, _ATTRIBUTE)
        return partial

    @property
    def names(self) -> list[str]:
        """An index comes after its parts."""
        return list(self._files.by_name)

    def read(self, name: str) -> bytes:
        file = self._files.by_name[name]
        file.seek(0)
        return file.read()

    async def update(self, *, at_any_cost: bool = False) -> None:
        async with self._making:
            started = time.monotonic()
            if started < self._due and not at_any_cost:
                return
            if (version := await self._store.records_version()) == self._version:
                return
            files = _Files(self._dataset)
            try:
                with explained("the partial sitemap"):
                    await files.write(SITEMAP, sitemap.write)
                self._files, files, self._version = files, self._files, version
                self.edition += 1
            finally:
                files.close()
                self._due = started + (time.monotonic() - started) / _SHARE


class _Files:
    """A sitemap and its parts. They have no names on disk, so a kill leaves nothing behind."""

    def __init__(self, dataset: Dataset) -> None:
        self.by_name: dict[str, IO[bytes]] = {}
        self._dataset = dataset

    async def write(self, name: str, write: Callable[[Sink], Awaitable[None]]) -> None:
        sink = Sink(
            file=TemporaryFile(),  # noqa: SIM115
            name=name,
            items=self._dataset.records,
            dataset=self._dataset,
            options={"may_be_empty": True},
            siblings=self,
            draft=None,
            appends_to=None,
        )
        try:
            await write(sink)
        finally:
            self.by_name[name] = sink.file
        await asyncio.sleep(0)

    async def withdraw(self, name: str) -> bool:
        return False

    def close(self) -> None:
        for file in self.by_name.values():
            file.close()
