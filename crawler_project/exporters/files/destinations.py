"""Where one feed's bytes go: a local draft, or any of Scrapy's storages."""

import os
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import IO, cast

from scrapy.extensions.feedexport import FeedSlot, FileFeedStorage, StdoutFeedStorage
from scrapy.extensions.postprocessing import PostProcessingManager
from scrapy.utils.defer import ensure_awaitable

from crawler_project.exporters.files.file import OwnedFile

_LINE_FORMATS = {"jsonl", "jsonlines", "jl", "csv", "chunks"}


def local_path(storage: object) -> Path | None:
    """Devices and pipes cannot be replaced, so they are written like standard output."""
    if type(storage) is not FileFeedStorage or storage.path.startswith(("/dev/std", "/dev/fd/")):
        return None
    path = Path(storage.path)
    return None if path.exists() and not path.is_file() and not path.is_dir() else path.resolve()


@asynccontextmanager
async def open_feed(slot: FeedSlot, owned: OwnedFile | None) -> AsyncIterator[IO[bytes]]:
    """What is written is stored only if the block ends well."""
    options = slot.feed_options
    plugins = options.get("postprocessing")
    is_stdout = isinstance(slot.storage, StdoutFeedStorage)
    of_lines = slot.format in _LINE_FORMATS and not plugins
    file = raw = owned.draft(of_lines=of_lines) if owned else slot.storage.open(slot.spider)
    try:
        if plugins:
            # A gzip header has the file's name, which must not be the draft's.
            options = {"gzip_filename": owned.path.name} | options if owned else options
            file = cast("IO[bytes]", PostProcessingManager(plugins, raw, options))
        yield file
        if plugins:
            file.close()
        if is_stdout:
            raw.flush()
        await ensure_awaitable(slot.storage.store(raw))
        if owned:
            await owned.publish()
    except BaseException as error:
        if is_stdout and isinstance(error, OSError):
            _abandon_stdout()
        for one in (file, raw):
            if not (is_stdout and one is raw):
                with suppress(Exception):
                    one.close()
        # A reader such as `head` that has seen enough is no failure.
        is_pipe = is_stdout or (not owned and type(slot.storage) is FileFeedStorage)
        if not (is_pipe and isinstance(error, BrokenPipeError)):
            raise
    finally:
        if owned:
            owned.discard()


def _abandon_stdout() -> None:
    """Python flushes standard output at exit, and would report the failure again."""
    with suppress(OSError, ValueError), Path(os.devnull).open("wb") as nowhere:
        os.dup2(nowhere.fileno(), sys.stdout.fileno())
