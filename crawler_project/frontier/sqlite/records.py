"""A page's records, which are only ever replaced whole."""

import json
import sqlite3

from crawler_project.frontier.store import NOT_UNIQUE, Yield


def clear_records(db: sqlite3.Connection, turn: int) -> None:
    for table in ("records", "keys", "drops", "bodies"):
        db.execute(f"DELETE FROM {table} WHERE page = ?", (turn,))
    db.execute("UPDATE pages SET (extracted, unfilled) = (NULL, NULL) WHERE turn = ?", (turn,))


def write_records(db: sqlite3.Connection, turn: int, got: Yield) -> None:
    drops = list(got.drops)
    for ordinal, data in enumerate(got.records):
        keys = set(got.keys.get(ordinal, ()))
        if any(db.execute("SELECT 1 FROM keys WHERE key = ?", (key,)).fetchone() for key in keys):
            drops.append(NOT_UNIQUE)
            continue
        for key in keys:
            db.execute("INSERT INTO keys VALUES (?, ?)", (key, turn))
        db.execute("INSERT INTO records VALUES (NULL, ?, ?, ?)", (turn, ordinal, data))
    for cause in drops:
        db.execute("INSERT INTO drops VALUES (?, ?)", (turn, cause))
    if drops and len(drops) >= len(got.drops) + len(got.records):
        db.execute(
            "UPDATE pages SET (reason, detail) = ('dropped', ?) WHERE turn = ? AND reason IS NULL",
            (drops[0], turn),
        )
    if got.fills:
        row = (got.fills.rows, json.dumps(got.fills.empty), turn)
        db.execute("UPDATE pages SET (extracted, unfilled) = (?, ?) WHERE turn = ?", row)
