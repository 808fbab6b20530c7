"""The rules' statements on PostgreSQL.

Writes wait for the next query, and travel with it as one message. Values are therefore quoted
here by libpq: a pipeline of bound statements would give up the interpreter lock for each of them,
and wait for the crawler's thread to hand it back while the whole job is locked.
"""

import itertools
import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

import psycopg
from psycopg.adapt import Transformer

from crawler_project.store.sql.dialect import AMONG

_TRANSLATIONS = [
    (re.escape(AMONG), "= ANY (CAST(translate(?, '[]', '{}') AS bigint[]))"),
    (r" INDEXED BY \w+", ""),
    (r"\bCROSS JOIN\b", "JOIN"),
    (r"\b IS NOT (?!NULL|DISTINCT)", " IS DISTINCT FROM "),
    (r"\b IS (?!NULL|NOT|DISTINCT)", " IS NOT DISTINCT FROM "),
]
_INSERT = re.compile(r"(\s*INSERT INTO [^?]* VALUES )(\([?, ]*\))([^?]*)")
_MESSAGE_BYTES = 1 << 20
_ROWS_AT_ONCE = 500


class PostgresTransaction:
    """``SqlTransaction`` on PostgreSQL. It translates each statement, and batches writes."""

    def __init__(self, connection: psycopg.Connection[Any]) -> None:
        self._connection = connection
        self._quote = Transformer(connection).as_literal
        self._waiting: list[str] = []
        self._size = 0

    def query(self, sql: str, *parameters: object) -> list[Any]:
        return self.query_each(sql, [parameters])[0]

    def query_each(self, sql: str, rows: Iterable[Sequence[object]]) -> list[list[Any]]:
        queries = [self._filled(sql, row) for row in rows]
        if not queries:
            return []
        cursor = self._send(*queries)
        return [cursor.set_result(index).fetchall() for index in range(-len(queries), 0)]

    def change(self, sql: str, *parameters: object) -> int:
        return self._send(self._filled(sql, parameters)).set_result(-1).rowcount

    def write(self, sql: str, *parameters: object) -> None:
        large = [one for one in parameters if isinstance(one, bytes) and len(one) > _MESSAGE_BYTES]
        if not large:
            self._add(self._filled(sql, parameters))
            return
        # Quoted, a body would be twice its size, in each of several copies.
        self.flush()
        marks = (
            f"${large.index(one) + 1}" if one in large else self._literal(one) for one in parameters
        )
        with psycopg.RawCursor(self._connection) as cursor:
            cursor.execute(_template(sql).format(*marks).encode(), large, prepare=False)

    def write_each(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        insert = _INSERT.fullmatch(sql)
        if insert is None:
            for row in rows:
                self.write(sql, *row)
            return
        head, values, tail = insert.groups()
        group: list[str] = []
        keys: set[object] = set()
        for row in rows:
            # One statement may not update a row twice.
            if len(group) == _ROWS_AT_ONCE or ("UPDATE" in tail and row[0] in keys):
                self._add(head + ",".join(group) + self._filled(tail, ()))
                group, keys = [], set()
            group.append(self._filled(values, row))
            keys.add(row[0])
        if group:
            self._add(head + ",".join(group) + self._filled(tail, ()))

    def flush(self) -> None:
        if self._waiting:
            self._send()

    def _add(self, statement: str) -> None:
        self._waiting.append(statement)
        self._size += len(statement)
        if self._size > _MESSAGE_BYTES:
            self.flush()

    def _send(self, *last: str) -> psycopg.Cursor[Any]:
        message = ";".join([*self._waiting, *last])
        self._waiting, self._size = [], 0
        return self._connection.execute(message.encode(), prepare=False)

    def _filled(self, sql: str, parameters: Sequence[object]) -> str:
        return _template(sql).format(*map(self._literal, parameters))

    def _literal(self, value: object) -> str:
        if value is None:
            return "NULL"
        if type(value) is int:
            return f" {value}"  # After a minus, a negative number must not begin a comment.
        if isinstance(value, str):
            # PostgreSQL's text cannot hold a NUL. Records are JSON, which has escaped theirs.
            value = value.replace("\0", "\ufffd")
        return self._quote(value).decode()


@lru_cache(maxsize=256)
def _template(sql: str) -> str:
    for sqlite, postgres in _TRANSLATIONS:
        sql = re.sub(sqlite, postgres, sql)
    unnumbered = itertools.count()
    return re.sub(
        r"\?(\d*)",
        lambda mark: f"{{{int(mark[1]) - 1 if mark[1] else next(unnumbered)}}}",
        sql.replace("{", "{{").replace("}", "}}"),
    )
