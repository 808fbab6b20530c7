"""The sitemap of what a running job has fetched so far."""

import asyncio
import time
from tempfile import TemporaryFile
from typing import IO

from scrapy.crawler import Crawler

from crawler_project.exporters.dataset.dataset import JobDataset
from crawler_project.exporters.files.file import output_errors
from crawler_project.exporters.formats import sitemap
from crawler_project.exporters.target import ExportTarget, Write
from crawler_project.frontier import Frontier
from crawler_project.job.run import JobRun

SITEMAP = "sitemap.xml"

# It is made from all of the job's records, so it gets no more than this share of the time.
_TIME_SHARE = 0.02


class PartialSitemap:
    """A sitemap in temporary files, whose ``revision`` goes up each time it is rebuilt."""

    def __init__(self, crawler: Crawler) -> None:
        self.revision = 0
        self._store = Frontier.of(crawler).store
        self._dataset = JobDataset(self._store, all_rows=False, as_is=JobRun.of(crawler).is_addon)
        self._files = _SitemapTempFiles(self._dataset)
        self._version: str | None = None
        self._due = 0.0
        self._lock = asyncio.Lock()

    @property
    def names(self) -> list[str]:
        """The names of its files. An index comes after its parts."""
        return list(self._files.by_name)

    def read(self, name: str) -> bytes:
        file = self._files.by_name[name]
        file.seek(0)
        return file.read()

    async def update(self, *, force: bool = False) -> None:
        """Rebuild it if the records have changed. Only ``force`` ignores the time limit."""
        async with self._lock:
            started = time.monotonic()
            if started < self._due and not force:
                return
            if (version := await self._store.records_version()) == self._version:
                return
            files = _SitemapTempFiles(self._dataset)
            try:
                with output_errors("the partial sitemap"):
                    await files.write(SITEMAP, sitemap.write)
                self._files, files, self._version = files, self._files, version
                self.revision += 1
            finally:
                files.close()
                self._due = started + (time.monotonic() - started) / _TIME_SHARE


class _SitemapTempFiles:
    """A sitemap and its parts. They have no names on disk, so a kill leaves nothing behind."""

    def __init__(self, dataset: JobDataset) -> None:
        self.by_name: dict[str, IO[bytes]] = {}
        self._dataset = dataset

    async def write(self, name: str, write: Write) -> None:
        target = ExportTarget(
            file=TemporaryFile(),  # noqa: SIM115
            name=name,
            items=self._dataset.records,
            dataset=self._dataset,
            options={"may_be_empty": True},
            siblings=self,
        )
        try:
            await write(target)
        finally:
            self.by_name[name] = target.file
        await asyncio.sleep(0)

    async def remove(self, name: str) -> bool:
        return False

    def close(self) -> None:
        for file in self.by_name.values():
            file.close()
