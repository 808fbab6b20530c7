"""``FEEDS``, written from committed records by Scrapy's own exporters and storages."""

import json
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import IO, Any, Self

from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.extensions.feedexport import (
    FeedExporter,
    FeedSlot,
    FeedStorageProtocol,
    FileFeedStorage,
    apply_uri_params,
)

from crawler_project import signals
from crawler_project.errors import OutputError, UsageError
from crawler_project.exporters.files import CHUNK, OwnedFile, Stream
from crawler_project.frontier.frontier import Frontier
from crawler_project.frontier.opening import JOB
from crawler_project.frontier.store import Batch

_NOTES = "outputs"
_LINES = {"jsonl", "jsonlines", "jl"}
_APPENDABLE = {*_LINES, "csv", "marshal", "pickle"}
_CHANGE_THE_LINES = ("batch_item_count", "fields", "item_export_kwargs", "postprocessing")
_CHANGE_THE_LINES += ("item_classes", "item_filter")  # type: ignore[assignment]


class DraftStorage:
    """A local file, replaced whole once it is written."""

    def __init__(self, file: OwnedFile) -> None:
        self._file = file

    def open(self, spider: Spider) -> IO[bytes]:
        return self._file.draft()

    async def store(self, file: IO[bytes]) -> None:
        file.close()
        await self._file.publish()


class Feeds(FeedExporter):
    def __init__(self, crawler: Crawler) -> None:
        self._frontier = Frontier.of(crawler)
        self._notes: dict[str, Any] | None = None
        self._files: dict[Path, OwnedFile] = {}
        self._streams: list[Stream] = []
        self._started = datetime.now(UTC)
        super().__init__(crawler)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        try:
            feeds = cls(crawler)
        except NotConfigured:
            if crawler.settings["FEEDS"]:
                raise UsageError("an output cannot be written as given; see above") from None
            raise
        crawler.signals.connect(feeds._open, signals.job_opened)
        crawler.signals.connect(feeds._stream, signals.job_ticked)
        crawler.signals.connect(feeds._write, signals.job_closing)
        return feeds

    async def _open(self) -> None:
        store, spider = self._frontier.store, self.crawler.spider
        assert spider
        self._started = datetime.fromtimestamp((await store.notes(JOB))["started_at"], UTC)
        self._notes = await store.notes(_NOTES)
        for template, options in list(self.feeds.items()):
            uri = apply_uri_params(template, self._get_uri_params(spider, options["uri_params"]))
            path = _local_path(super()._get_storage(uri, options))
            if path and self._streams_well(options):
                note, overwrite = self._notes.get(str(path)), bool(options.get("overwrite"))
                self._streams.append(Stream(path, note, self._remember, overwrite=overwrite))
                del self.feeds[template]
            elif path:
                self._file(path, options)

    def _streams_well(self, options: dict[str, Any]) -> bool:
        exporter = self.exporters[options["format"]]
        plain = exporter.__name__ == "JsonLinesItemExporter" and options["store_empty"]
        utf8 = str(options["encoding"]).lower() in ("utf-8", "utf8")
        return plain and utf8 and not any(map(options.get, _CHANGE_THE_LINES))

    async def _stream(self) -> None:
        for stream in self._streams:
            await stream.catch_up(self._frontier.store, settled_only=True)

    async def _write(self) -> None:
        errors = []
        for stream in self._streams:
            try:
                await stream.finish(self._frontier.store)
            except OutputError as error:
                errors.append(error)
        if self.feeds:
            try:
                await self._replay()
            finally:
                for file in self._files.values():
                    file.discard()
        if errors:
            raise errors[0]

    async def _replay(self) -> None:
        spider, position = self.crawler.spider, 0
        assert spider
        try:
            self.open_spider(spider)
            while rows := await self._frontier.store.records(position, CHUNK):
                position = rows[-1][0]
                for _, record in rows:
                    self.item_scraped(json.loads(record), spider)
            for slot in self.slots:
                await self._close_slot(slot, spider)
            self.slots = []
            await self.close_spider(spider)
        except OSError as error:
            raise OutputError(f"cannot write {', '.join(self.feeds)}: {error}") from None
        if any(key.startswith("feedexport/failed") for key in self.crawler.stats.get_stats()):
            raise OutputError("an output could not be stored; put that right, and run again")

    async def _remember(self, path: Path, note: dict[str, Any]) -> None:
        await self._frontier.store.commit(Batch(notes={(_NOTES, str(path)): note}))

    def _file(self, path: Path, options: dict[str, Any]) -> OwnedFile:
        assert self._notes is not None
        if path not in self._files:
            note, overwrite = self._notes.get(str(path)), bool(options.get("overwrite"))
            file = self._files[path] = OwnedFile(path, note, self._remember, overwrite=overwrite)
            if file.base and options["format"] not in _APPENDABLE:
                raise UsageError(
                    f"{path} exists, and nothing can be appended to {options['format']}; "
                    "use -O to replace it"
                )
        return self._files[path]

    def _get_storage(self, uri: str, feed_options: dict[str, Any]) -> FeedStorageProtocol:
        storage = super()._get_storage(uri, feed_options)
        path = _local_path(storage) if self._notes is not None else None
        return DraftStorage(self._file(path, feed_options)) if path else storage  # type: ignore[return-value]

    def _get_uri_params(
        self, spider: Spider, uri_params_function: Any, slot: FeedSlot | None = None
    ) -> dict[str, Any]:
        """Times are the job's and not the run's, so that a resume writes the same files."""
        params = super()._get_uri_params(spider, uri_params_function, slot)
        batch = self._started + timedelta(microseconds=params.get("batch_id", 1))
        times = {"time": self._started.replace(microsecond=0), "batch_time": batch}
        return params | {name: time.isoformat().replace(":", "-") for name, time in times.items()}


def _local_path(storage: FeedStorageProtocol) -> Path | None:
    """Devices and pipes cannot be replaced, so they are written like standard output."""
    if type(storage) is not FileFeedStorage:
        return None
    path = Path(storage.path)
    special = path.exists() and not path.is_file() and not path.is_dir()
    return None if special or storage.path.startswith("/dev/std") else path.resolve()
