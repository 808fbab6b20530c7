"""The rate and pauses of hosts, as all jobs on this machine with ``politeness.shared`` see them."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager

from crawler_project.errors import StoreError
from crawler_project.job.file_systems import warn_if_on_network
from crawler_project.job.folders import home

_FILE = "hosts.sqlite"
_SCHEMA = """
    PRAGMA synchronous = OFF;
    CREATE TABLE IF NOT EXISTS hosts (
        name TEXT PRIMARY KEY,
        booked_at REAL NOT NULL DEFAULT 0,  -- The Unix time of the latest request,
        interval REAL NOT NULL DEFAULT 0,  -- and the interval that its job keeps.
        paused_until REAL NOT NULL DEFAULT 0
    );
    CREATE INDEX IF NOT EXISTS by_age ON hosts (max(booked_at, paused_until));
"""
_BOOK = """
    INSERT INTO hosts (name, booked_at, interval) VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE
        SET booked_at = max(?2, paused_until, booked_at + max(interval, ?3)), interval = ?3
    RETURNING booked_at
"""
_PAUSE = """
    INSERT INTO hosts (name, paused_until) VALUES (?1, ?2) ON CONFLICT DO UPDATE
        SET paused_until = max(paused_until, ?2)
"""
_FORGET_AFTER = 86400
_BOOK_AHEAD = 5
"""A booked request holds a connection and its timeout runs, so it must not wait for long."""


class SharedThrottle:
    """Spaces requests across processes, through a file in the home folder. Times are seconds."""

    def __init__(self) -> None:
        self._path = home() / _FILE
        warn_if_on_network(home())

    def book(self, host: str, interval: float) -> float:
        """Take the host's next turn, and return the time until it comes."""
        with self._transaction() as db:
            now = time.time()
            sql = "DELETE FROM hosts WHERE max(booked_at, paused_until) < ?"
            db.execute(sql, [now - _FORGET_AFTER])
            [(at,)] = db.execute(_BOOK, [host, now, interval])
        return float(at) - now

    def pause(self, host: str, seconds: float) -> None:
        with self._transaction() as db:
            db.execute(_PAUSE, [host, time.time() + seconds])

    def pause_left(self, host: str) -> float:
        return self._until(host, "paused_until")

    def wait_to_book(self, host: str) -> float:
        """The time until the host's pause is over and its next turn is near."""
        return self._until(host, f"max(paused_until, booked_at + interval - {_BOOK_AHEAD})")

    def _until(self, host: str, moment: str) -> float:
        with self._transaction() as db:
            row = db.execute(f"SELECT {moment} FROM hosts WHERE name = ?", [host]).fetchone()
        return max(0, float(row[0]) - time.time()) if row else 0

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with closing(sqlite3.connect(self._path, timeout=30)) as db, db:
                db.executescript(_SCHEMA)
                yield db
        except (OSError, sqlite3.Error) as error:
            raise StoreError(f"politeness.shared cannot use {self._path}: {error}") from error
