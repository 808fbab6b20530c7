"""Write a job's outputs without running it."""

import re
from collections.abc import Sequence
from typing import Any, cast

from scrapy import Spider
from scrapy.crawler import Crawler

from crawler_project.errors import UsageError
from crawler_project.exporters.registry import check_format, feed_of, format_of, split_format
from crawler_project.exporters.writer import FeedWriter, raise_together
from crawler_project.job.options.model import OutputOptions
from crawler_project.store.interface import StoreReader
from crawler_project.store.notes import MEANING, OUTPUTS, REFRESH

_MEANT_AS_FORMAT = re.compile(r"(.+):([a-z][\w-]*)", re.IGNORECASE)


def parse_output(text: str) -> OutputOptions:
    """``FILE`` or ``FILE:format``, where ``-`` is standard output. Raises ``UsageError``."""
    path, name = split_format(text)
    if name is None and (match := _MEANT_AS_FORMAT.fullmatch(text)):
        path, name = match.groups()
    if not path:
        raise UsageError("an output needs a file's name, or - for standard output")
    name = name or format_of(path)
    check_format(path, name)
    return OutputOptions(path=path, format=name)


async def export(
    store: StoreReader,
    outputs: Sequence[OutputOptions],
    *,
    all_rows: bool = False,
    changes: bool = False,
    holds_lock: bool = False,
) -> None:
    """Replace each output with the job as ``store`` sees it. Nothing is written to the store.

    With ``changes`` the rows are what the last refresh found, and not records.
    A caller that ``holds_lock`` is the job's only writer, so it may replace the job's own outputs.
    Raises ``UsageError`` before anything is written, or ``OutputError`` after all have been tried.
    """
    feeds = dict(map(feed_of, outputs))
    if len(feeds) < len(outputs):
        raise UsageError("a file is named as an output more than once")
    if not feeds:
        return
    # Scrapy's storages and exporters take their settings from a crawler, which never starts.
    crawler = Crawler(Spider, {"FEEDS": feeds})
    crawler.settings.set("FEED_EXPORT_ENCODING", "utf-8", "project")
    crawler.spider = Spider((await store.note(MEANING) or {}).get("spider", "tiercrawl"))
    crawler.spider.crawler = crawler
    if changes and not await store.note(REFRESH):
        raise UsageError("the job has never been refreshed, so it has no changes")
    if changes:
        store = cast(StoreReader, _ChangesAsRecords(store))
    writer = FeedWriter(crawler, as_is=changes)
    await writer.prepare(store)
    owned = await store.notes(OUTPUTS)
    for path in map(writer.path_of, feeds):
        if str(path) in owned and not holds_lock and await store.is_running():
            raise UsageError(f"the running job writes {path} itself; choose another name")
    raise_together(await writer.write(store, all_rows=all_rows))


class _ChangesAsRecords:
    """A store whose records are the last refresh's changes."""

    def __init__(self, store: StoreReader) -> None:
        self._store = store

    async def records(self, after: int, limit: int, **_: bool) -> Sequence[tuple[int, str]]:
        return await self._store.changes(after, limit)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._store, name)
