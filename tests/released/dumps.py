"""Stores as SQL that holds nothing of the machine, and that can be restored at any age."""

import re
import sqlite3
import time
from contextlib import closing
from pathlib import Path

DUMPS = Path(__file__).with_name("stores")

_FOLDER = "/FOLDER"
_NUMBER = re.compile(r"(?<![\w.])(?:\d{10}(?:\.\d+)?|\d\.\d+e\+09)(?![\w.])")
_DAY = 86_400


def save(name, sql, folder):
    head = f"-- Made at {int(time.time())} by tests/released/make_dumps.py. It is never edited.\n"
    with (DUMPS / name).open("x") as file:
        file.write(head + sql.replace(str(folder), _FOLDER))


def load(dump, folder, age):
    """Its leases, pauses and tallies are ``age`` seconds old, whatever the date is."""
    head, sql = dump.read_text().split("\n", 1)
    made = int(_NUMBER.search(head)[0])
    shift = time.time() - age - made

    def shifted(found):
        number = float(found[0])
        return repr(number + shift) if abs(number - made) < _DAY else found[0]

    return _NUMBER.sub(shifted, sql).replace(_FOLDER, str(folder))


def query(path, sql):
    with closing(sqlite3.connect(path)) as db:
        return db.execute(sql).fetchall()


def sql_of(path):
    [(version,)] = query(path, "PRAGMA user_version")
    with closing(sqlite3.connect(path)) as db:
        return "\n".join([*db.iterdump(), f"PRAGMA user_version = {version};\n"])


def restore(path, sql):
    path.parent.mkdir(exist_ok=True)
    with closing(sqlite3.connect(path)) as db:
        db.executescript(sql)
