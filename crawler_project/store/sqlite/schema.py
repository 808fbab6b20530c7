"""The tables of ``job.sqlite``, and the steps that bring an older file up to date.

In ``pages``, ``turn`` is the row's number, by which the other tables refer to a page. ``twin`` is
the id of a duplicate's original, and ``epoch`` counts the page's leases.
"""

import sqlite3
from pathlib import Path

from crawler_project.errors import StoreError

MIGRATIONS = [
    """
    CREATE TABLE pages (
        turn INTEGER PRIMARY KEY,  -- The order in which pages were found.
        id INTEGER NOT NULL UNIQUE,  -- A hash of method, body and canonical URL.
        url TEXT NOT NULL,
        host TEXT NOT NULL,
        depth INTEGER NOT NULL,
        priority INTEGER NOT NULL,
        referrer INTEGER,
        request TEXT,
        state TEXT NOT NULL,
        reason TEXT,
        detail TEXT,
        epoch INTEGER NOT NULL DEFAULT 0,
        attempts INTEGER NOT NULL DEFAULT 0,
        crashes INTEGER NOT NULL DEFAULT 0,
        due REAL NOT NULL DEFAULT 0,
        status_code INTEGER,
        tier TEXT,
        escalations TEXT,
        template INTEGER,
        fingerprint INTEGER,
        twin INTEGER,
        final INTEGER,  -- The id of the URL where redirects ended.
        was TEXT,  -- While it is queued for a revisit, the state that it had.
        change TEXT,
        history TEXT,
        etag TEXT,
        last_modified TEXT,
        duration_ms INTEGER,
        finished_at REAL,
        extracted INTEGER,  -- Rows before cleaning,
        unfilled TEXT  -- and how many of them lacked each field, as JSON.
    );
    CREATE INDEX queue ON pages (host, attempts, priority DESC) WHERE state = 'queued';
    CREATE INDEX leases ON pages (turn) WHERE state = 'leased';
    CREATE INDEX suspects ON pages (turn) WHERE state = 'suspect';
    CREATE INDEX by_template ON pages (template) WHERE template IS NOT NULL;
    CREATE INDEX by_twin ON pages (twin) WHERE twin IS NOT NULL;
    CREATE INDEX by_content ON pages (fingerprint) WHERE fingerprint IS NOT NULL;

    CREATE TABLE records (
        position INTEGER PRIMARY KEY AUTOINCREMENT,
        page INTEGER NOT NULL REFERENCES pages (turn),
        ordinal INTEGER NOT NULL,
        data TEXT NOT NULL,
        UNIQUE (page, ordinal)
    );
    CREATE TABLE keys (key INTEGER PRIMARY KEY, page INTEGER NOT NULL REFERENCES pages (turn));
    CREATE INDEX keys_by_page ON keys (page);
    CREATE TABLE drops (
        page INTEGER NOT NULL REFERENCES pages (turn),
        cause TEXT NOT NULL,
        key INTEGER  -- The one that another record had.
    );
    CREATE INDEX drops_by_page ON drops (page);
    CREATE TABLE changes (
        page INTEGER NOT NULL REFERENCES pages (turn), field TEXT, old TEXT, new TEXT
    );
    CREATE TABLE bodies (
        page INTEGER PRIMARY KEY REFERENCES pages (turn), envelope TEXT NOT NULL, body BLOB NOT NULL
    );
    CREATE TABLE links (
        page INTEGER PRIMARY KEY REFERENCES pages (turn),
        free INTEGER NOT NULL,  -- How many of the targets come first and spend no depth,
        followed INTEGER NOT NULL,  -- and how many after those were followed.
        targets BLOB NOT NULL  -- Page ids, 8 bytes each, little-endian.
    );
    CREATE TABLE inputs (
        line INTEGER PRIMARY KEY, page INTEGER NOT NULL, text TEXT NOT NULL, columns TEXT
    );
    CREATE INDEX by_page ON inputs (page);
    CREATE TABLE templates (id INTEGER PRIMARY KEY, tier TEXT);  -- NULL until the first verdict.
    CREATE INDEX undecided ON templates (id) WHERE tier IS NULL;
    CREATE TABLE notes (kind TEXT, key TEXT, value TEXT NOT NULL, PRIMARY KEY (kind, key));
    CREATE TABLE counts (name TEXT PRIMARY KEY, value INTEGER NOT NULL);
    """,
    """
    CREATE TABLE exchanges (
        page INTEGER NOT NULL REFERENCES pages (turn),
        key INTEGER NOT NULL,  -- A hash of the request and the reply's status.
        data BLOB NOT NULL  -- WARC records, each a gzip member.
    );
    CREATE INDEX exchanges_by_page ON exchanges (page);

    CREATE TABLE facts (page INTEGER PRIMARY KEY REFERENCES pages (turn), data BLOB NOT NULL);

    CREATE TABLE history (
        position INTEGER PRIMARY KEY AUTOINCREMENT,
        page INTEGER NOT NULL,  -- Its turn, though the page may be gone.
        url TEXT NOT NULL,
        at REAL NOT NULL,
        change TEXT,
        is_latest INTEGER NOT NULL DEFAULT TRUE,  -- Whether the latest refresh found it.
        why TEXT,
        fields TEXT,  -- This and the rest are JSON.
        diff TEXT,
        differences TEXT,  -- Whole values, for the export of the latest refresh.
        baseline TEXT
    );
    CREATE INDEX history_by_time ON history (at);
    CREATE INDEX baselines ON history (page) WHERE baseline IS NOT NULL;
    INSERT INTO history (page, url, at, change, differences)
        SELECT turn, url,
            coalesce(finished_at, (SELECT max(finished_at) FROM pages), 0),
            iif(change IN ('added', 'removed'), change, 'changed'),
            '[' || group_concat('[' || json_quote(field) || ',' || coalesce(old, 'null')
                || ',' || coalesce(new, 'null') || ']', ',') || ']'
        FROM changes JOIN pages ON turn = page GROUP BY turn ORDER BY min(changes.rowid);
    DROP TABLE changes;
    INSERT INTO notes SELECT kind, 'refresh_before_history', value FROM notes
        WHERE kind = 'job' AND key = 'refresh';

    ALTER TABLE pages ADD part INTEGER;  -- The key of a detail page, a file or a join.
    CREATE UNIQUE INDEX by_part ON pages (part) WHERE part IS NOT NULL;
    CREATE INDEX part_queue ON pages (state, host, attempts, priority DESC) WHERE part IS NOT NULL;
    CREATE TABLE parts (page INTEGER PRIMARY KEY REFERENCES pages (turn), data TEXT NOT NULL);
    CREATE TABLE unjoined (page INTEGER PRIMARY KEY REFERENCES pages (turn), data TEXT NOT NULL);
    CREATE TABLE needs (
        page INTEGER NOT NULL REFERENCES pages (turn), part INTEGER NOT NULL,
        PRIMARY KEY (page, part)
    ) WITHOUT ROWID;
    CREATE INDEX needs_by_part ON needs (part);

    -- The runs in a row that died at work on the page alone, counting the one at work now.
    ALTER TABLE pages ADD strikes INTEGER NOT NULL DEFAULT 0;
    DROP INDEX suspects;
    CREATE INDEX suspects ON pages (crashes, turn) WHERE state = 'suspect';

    ALTER TABLE records ADD item TEXT;  -- What an add-on spider's item has besides its JSON.
    """,
]
VERSION = len(MIGRATIONS)


def check_version(db: sqlite3.Connection, path: Path) -> int:
    version: int = db.execute("PRAGMA user_version").fetchone()[0]
    if version > VERSION:
        raise StoreError(
            f"{path} has schema version {version}, which is newer than this release reads "
            f"({VERSION}); upgrade tiercrawl"
        )
    if version == 0 and db.execute("SELECT 1 FROM sqlite_schema").fetchone():
        raise StoreError(f"{path} is some other program's database; choose another JOBDIR")
    return version


def migrate(db: sqlite3.Connection, version: int) -> None:
    """Bring a file that was at ``version`` up to date, unless another process just has."""
    if version == VERSION:
        return
    with db:
        db.execute("BEGIN IMMEDIATE")
        (version,) = db.execute("PRAGMA user_version").fetchone()
        # Not executescript, which would first commit, and so let go of the lock.
        statement = ""
        for line in "\n".join(MIGRATIONS[version:]).splitlines(keepends=True):
            if sqlite3.complete_statement(statement := statement + line):
                db.execute(statement)
                statement = ""
        db.execute(f"PRAGMA user_version = {max(version, VERSION)}")
