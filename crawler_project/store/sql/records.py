"""A page's records, which are only ever replaced whole."""

import json
from collections.abc import Iterable

from crawler_project.store.sql.dialect import AMONG, SqlTransaction, listed
from crawler_project.store.values import NOT_UNIQUE, ItemRecord, PageRecords


def clear_records(db: SqlTransaction, turn: int) -> None:
    clear_fetch(db, turn)
    delete_records(db, turn)


def clear_fetch(db: SqlTransaction, turn: int) -> None:
    """Forget what is kept of the page's last fetch, but not its records."""
    for table in ("bodies", "exchanges", "facts"):
        db.write(f"DELETE FROM {table} WHERE page = ?", turn)


def delete_records(db: SqlTransaction, turn: int) -> None:
    for table in ("records", "keys", "drops"):
        db.write(f"DELETE FROM {table} WHERE page = ?", turn)
    db.write("UPDATE pages SET (extracted, unfilled) = (NULL, NULL) WHERE turn = ?", turn)


def taken_keys(db: SqlTransaction, pages: Iterable[PageRecords]) -> set[int]:
    """Those of the pages' unique keys that a stored record already has."""
    keys = [key for got in pages for its in got.keys.values() for key in its]
    rows = db.query(f"SELECT key FROM keys WHERE key {AMONG}", listed(keys)) if keys else ()
    return {key for (key,) in rows}


def write_records(db: SqlTransaction, turn: int, got: PageRecords, suspected: set[int]) -> None:
    """Only keys that are ``suspected`` of being taken are looked up. The new ones join those."""
    drops: list[tuple[str, int | None]] = [(cause, None) for cause in got.drops]
    for ordinal, data in enumerate(got.records):
        keys = set(got.keys.get(ordinal, ()))
        sql = "SELECT 1 FROM keys WHERE key = ?"
        if taken := [key for key in keys & suspected if db.query(sql, key)]:
            drops.append((NOT_UNIQUE, taken[0]))
            continue
        suspected |= keys
        for key in keys:
            db.write("INSERT INTO keys VALUES (?, ?)", key, turn)
        texts = (str(data), data.item) if isinstance(data, ItemRecord) else (data, None)
        sql = "INSERT INTO records (page, ordinal, data, item) VALUES (?, ?, ?, ?)"
        db.write(sql, turn, ordinal, *texts)
    for drop in drops:
        db.write("INSERT INTO drops (page, cause, key) VALUES (?, ?, ?)", turn, *drop)
    if drops and len(drops) >= len(got.drops) + len(got.records):
        sql = "UPDATE pages SET (reason, detail) = ('dropped', ?) WHERE turn = ? AND reason IS NULL"
        db.write(sql, drops[0][0], turn)
    if got.fills:
        row = (got.fills.rows, json.dumps(got.fills.empty), turn)
        db.write("UPDATE pages SET (extracted, unfilled) = (?, ?) WHERE turn = ?", *row)
