"""The sitemap of what a running job has fetched so far."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from tempfile import TemporaryFile
from typing import IO

from scrapy.crawler import Crawler

from crawler_project.exporters.dataset.dataset import JobDataset
from crawler_project.exporters.files.file import explained
from crawler_project.exporters.formats import sitemap
from crawler_project.exporters.sink import ExportTarget
from crawler_project.frontier import Frontier
from crawler_project.job.run import JobRun

SITEMAP = "sitemap.xml"

# It is made from all of the job's records, so it gets no more than this share of the time.
_SHARE = 0.02


class PartialSitemap:
    def __init__(self, crawler: Crawler) -> None:
        self.edition = 0
        self._store = Frontier.of(crawler).store
        self._dataset = JobDataset(self._store, all_rows=False, as_is=JobRun.of(crawler).is_addon)
        self._files = _SitemapTempFiles(self._dataset)
        self._version: str | None = None
        self._due = 0.0
        self._making = asyncio.Lock()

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
            files = _SitemapTempFiles(self._dataset)
            try:
                with explained("the partial sitemap"):
                    await files.write(SITEMAP, sitemap.write)
                self._files, files, self._version = files, self._files, version
                self.edition += 1
            finally:
                files.close()
                self._due = started + (time.monotonic() - started) / _SHARE


class _SitemapTempFiles:
    """A sitemap and its parts. They have no names on disk, so a kill leaves nothing behind."""

    def __init__(self, dataset: JobDataset) -> None:
        self.by_name: dict[str, IO[bytes]] = {}
        self._dataset = dataset

    async def write(self, name: str, write: Callable[[ExportTarget], Awaitable[None]]) -> None:
        sink = ExportTarget(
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
