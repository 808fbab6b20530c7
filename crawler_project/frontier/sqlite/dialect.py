"""The rules' statements on SQLite, whose language they are in."""

import sqlite3
from collections.abc import Iterable, Sequence
from typing import Any


class Statements:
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
