"""Two processes may find the same SQLite file out of date."""

import sqlite3
from contextlib import closing

from crawler_project.store.sqlite.schema import MIGRATIONS, VERSION, check_version, migrate


def test_the_later_of_two_migrations_does_nothing(tmp_path):
    path = tmp_path / "job.sqlite"
    one, other = (sqlite3.connect(path, isolation_level=None) for _ in range(2))
    with closing(one), closing(other):
        one.executescript(f"{MIGRATIONS[0]}; PRAGMA user_version = 1")
        seen = check_version(other, path)
        migrate(one, seen)
        migrate(other, seen)
        assert check_version(other, path) == VERSION
        assert other.execute("SELECT * FROM needs").fetchall() == []
