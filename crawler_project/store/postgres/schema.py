"""A job's schema, and the steps that bring an older one up to date.

It has the tables of ``job.sqlite``, with the same columns, and those that coordinate workers. In
``workers``, ``appetite`` is how many more hosts the worker wants (NULL until its first heartbeat),
and ``term`` is the length of its lease in seconds. ``hosts.turn`` is the order in which hosts were
found, and ``in_turns`` marks one that its last worker passed on for lack of capacity.
``knowledge`` has the state that moves with a host's lease, and ``news`` the notes that workers pass
to each other. ``pages.onward`` is the visit of a ``Handoff``, and ``job.layout`` the schema's
version.
"""

import zlib

from crawler_project.errors import StoreError
from crawler_project.store.postgres.connection import PostgresConnection
from crawler_project.store.sql.dialect import SqlTransaction

_PREFIX = "tiercrawl_"
_MARK = "A tiercrawl job"

MIGRATIONS = [
    r"""
    CREATE FUNCTION iif(boolean, anycompatible, anycompatible) RETURNS anycompatible
        LANGUAGE sql IMMUTABLE AS 'SELECT CASE WHEN $1 THEN $2 ELSE $3 END';
    CREATE FUNCTION clock() RETURNS float8
        LANGUAGE sql AS 'SELECT extract(epoch FROM clock_timestamp())::float8';

    -- Its one row is the lock that puts the job's commits in an order.
    CREATE TABLE job (
        layout integer NOT NULL,
        version bigint NOT NULL,  -- Rises whenever pages or records change.
        opener bigint  -- The worker whose turn it is to begin a run.
    );
    INSERT INTO job VALUES (0, 0);
    CREATE TABLE workers (
        id bigint PRIMARY KEY,
        machine text NOT NULL,
        process integer NOT NULL,
        state text NOT NULL DEFAULT 'running',
        serial bigint NOT NULL DEFAULT 0,  -- Of its last transaction.
        pages bigint NOT NULL DEFAULT 0,
        hosts integer NOT NULL DEFAULT 0,
        appetite integer,  -- NULL until its first meeting.
        joined_at float8 NOT NULL DEFAULT clock(),
        seen_at float8 NOT NULL DEFAULT clock(),
        term float8 NOT NULL
    );
    CREATE TABLE hosts (
        name text COLLATE "C" PRIMARY KEY,
        turn bigint GENERATED ALWAYS AS IDENTITY,
        worker bigint,
        waiting boolean NOT NULL,  -- It has work that no holder has heard of.
        needed_by bigint,
        freed_at float8
    );
    CREATE INDEX held ON hosts (worker, waiting) WHERE worker IS NOT NULL;
    CREATE INDEX unheld ON hosts (turn) WHERE worker IS NULL AND waiting;
    CREATE INDEX needed ON hosts (needed_by) WHERE needed_by IS NOT NULL;
    CREATE TABLE knowledge (
        host text COLLATE "C", topic text, value text NOT NULL,
        saved_at float8 NOT NULL DEFAULT clock(), PRIMARY KEY (host, topic)
    );
    CREATE TABLE news (
        serial bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
        worker bigint NOT NULL, kind text NOT NULL, key text NOT NULL, value text NOT NULL
    );
    CREATE INDEX news_by_key ON news USING hash (key);

    CREATE TABLE pages (
        turn bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
        id bigint NOT NULL UNIQUE,
        depth bigint NOT NULL,
        priority bigint NOT NULL,
        referrer bigint,
        due float8 NOT NULL DEFAULT 0,
        worker bigint,
        template bigint,
        fingerprint bigint,
        twin bigint,
        final bigint,
        finished_at float8,
        epoch integer NOT NULL DEFAULT 0,
        attempts integer NOT NULL DEFAULT 0,
        crashes integer NOT NULL DEFAULT 0,
        status_code integer,
        duration_ms integer,
        extracted integer,
        url text NOT NULL,
        host text COLLATE "C" NOT NULL,
        home text,  -- While it waits to go on at another host, its own.
        onward text,
        request text,
        state text NOT NULL,
        reason text,
        detail text,
        tier text,
        escalations text,
        was text,
        change text,
        history text,
        etag text,
        last_modified text,
        unfilled text
    ) WITH (autovacuum_vacuum_scale_factor = 0.02);
    CREATE INDEX queue ON pages (host, attempts, priority DESC, turn) WHERE state = 'queued';
    CREATE INDEX leases ON pages (worker) WHERE state = 'leased';
    CREATE INDEX suspects ON pages (turn) WHERE state = 'suspect';
    CREATE INDEX by_template ON pages (template, tier) WHERE template IS NOT NULL;
    CREATE INDEX by_twin ON pages (twin) WHERE twin IS NOT NULL;
    CREATE INDEX by_content ON pages (fingerprint) WHERE fingerprint IS NOT NULL;

    CREATE TABLE records (
        position bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
        page bigint NOT NULL, ordinal integer NOT NULL, data text NOT NULL, UNIQUE (page, ordinal)
    );
    CREATE TABLE keys (key bigint PRIMARY KEY, page bigint NOT NULL);
    CREATE INDEX keys_by_page ON keys (page);
    CREATE TABLE drops (
        rowid bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
        page bigint NOT NULL, cause text NOT NULL, key bigint
    );
    CREATE INDEX drops_by_page ON drops (page);
    CREATE TABLE changes (
        rowid bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
        page bigint NOT NULL, field text, old text, new text
    );
    CREATE TABLE bodies (page bigint PRIMARY KEY, envelope text NOT NULL, body bytea NOT NULL);
    CREATE TABLE links (
        page bigint PRIMARY KEY, free integer NOT NULL, followed integer NOT NULL,
        targets bytea NOT NULL
    );
    ALTER TABLE bodies ALTER body SET STORAGE EXTERNAL;  -- Neither would compress.
    ALTER TABLE links ALTER targets SET STORAGE EXTERNAL;
    CREATE TABLE inputs (
        line bigint PRIMARY KEY, page bigint NOT NULL, text text NOT NULL, columns text
    );
    CREATE INDEX by_page ON inputs (page);
    CREATE TABLE templates (id bigint PRIMARY KEY, tier text);
    CREATE INDEX undecided ON templates (id) WHERE tier IS NULL;
    CREATE TABLE notes (kind text NOT NULL, key text NOT NULL, value text NOT NULL);
    CREATE INDEX notes_by_kind ON notes (kind);
    CREATE INDEX notes_by_key ON notes USING hash (key);
    CREATE TABLE counts (name text PRIMARY KEY, value bigint NOT NULL);

    -- jsonb refuses a NUL, half a surrogate pair and NaN, and one record must not spoil a query.
    CREATE FUNCTION as_jsonb(data text) RETURNS jsonb LANGUAGE plpgsql IMMUTABLE AS $$
    BEGIN
        RETURN data::jsonb;
    EXCEPTION WHEN data_exception THEN BEGIN
        data = replace(replace(data, '\\', '\u005c'), '\u0000', '\ufffd');
        data = regexp_replace(data, '(\\ud[89ab]..\\ud[c-f]..)|\\ud[89a-f]..', '\1', 'g');
        RETURN data::jsonb;
    EXCEPTION WHEN data_exception THEN
        RETURN NULL;
    END; END $$;
    CREATE VIEW results AS
        SELECT position, url, ordinal, as_jsonb(data) AS record
        FROM records JOIN pages ON turn = page;
    CREATE VIEW outcomes AS
        SELECT page.url, page.state AS outcome, page.reason, page.detail, page.status_code,
            page.tier, page.depth, referrer.url AS referrer
        FROM pages page LEFT JOIN pages referrer ON referrer.id = page.referrer
        WHERE page.url != ''
    """,
    """
    CREATE TABLE exchanges (
        rowid bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
        page bigint NOT NULL, key bigint NOT NULL, data bytea NOT NULL
    );
    CREATE INDEX exchanges_by_page ON exchanges (page);
    ALTER TABLE exchanges ALTER data SET STORAGE EXTERNAL;

    CREATE TABLE facts (page bigint PRIMARY KEY, data bytea NOT NULL);
    ALTER TABLE facts ALTER data SET STORAGE EXTERNAL;

    CREATE TABLE history (
        position bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
        page bigint NOT NULL, url text NOT NULL, at float8 NOT NULL, change text,
        is_latest boolean NOT NULL DEFAULT true,
        why text, fields text, diff text, differences text, baseline text
    );
    CREATE INDEX history_by_time ON history (at);
    CREATE INDEX baselines ON history (page) WHERE baseline IS NOT NULL;
    INSERT INTO history (page, url, at, change, differences)
        SELECT turn, url,
            coalesce(finished_at, (SELECT max(finished_at) FROM pages), 0),
            iif(change IN ('added', 'removed'), change, 'changed'),
            '[' || string_agg('[' || coalesce(to_json(field)::text, 'null')
                || ',' || coalesce(old, 'null')
                || ',' || coalesce(new, 'null') || ']', ',' ORDER BY changes.rowid) || ']'
        FROM changes JOIN pages ON turn = page GROUP BY turn ORDER BY min(changes.rowid);
    DROP TABLE changes;
    INSERT INTO notes SELECT kind, 'refresh_before_history', value FROM notes
        WHERE kind = 'job' AND key = 'refresh';

    ALTER TABLE pages ADD part bigint;
    CREATE UNIQUE INDEX by_part ON pages (part) WHERE part IS NOT NULL;
    CREATE INDEX part_queue ON pages (state, host, attempts, priority DESC) WHERE part IS NOT NULL;
    CREATE TABLE parts (page bigint PRIMARY KEY, data text NOT NULL);
    CREATE TABLE unjoined (page bigint PRIMARY KEY, data text NOT NULL);
    CREATE TABLE needs (page bigint NOT NULL, part bigint NOT NULL, PRIMARY KEY (page, part));
    CREATE INDEX needs_by_part ON needs (part);

    ALTER TABLE pages ADD strikes integer NOT NULL DEFAULT 0;
    DROP INDEX suspects;
    CREATE INDEX suspects ON pages (crashes, turn) WHERE state = 'suspect';
    ALTER TABLE workers ADD is_stopping boolean NOT NULL DEFAULT false;

    ALTER TABLE records ADD item text;

    ALTER TABLE workers ADD is_spare boolean NOT NULL DEFAULT false, ADD unfinished text;
    ALTER TABLE hosts ADD in_turns boolean NOT NULL DEFAULT false;
    CREATE INDEX in_turns ON hosts (worker) WHERE in_turns;
    """,
]
VERSION = len(MIGRATIONS)

