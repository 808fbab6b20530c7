"""The file, its lock and its transactions.

Calls run on the event loop's thread. They are short, and from another thread every row would
wait its turn for the interpreter lock, which is slower than the query.
"""

import os
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from crawler_project.errors import StoreError, UsageError
from crawler_project.job.file_systems import warn_if_on_network
from crawler_project.job.folders import STORE_FILE, STORE_LOCK
from crawler_project.store.sqlite.schema import VERSION, check_version, migrate

# The first with RETURNING, and with ON CONFLICT DO UPDATE that names no column.
_OLDEST_SQLITE = (3, 35)


def check_library() -> None:
    """Refuse a SQLite that is too old for the store, the shared rates and the exporters."""
    if sqlite3.sqlite_version_info < _OLDEST_SQLITE:
        raise StoreError(
            f"this Python has SQLite {sqlite3.sqlite_version}, and tiercrawl needs "
            f"{'.'.join(map(str, _OLDEST_SQLITE))} or later; use a Python that brings its own, "
            "such as uv's or conda's, or name a newer library's folder in LD_LIBRARY_PATH"
        )


class SqliteTransaction:
    """``SqlTransaction`` on a SQLite connection."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection

    def query(self, sql: str, *parameters: object) -> list[Any]:
        return self._db.execute(sql, parameters).fetchall()

    def query_each(self, sql: str, rows: Iterable[Sequence[object]]) -> list[list[Any]]:
        return [self._db.execute(sql, row).fetchall() for row in rows]

    def change(self, sql: str, *parameters: object) -> int:
        return self._db.execute(sql, parameters).rowcount

    def write(self, sql: str, *parameters: object) -> None:
        self._db.execute(sql, parameters)

    def write_each(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        self._db.executemany(sql, rows)


class SqliteDatabase:
    """A job's database file, which one process at a time may open for writing."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / STORE_FILE
        self._lock = FileLock(folder / STORE_LOCK, thread_local=False)
        self._connection: sqlite3.Connection | None = None

    def open_for_writing(self) -> None:
        with self._explained():
            warn_if_on_network(self.path.parent)
            self.path.parent.mkdir(parents=True, exist_ok=True)
            try:
                # A reader holds the lock for a moment to learn whether the job is running.
                self._lock.acquire(timeout=1)
            except Timeout:
                raise StoreError(
                    f"the job in {self.path.parent} is already running in another process; "
                    "stop that one, or choose another JOBDIR"
                ) from None
            # Cookies and options are stored here.
            self.path.touch(mode=0o600)
            self._connection = db = sqlite3.connect(self.path, isolation_level=None, timeout=30)
            version = check_version(db, self.path)
            db.execute("PRAGMA journal_mode = WAL")
            # A killed process loses no commit. A power cut may lose the last few, each whole.
            db.execute("PRAGMA synchronous = NORMAL")
            db.execute("PRAGMA cache_size = -32000")
            db.execute("PRAGMA wal_autocheckpoint = 4000")
            migrate(db, version)

    def open_for_reading(self) -> None:
        if not self.path.is_file():
            raise UsageError(f"there is no job in {self.path.parent}")
        with self._explained():
            uri = self.path.absolute().as_uri()
            # WAL mode reads through files beside this one, which a read-only folder cannot get.
            if not os.access(self.path.parent, os.W_OK) and not Path(f"{self.path}-wal").exists():
                uri += "?immutable=1"
            self._connection = db = sqlite3.connect(uri, isolation_level=None, timeout=30, uri=True)
            version = check_version(db, self.path)
            if not version:
                raise UsageError(f"the job in {self.path.parent} has not started")
            if version < VERSION and not os.access(self.path.parent, os.W_OK):
                # The file cannot be brought up to date, so a temporary copy is.
                with closing(db) as original:
                    self._connection = db = sqlite3.connect("", isolation_level=None)
                    original.backup(db)
            migrate(db, version)
            db.execute("BEGIN")
            db.execute("SELECT 1 FROM notes").fetchone()

    def remove(self) -> None:
        """Refuses a job that is running, and a file that is no job's."""
        self.open_for_writing()
        assert self._connection is not None
        try:
            self._connection.close()
            with self._explained():
                for suffix in ("-wal", "-shm", ""):
                    self.path.with_name(self.path.name + suffix).unlink(missing_ok=True)
                Path(self._lock.lock_file).unlink(missing_ok=True)
        finally:
            self.close()

    def is_locked(self) -> bool:
        try:
            with FileLock(self._lock.lock_file, timeout=0):
                return False
        except Timeout:
            return True
        except OSError:  # Nobody can be writing to a folder that is read-only.
            return False

    def close(self) -> None:
        if self._connection is not None:
            self._connection.close()
            self._connection = None
        self._lock.release()

    @contextmanager
    def transaction(self) -> Iterator[SqliteTransaction]:
        assert self._connection is not None
        with self._explained(), self._connection as db:
            db.execute("BEGIN IMMEDIATE")
            yield SqliteTransaction(db)

    def query(self, sql: str, *parameters: object) -> list[Any]:
        assert self._connection is not None
        with self._explained():
            return self._connection.execute(sql, parameters).fetchall()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise StoreError(f"cannot write the job's store {self.path}: {error}") from error
        except sqlite3.Error as error:
            advice = ""
            if getattr(error, "sqlite_errorname", "").startswith(("SQLITE_FULL", "SQLITE_IOERR")):
                advice = "; if the disk is full, free some space and run the same command again"
            raise StoreError(f"cannot use the job's store {self.path}: {error}{advice}") from error
