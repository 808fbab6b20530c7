"""What the shared SQL asks of a database.

Statements are written for SQLite, in the part of its language that ``postgres.dialect`` translates.
"""

import json
from collections.abc import Iterable, Sequence
from typing import Any, Protocol

AMONG = "IN (SELECT value FROM json_each(?))"
"""Its parameter is ``listed`` integers."""


class SqlTransaction(Protocol):
    """An open transaction. Each call with an answer may cost a round trip, and writes cost none."""

    def query(self, sql: str, *parameters: object) -> list[Any]: ...

    def query_each(self, sql: str, rows: Iterable[Sequence[object]]) -> list[list[Any]]: ...

    def change(self, sql: str, *parameters: object) -> int:
        """Returns how many rows were changed."""

    def write(self, sql: str, *parameters: object) -> None: ...

    def write_each(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        """If an ``INSERT`` updates on a conflict, its first parameter must be the key."""


def listed(numbers: Iterable[int | None]) -> str:
    return json.dumps(list(numbers))


def quoted(names: Iterable[str]) -> str:
    """For the values of our own enumerations, and nothing else."""
    return ", ".join(f"'{name}'" for name in names)
