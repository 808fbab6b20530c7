"""Room for what an export must sort or look up, and may not fit in memory."""

import sqlite3


def scratch(schema: str) -> sqlite3.Connection:
    """A database that spills to a nameless file, so not even a kill leaves anything behind."""
    db = sqlite3.connect("")
    db.executescript(f"PRAGMA journal_mode = OFF; PRAGMA cache_size = -32000; {schema}")
    return db
