-- Made at 1798518348 by tests/released/make_dumps.py. It is never edited.
BEGIN TRANSACTION;
CREATE TABLE bodies (
        page INTEGER PRIMARY KEY REFERENCES pages (turn), envelope TEXT NOT NULL, body BLOB NOT NULL
    );
CREATE TABLE changes (
        page INTEGER NOT NULL REFERENCES pages (turn), field TEXT, old TEXT, new TEXT
    );
CREATE TABLE counts (name TEXT PRIMARY KEY, value INTEGER NOT NULL);
INSERT INTO "counts" VALUES('done',2);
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
CREATE TABLE notes (kind TEXT, key TEXT, value TEXT NOT NULL, PRIMARY KEY (kind, key));
INSERT INTO "notes" VALUES('job','meaning','{"spider": "lamps", "seeds": [], "content": []}');
INSERT INTO "notes" VALUES('job','limits','{"body_size": 1073741824, "media_size": 1073741824, "redirects": 20, "url_length": 8192, "links_per_page": 100000, "sitemap_size": 268435456, "sitemap_nesting": 8, "path_repeats": 4, "barren_pages": 100, "retry_after": 3600, "outage": 600, "lease": 30, "depth": null, "max_pages": null}');
INSERT INTO "notes" VALUES('job','intervals','{"interval": 86400, "min_interval": 60, "max_interval": 7776000}');
INSERT INTO "notes" VALUES('job','started_at','1798518348.117035');
INSERT INTO "notes" VALUES('job','_item_classes','true');
INSERT INTO "notes" VALUES('zones','loopback','true');
INSERT INTO "notes" VALUES('job','seeded','true');
INSERT INTO "notes" VALUES('job','witnesses','["http://127.0.0.1:32100"]');
INSERT INTO "notes" VALUES('cookies','127.0.0.1','[{"name": "member", "value": "ada", "domain": "127.0.0.1", "path": "/", "expires": null, "secure": false, "http_only": false}]');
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
INSERT INTO "pages" VALUES(1,7516088626613145482,'http://127.0.0.1:32100/','127.0.0.1:32100',0,1000000,NULL,'{"meta": {"is_start_request": true}}','done',NULL,NULL,1,1,0,0.0,200,'http',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,12,1.79851834814372611042e+09,NULL,NULL);
INSERT INTO "pages" VALUES(2,-1809589325654125196,'http://127.0.0.1:32100/about','127.0.0.1:32100',1,0,7516088626613145482,'{"cb_kwargs": {"lamp": {"$type": "item", "class": "lamp_project:Lamp", "value": {"name": "finished"}}}, "callback": "parse_lamp", "headers": {"Referer": ["http://127.0.0.1:32100/"]}, "meta": {"depth": 1}}','done',NULL,NULL,1,1,0,0.0,200,'http',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,62,1.7985183482486917973e+09,NULL,NULL);
INSERT INTO "pages" VALUES(3,-4086220805290259239,'http://127.0.0.1:32100/moved','127.0.0.1:32100',1,0,7516088626613145482,'{"cb_kwargs": {"lamp": {"$type": "item", "class": "lamp_project:Lamp", "value": {"name": "redirected"}}}, "callback": "parse_lamp", "headers": {"Referer": ["http://127.0.0.1:32100/"]}, "meta": {"depth": 1}}','leased',NULL,NULL,1,0,0,0.0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "pages" VALUES(4,-179225741687754174,'http://127.0.0.1:32100/flaky','127.0.0.1:32100',1,0,7516088626613145482,'{"cb_kwargs": {"lamp": {"$type": "item", "class": "lamp_project:Lamp", "value": {"name": "retried"}}}, "callback": "parse_lamp", "headers": {"Referer": ["http://127.0.0.1:32100/"]}, "meta": {"depth": 1}}','leased',NULL,NULL,1,0,0,0.0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "pages" VALUES(5,-1048919183288730060,'http://127.0.0.1:32100/members','127.0.0.1:32100',1,0,7516088626613145482,'{"cb_kwargs": {"lamp": {"$type": "item", "class": "lamp_project:Lamp", "value": {"name": "cookie"}}}, "callback": "parse_lamp", "headers": {"Referer": ["http://127.0.0.1:32100/"]}, "meta": {"depth": 1}}','leased',NULL,NULL,1,0,0,0.0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "pages" VALUES(6,4717862316981056530,'http://127.0.0.1:32100/a','127.0.0.1:32100',1,0,7516088626613145482,'{"callback": "parse_offer", "headers": {"Referer": ["http://127.0.0.1:32100/"]}, "meta": {"offer": {"$type": "item", "class": "lamp_project:Offer", "value": {"name": "late", "price": {"$type": "Decimal", "value": "4.25"}}}, "depth": 1}}','leased',NULL,NULL,1,0,0,0.0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "pages" VALUES(7,-2083040551694734191,'http://127.0.0.1:32100/b','127.0.0.1:32100',1,5,7516088626613145482,'{"cb_kwargs": {"tuple": {"$type": "tuple", "value": [1, "a"]}, "set": {"$type": "set", "value": [2]}, "frozenset": {"$type": "frozenset", "value": [3]}, "bytes": {"$type": "bytes", "value": "AP8="}, "date": {"$type": "date", "value": "2020-01-02"}, "time": {"$type": "time", "value": "03:04:00"}, "datetime": {"$type": "datetime", "value": "2020-01-02 03:04:00"}, "decimal": {"$type": "Decimal", "value": "1.50"}, "dict": {"$type": "dict", "value": [[1, null]]}}, "flags": ["marked"], "callback": "parse_values", "headers": {"Referer": ["http://127.0.0.1:32100/"]}, "meta": {"depth": 1}}','leased',NULL,NULL,1,0,0,0.0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "pages" VALUES(8,-1363111056666539568,'http://127.0.0.1:32100/gone','127.0.0.1:32100',1,0,7516088626613145482,'{"errback": "failed", "headers": {"Referer": ["http://127.0.0.1:32100/"]}, "meta": {"name": "errback", "depth": 1}}','leased',NULL,NULL,1,0,0,0.0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "pages" VALUES(9,-8512304478561878084,'http://127.0.0.1:32100/lamps/0','127.0.0.1:32100',1,0,7516088626613145482,'{"callback": "parse_price", "headers": {"Referer": ["http://127.0.0.1:32100/"]}, "meta": {"tiercrawl_tier": "lightpanda", "depth": 1}}','leased',NULL,NULL,1,0,0,0.0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "pages" VALUES(10,-6013504468325395121,'http://127.0.0.1:32100/order','127.0.0.1:32100',1,0,7516088626613145482,'{"body": {"$type": "bytes", "value": "Y291bnQ9Mg=="}, "cb_kwargs": {"lamp": {"$type": "item", "class": "lamp_project:Lamp", "value": {"name": "form"}}}, "callback": "parse_lamp", "method": "POST", "headers": {"Referer": ["http://127.0.0.1:32100/"]}, "meta": {"depth": 1}}','leased',NULL,NULL,1,0,0,0.0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "pages" VALUES(11,-3637424167736752169,'http://127.0.0.1:32100/order','127.0.0.1:32100',1,0,7516088626613145482,'{"body": {"$type": "bytes", "value": "eyJjb3VudCI6IDN9"}, "cb_kwargs": {"lamp": {"$type": "item", "class": "lamp_project:Lamp", "value": {"name": "json"}}}, "callback": "parse_lamp", "method": "POST", "headers": {"Content-Type": ["application/json"], "Accept": ["application/json, text/javascript, */*; q=0.01"], "Referer": ["http://127.0.0.1:32100/"]}, "meta": {"depth": 1}, "class": "scrapy.http.request.json_request:JsonRequest", "dumps_kwargs": {"sort_keys": true}}','leased',NULL,NULL,1,0,0,0.0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "pages" VALUES(12,8775472195280228754,'','',0,0,NULL,NULL,'read',NULL,NULL,0,0,0,0.0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
CREATE TABLE records (
        position INTEGER PRIMARY KEY AUTOINCREMENT,
        page INTEGER NOT NULL REFERENCES pages (turn),
        ordinal INTEGER NOT NULL,
        data TEXT NOT NULL,
        UNIQUE (page, ordinal)
    );
INSERT INTO "records" VALUES(1,1,0,'{"name": "early", "price": "9.50", "_item_classes": ["lamp_project.Offer"]}');
INSERT INTO "records" VALUES(2,12,0,'{"name": "start", "_item_classes": ["builtins.dict"]}');
INSERT INTO "records" VALUES(3,2,0,'{"name": "finished", "title": "About", "_item_classes": ["lamp_project.Lamp", "scrapy.item.Item", "collections.abc.MutableMapping", "collections.abc.Mapping", "collections.abc.Collection", "collections.abc.Sized", "collections.abc.Iterable", "collections.abc.Container", "scrapy.utils.trackref.object_ref"]}');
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
INSERT INTO "sqlite_sequence" VALUES('records',3);
COMMIT;
PRAGMA user_version = 1;
