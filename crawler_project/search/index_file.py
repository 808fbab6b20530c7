"""Opens the index's file. It can be rebuilt from the store, so an unusable one is replaced."""

import json
import os
import sqlite3
import zlib
from collections.abc import Awaitable, Callable
from contextlib import closing, suppress
from pathlib import Path
from typing import TypeVar

from filelock import AsyncFileLock

from crawler_project.errors import StoreError
from crawler_project.job.folders import INDEX_FILE, INDEX_LOCK, remove_index
from crawler_project.search.index import SearchIndex
from crawler_project.search.updating import Announce, OutdatedIndexError, update
from crawler_project.store.interface import StoreReader

T = TypeVar("T")
Lookup = Callable[[SearchIndex], Awaitable[T]]

_UNUSABLE = (OutdatedIndexError, sqlite3.DatabaseError, zlib.error, json.JSONDecodeError)
_DISK_TROUBLE = ("SQLITE_FULL", "SQLITE_IOERR")


async def with_index(
    store: StoreReader, folder: Path, lookup: Lookup[T], announce: Announce | None
) -> T:
    """Call ``lookup`` with an up-to-date index, and again on a rebuilt one if it meets damage."""

    async def use(db: sqlite3.Connection) -> T:
        with closing(db):
            index = SearchIndex(db)
            await update(index, store, announce)
            return await lookup(index)

    path = folder / INDEX_FILE
    try:
        if not _is_writable(path):
            return await _without_writing(path, use)
        async with AsyncFileLock(folder / INDEX_LOCK):
            try:
                return await use(_open(path))
            except _UNUSABLE as error:
                if getattr(error, "sqlite_errorname", "").startswith(_DISK_TROUBLE):
                    raise
            remove_index(folder)
            return await use(_open(path))
    except (OSError, sqlite3.Error) as error:
        raise StoreError(f"cannot use the search index {path}: {error}") from error


async def _without_writing(path: Path, use: Callable[[sqlite3.Connection], Awaitable[T]]) -> T:
    """The file if it is current, or else a temporary copy, or else a temporary index."""
    with suppress(*_UNUSABLE):
        return await use(_open_to_read(path))
    with suppress(*_UNUSABLE), closing(sqlite3.connect("")) as copy:
        with closing(_open_to_read(path)) as original:
            original.backup(copy)
        return await use(copy)
    return await use(sqlite3.connect(""))


def _is_writable(path: Path) -> bool:
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
    present = [one for one in (path, path.with_name(INDEX_LOCK)) if one.exists()]
    return all(os.access(one, os.W_OK) for one in (path.parent, *present))


def _open(path: Path) -> sqlite3.Connection:
    # It holds the text of pages that may have needed a password.
    with suppress(FileExistsError):
        path.touch(mode=0o600, exist_ok=False)
    # Not WAL, which cannot be read in a read-only folder.
    return sqlite3.connect(path, timeout=30)


def _open_to_read(path: Path) -> sqlite3.Connection:
    db = sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True, timeout=30)
    # Without the folder's lock, only a transaction keeps the owner from changing it meanwhile.
    db.execute("BEGIN")
    return db
