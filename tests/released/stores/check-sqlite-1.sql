-- Made at 1798518357 by tests/released/make_dumps.py. It is never edited.
BEGIN TRANSACTION;
CREATE TABLE bodies (
        page INTEGER PRIMARY KEY REFERENCES pages (turn), envelope TEXT NOT NULL, body BLOB NOT NULL
    );
CREATE TABLE changes (
        page INTEGER NOT NULL REFERENCES pages (turn), field TEXT, old TEXT, new TEXT
    );
CREATE TABLE counts (name TEXT PRIMARY KEY, value INTEGER NOT NULL);
INSERT INTO "counts" VALUES('done',1);
CREATE TABLE drops (
        page INTEGER NOT NULL REFERENCES pages (turn),
        cause TEXT NOT NULL,
        key INTEGER  -- The one that another record had.
    );
CREATE TABLE inputs (
        line INTEGER PRIMARY KEY, page INTEGER NOT NULL, text TEXT NOT NULL, columns TEXT
    );
CREATE TABLE keys (key INTEGER PRIMARY KEY, page INTEGER NOT NULL REFERENCES pages (turn));
CREATE TABLE links (
        page INTEGER PRIMARY KEY REFERENCES pages (turn),
        free INTEGER NOT NULL,  -- How many of the targets come first and spend no depth,
        followed INTEGER NOT NULL,  -- and how many after those were followed.
        targets BLOB NOT NULL  -- Page ids, 8 bytes each, little-endian.
    );
INSERT INTO "links" VALUES(1,0,1,X'F0E33B65BE9F8B5C29F7D9EAF8D67429');
CREATE TABLE notes (kind TEXT, key TEXT, value TEXT NOT NULL, PRIMARY KEY (kind, key));
INSERT INTO "notes" VALUES('job','meaning','{"spider": "site", "seeds": ["http://127.0.0.1:32100/links"], "content": [], "check": ["external", "assets"]}');
INSERT INTO "notes" VALUES('job','limits','{"body_size": 67108864, "media_size": 1048576, "redirects": 20, "url_length": 8192, "links_per_page": 100000, "sitemap_size": 268435456, "sitemap_nesting": 8, "path_repeats": 4, "barren_pages": 100, "retry_after": 3600, "outage": 600, "lease": 30, "depth": null, "max_pages": null}');
INSERT INTO "notes" VALUES('job','intervals','{"interval": 86400, "min_interval": 60, "max_interval": 7776000}');
INSERT INTO "notes" VALUES('job','invocation','["site", {"rate": "off", "url": "http://127.0.0.1:32100/links", "check": "external,assets", "proxy.list": "proxies.txt"}, {"FEEDS": {"out.jsonl": {"format": "jsonl"}}}, "/FOLDER", null]');
INSERT INTO "notes" VALUES('job','started_at','1798518354.938207');
INSERT INTO "notes" VALUES('job','seeded','true');
INSERT INTO "notes" VALUES('zones','loopback','true');
INSERT INTO "notes" VALUES('job','witnesses','["http://127.0.0.1:32103", "http://127.0.0.1:32100"]');
INSERT INTO "notes" VALUES('outputs','/FOLDER/out.jsonl','{"base": [28, 2557331848, 0, 0], "marks": [[28, 2557331848, 0, 0], [509, 4122827206, 1, 1]]}');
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
INSERT INTO "pages" VALUES(1,2079280826980891339,'http://127.0.0.1:32100/links','127.0.0.1:32100',0,1000000,NULL,NULL,'done',NULL,NULL,1,1,0,0.0,200,'http',NULL,NULL,442723181598987674,NULL,NULL,NULL,NULL,NULL,NULL,NULL,13,1.79851835597035956387e+09,NULL,NULL);
INSERT INTO "pages" VALUES(2,6668599313343177712,'http://127.0.0.1:32103/gone','127.0.0.1:32103',1,-1,2079280826980891339,'{"callback": "link_works", "errback": "link_fails", "meta": {"tiercrawl_plain": true, "tiercrawl_check": true, "download_maxsize": 0}}','leased',NULL,NULL,1,0,0,0.0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "pages" VALUES(3,2987248817433868073,'http://127.0.0.1:32100/logo.png','127.0.0.1:32100',1,-1,2079280826980891339,'{"callback": "link_works", "errback": "link_fails", "meta": {"tiercrawl_plain": true, "tiercrawl_check": "own asset", "download_maxsize": 0}}','leased',NULL,NULL,1,0,0,0.0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
CREATE TABLE records (
        position INTEGER PRIMARY KEY AUTOINCREMENT,
        page INTEGER NOT NULL REFERENCES pages (turn),
        ordinal INTEGER NOT NULL,
        data TEXT NOT NULL,
        UNIQUE (page, ordinal)
    );
INSERT INTO "records" VALUES(1,1,0,'{"url": "http://127.0.0.1:32100/links", "final_url": "http://127.0.0.1:32100/links", "canonical_url": "http://127.0.0.1:32100/links", "fetched_at": "2026-12-29T04:25:55Z", "tier": "http", "status_code": 200, "duration_ms": 12, "content_hash": "sha256:ad72b1aa4cfef24ef3dcc9c65629d8face9969763ee330f32624de635509d59a", "title": "Links", "extracted": {}, "metadata": {"content_type": "text/html", "body_bytes": 144, "redirects": [], "depth": 0, "referrer": null, "escalations": []}}');
CREATE TABLE templates (id INTEGER PRIMARY KEY, tier TEXT);
CREATE INDEX queue ON pages (host, attempts, priority DESC) WHERE state = 'queued';
CREATE INDEX leases ON pages (turn) WHERE state = 'leased';
CREATE INDEX suspects ON pages (turn) WHERE state = 'suspect';
CREATE INDEX by_template ON pages (template) WHERE template IS NOT NULL;
CREATE INDEX by_twin ON pages (twin) WHERE twin IS NOT NULL;
CREATE INDEX by_content ON pages (fingerprint) WHERE fingerprint IS NOT NULL;
CREATE INDEX keys_by_page ON keys (page);
CREATE INDEX drops_by_page ON drops (page);
CREATE INDEX by_page ON inputs (page);
CREATE INDEX undecided ON templates (id) WHERE tier IS NULL;
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('records',1);
COMMIT;
PRAGMA user_version = 1;