TABLES = (
    *("pages", "records", "keys", "drops", "history", "bodies", "links", "inputs", "templates"),
    *("notes", "counts", "hosts", "knowledge", "news", "exchanges"),
    *("parts", "unjoined", "needs", "facts"),
)
"""Those that a restart empties."""


def schema_of(name: str) -> str:
    """As an identifier. A job's name has no quotes in it."""
    return f'"{_PREFIX}{name}"'


def layout_of(db: SqlTransaction, name: str) -> int:
    """The version of the job's schema, or 0 if it has none."""
    marks = db.query(
        "SELECT obj_description(oid, 'pg_namespace') FROM pg_namespace WHERE nspname = ?",
        _PREFIX + name,
    )
    if not marks:
        return 0
    if marks != [(_MARK,)]:
        raise StoreError(f"the schema {schema_of(name)} is some other program's; rename the job")
    [(layout,)] = db.query(f"SELECT layout FROM {schema_of(name)}.job")
    if layout > VERSION:
        raise StoreError(
            f"the job {name} has schema version {layout}, which is newer than this release reads "
            f"({VERSION}); upgrade tiercrawl"
        )
    return int(layout)


def migrate(db: SqlTransaction, name: str) -> None:
    if layout_of(db, name) == VERSION:
        return
    [(encoding,)] = db.query("SHOW server_encoding")
    if encoding != "UTF8":
        raise StoreError(f"the database's encoding is {encoding}; create one with ENCODING 'UTF8'")
    schema = schema_of(name)
    db.write("BEGIN")
    db.query("SELECT pg_advisory_xact_lock(?)", zlib.crc32(schema.encode()))
    if not (layout := layout_of(db, name)):
        db.write(f"CREATE SCHEMA {schema}; COMMENT ON SCHEMA {schema} IS ?", _MARK)
    for script in MIGRATIONS[layout:]:
        db.write(script)
    db.change("UPDATE job SET layout = ?", VERSION)
    db.write("COMMIT")


async def job_names(url: str) -> list[str]:
    sql = "SELECT nspname FROM pg_namespace WHERE obj_description(oid, 'pg_namespace') = ?"
    connection = PostgresConnection(url, primary=False)
    try:
        rows = await connection.run_once(lambda db: db.query(f"{sql} ORDER BY oid", _MARK))
    finally:
        await connection.close()
    return [schema.removeprefix(_PREFIX) for (schema,) in rows]
