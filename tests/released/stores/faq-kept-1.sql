-- Made at 1798521013 by tests/released/make_dumps.py. It is never edited.
BEGIN TRANSACTION;
CREATE TABLE bodies (
        page INTEGER PRIMARY KEY REFERENCES pages (turn), envelope TEXT NOT NULL, body BLOB NOT NULL
    );
INSERT INTO "bodies" VALUES(1,'{"record": {"url": "http://127.0.0.1:32100/same", "final_url": "http://127.0.0.1:32100/same", "canonical_url": "http://127.0.0.1:32100/same", "fetched_at": "2026-12-29T05:10:12Z", "tier": "http", "status_code": 200, "duration_ms": 68, "content_hash": "sha256:d6e9aa6f306ed8c3bc1eef8ec12ed2392519f8d93090a7e06d076c5f725bba11", "title": "same", "metadata": {"content_type": "text/html", "body_bytes": 206, "redirects": [], "depth": 0, "referrer": null, "escalations": []}}, "headers": {"content-type": "text/html; charset=utf-8"}, "rendered": false}',X'28B52FFD20CEBD0400E20A211C6049DB01034669974D7443DD09D186514198D3D87E8D652D08042A0298C52A938915EBEBED959F3E4C5ACBA5956AEB91E6B7D3FC7D8067559B2D693D034082CB61B97410F56B809B4C2214BA7AD21356201B493BE85F1987041F7AB981A447213782C13EA182253FB200FD70E0810F9722E3CAED9109D77CFFA1399E6D7D7D0169C0050500E0D480B8CCC851E3E4CC920F250F');
INSERT INTO "bodies" VALUES(2,'{"record": {"url": "http://127.0.0.1:32100/token", "final_url": "http://127.0.0.1:32100/token", "canonical_url": "http://127.0.0.1:32100/token", "fetched_at": "2026-12-29T05:10:12Z", "tier": "http", "status_code": 200, "duration_ms": 169, "content_hash": "sha256:a0bdc36286fd58b2ba47b1c7efe755e5f5eb91ecc33ed9828355756550782b36", "title": "token", "metadata": {"content_type": "text/html", "body_bytes": 208, "redirects": [], "depth": 0, "referrer": null, "escalations": []}}, "headers": {"content-type": "text/html; charset=utf-8"}, "rendered": false}',X'28B52FFD20D0BD0400F20A211B8029E90894ECCE25C9E0F397C9D4829EDC48516D0D1C7D0E3BA2218786A2039332D4D3D7236FB64B388B9D8459E911DEAFE67D36B8D64CDE4A38AD0A67D86257EC34825E0B4ECF8107466A367A82062023586DFED1C1CEB0765E4CE06423E33550D41F83A8E3092438B72BB658BB94E660C55A11CC9F1ECF6F77247E4B3D3DC22480050500E0D480B8CCC851E3E8243218661E');
INSERT INTO "bodies" VALUES(3,'{"record": {"url": "http://127.0.0.1:32100/edited", "final_url": "http://127.0.0.1:32100/edited", "canonical_url": "http://127.0.0.1:32100/edited", "fetched_at": "2026-12-29T05:10:12Z", "tier": "http", "status_code": 200, "duration_ms": 176, "content_hash": "sha256:389d59d9ea8512ad200b251270d0bd6e77493b7a7c150e148daf00f8650c07e7", "title": "edited", "metadata": {"content_type": "text/html", "body_bytes": 210, "redirects": [], "depth": 0, "referrer": null, "escalations": []}}, "headers": {"content-type": "text/html; charset=utf-8"}, "rendered": false}',X'28B52FFD20D2BD0400020B211C6049DB01034669978DFAE29A69888CA0802EA2A1FD1ACB5A1008540498C52A938915EBEBED959F3E4C5ACBA5956AEB91E6B7D3FC7D8067559B2D693D034082CB61B97410F56B809B4C2214BA7AD21356201B493BE85F1987041F7AB981A447213782C13EA1C39217B200FD70E0810F9722E3CAE97EEBE29AEF3F3485675B5F7F200DB80500E0D480B8CCC851E3EC2CD218661E');
INSERT INTO "bodies" VALUES(4,'{"record": {"url": "http://127.0.0.1:32100/longer", "final_url": "http://127.0.0.1:32100/longer", "canonical_url": "http://127.0.0.1:32100/longer", "fetched_at": "2026-12-29T05:10:12Z", "tier": "http", "status_code": 200, "duration_ms": 184, "content_hash": "sha256:5ea7e968e288984eaf256bbf22e8486d37f8f5ac686a466171ffe301df97e956", "title": "longer", "metadata": {"content_type": "text/html", "body_bytes": 210, "redirects": [], "depth": 0, "referrer": null, "escalations": []}}, "headers": {"content-type": "text/html; charset=utf-8"}, "rendered": false}',X'28B52FFD20D2CD0400028B211C7049DA01088C92884D265680BD3FB0A7A50F429979431904ABE71A5E98C6AA9287197BD6DBABE37D78B4924B2BD5D6A3E6376FFE36405FD5663B5ACF0A686072482E3952BF05B8A9E481A1AB9E276103B2519A9B7F753834F0E1212790D495393650D82783B074124980E7B0E0820F979AC391438BE0A6E096EF3F2C8967DBB31E6114E0020500E0D480B8CCC851E3EC2CD218661E');
INSERT INTO "bodies" VALUES(5,'{"record": {"url": "http://127.0.0.1:32100/panel", "final_url": "http://127.0.0.1:32100/panel", "canonical_url": "http://127.0.0.1:32100/panel", "fetched_at": "2026-12-29T05:10:12Z", "tier": "http", "status_code": 200, "duration_ms": 111, "content_hash": "sha256:ccb457b2c3799bb508276e6415262d3f38815cced6a1c558867da7547c371177", "title": "panel", "metadata": {"content_type": "text/html", "body_bytes": 208, "redirects": [], "depth": 0, "referrer": null, "escalations": []}}, "headers": {"content-type": "text/html; charset=utf-8"}, "rendered": false}',X'28B52FFD20D0BD0400F20A211C6049DB01034669978DFAE29A69888CA0802EA2A1FD1ACB5A1008540498C52A938915EBEBED959F3E4C5ACBA5956AEB91E6B7D3FC7D8067559B2D693D034082CB61B97410F56B809B4C2214BA7AD21356201B493BE85F1987041F7AB981A447213782C13EA1C39217B200FD70E0810F9722E3CA993DE9B8E6FB0F4DE1D9D6D71F48032E0500E0D480B8CCC851E3E8243218661E');
INSERT INTO "bodies" VALUES(6,'{"record": {"url": "http://127.0.0.1:32100/tagged", "final_url": "http://127.0.0.1:32100/tagged", "canonical_url": "http://127.0.0.1:32100/tagged", "fetched_at": "2026-12-29T05:10:12Z", "tier": "http", "status_code": 200, "duration_ms": 128, "content_hash": "sha256:38d2a90d63167f2b4160929022a9e894d6754a720b52c77f6c72384ad685d955", "title": "tagged", "metadata": {"content_type": "text/html", "body_bytes": 210, "redirects": [], "depth": 0, "referrer": null, "escalations": []}}, "headers": {"content-type": "text/html; charset=utf-8"}, "rendered": false}',X'28B52FFD20D2C50400024B211C6049DB01034669978DFA52A03B21DA302A08731ADBAFB1AC0581404598C62A938919EBEBED959F3E4C5ACBA5956AEB91E6B7D3FC7D8067559B2D693D03C082CB61B97410F56B809B4C2218BA7AD21356201B493BE85F1D87051F7AB981A447213702C23EA182253F6401FA21C1041F2E45C795D33518F271CDF71F9AC3B3ADAF2F200DB80500E0D480B8CCC851E3EC2CD218661E');
CREATE TABLE changes (
        page INTEGER NOT NULL REFERENCES pages (turn), field TEXT, old TEXT, new TEXT
    );
CREATE TABLE counts (name TEXT PRIMARY KEY, value INTEGER NOT NULL);
INSERT INTO "counts" VALUES('done',6);
CREATE TABLE drops (
        page INTEGER NOT NULL REFERENCES pages (turn),
        cause TEXT NOT NULL,
        key INTEGER  -- The one that another record had.
    );
CREATE TABLE inputs (
        line INTEGER PRIMARY KEY, page INTEGER NOT NULL, text TEXT NOT NULL, columns TEXT
    );
INSERT INTO "inputs" VALUES(1,6828930787209047027,'http://127.0.0.1:32100/same',NULL);
INSERT INTO "inputs" VALUES(2,2393154582398018689,'http://127.0.0.1:32100/token',NULL);
INSERT INTO "inputs" VALUES(3,8754904298106959683,'http://127.0.0.1:32100/edited',NULL);
INSERT INTO "inputs" VALUES(4,5128806376184233963,'http://127.0.0.1:32100/longer',NULL);
INSERT INTO "inputs" VALUES(5,-3520997971504220954,'http://127.0.0.1:32100/panel',NULL);
INSERT INTO "inputs" VALUES(6,-388458679677878814,'http://127.0.0.1:32100/tagged',NULL);
CREATE TABLE keys (key INTEGER PRIMARY KEY, page INTEGER NOT NULL REFERENCES pages (turn));
CREATE TABLE links (
        page INTEGER PRIMARY KEY REFERENCES pages (turn),
        free INTEGER NOT NULL,  -- How many of the targets come first and spend no depth,
        followed INTEGER NOT NULL,  -- and how many after those were followed.
        targets BLOB NOT NULL  -- Page ids, 8 bytes each, little-endian.
    );
INSERT INTO "links" VALUES(1,0,0,X'');
INSERT INTO "links" VALUES(2,0,0,X'');
INSERT INTO "links" VALUES(3,0,0,X'');
INSERT INTO "links" VALUES(4,0,0,X'');
INSERT INTO "links" VALUES(5,0,0,X'');
INSERT INTO "links" VALUES(6,0,0,X'');
CREATE TABLE notes (kind TEXT, key TEXT, value TEXT NOT NULL, PRIMARY KEY (kind, key));
INSERT INTO "notes" VALUES('job','meaning','{"spider": "batch", "seeds": [], "content": ["markdown", "text"], "urls": "/FOLDER/faq.txt"}');
INSERT INTO "notes" VALUES('job','limits','{"body_size": 67108864, "media_size": 1048576, "redirects": 20, "url_length": 8192, "links_per_page": 100000, "sitemap_size": 268435456, "sitemap_nesting": 8, "path_repeats": 4, "barren_pages": 100, "retry_after": 3600, "outage": 600, "lease": 30, "depth": null, "max_pages": null}');
INSERT INTO "notes" VALUES('job','intervals','{"interval": 86400, "min_interval": 60, "max_interval": 7776000}');
INSERT INTO "notes" VALUES('job','invocation','["batch", {"rate": "off", "urls": "faq.txt", "keep_pages": "True", "content": "text,markdown", "proxy.list": "proxies.txt"}, {"FEEDS": {"out.jsonl": {"format": "jsonl", "overwrite": true}}}, "/FOLDER", null]');
INSERT INTO "notes" VALUES('job','started_at','1798521012.6192923');
INSERT INTO "notes" VALUES('job','list','{"digest": "594a61041936c023ee7c3b0937c55ea14e06b1c4f60f972c32e6a48a40b80833", "whole": true}');
INSERT INTO "notes" VALUES('job','seeded','true');
INSERT INTO "notes" VALUES('zones','loopback','true');
INSERT INTO "notes" VALUES('job','witnesses','["http://127.0.0.1:32100"]');
INSERT INTO "notes" VALUES('outputs','/FOLDER/out.jsonl','{"base": [0, 0, 0, 0], "marks": [[3617, 3156358268, 6, 6], [3617, 3156358268, 6, 6]]}');
INSERT INTO "notes" VALUES('job','fruitless','false');
INSERT INTO "notes" VALUES('job','finished_at','1798521012.9124773');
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
INSERT INTO "pages" VALUES(1,6828930787209047027,'http://127.0.0.1:32100/same','127.0.0.1:32100',0,1000000,NULL,NULL,'done',NULL,NULL,1,1,0,0.0,200,'http',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'"same"',NULL,165,1.79852101290217494962e+09,NULL,NULL);
INSERT INTO "pages" VALUES(2,2393154582398018689,'http://127.0.0.1:32100/token','127.0.0.1:32100',0,1000000,NULL,NULL,'done',NULL,NULL,1,1,0,0.0,200,'http',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'"token"',NULL,194,1.79852101290244555478e+09,NULL,NULL);
INSERT INTO "pages" VALUES(3,8754904298106959683,'http://127.0.0.1:32100/edited','127.0.0.1:32100',0,1000000,NULL,NULL,'done',NULL,NULL,1,1,0,0.0,200,'http',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'"edited"',NULL,194,1.79852101290248250959e+09,NULL,NULL);
INSERT INTO "pages" VALUES(4,5128806376184233963,'http://127.0.0.1:32100/longer','127.0.0.1:32100',0,1000000,NULL,NULL,'done',NULL,NULL,1,1,0,0.0,200,'http',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'"longer"',NULL,202,1.79852101290251731877e+09,NULL,NULL);
INSERT INTO "pages" VALUES(5,-3520997971504220954,'http://127.0.0.1:32100/panel','127.0.0.1:32100',0,1000000,NULL,NULL,'done',NULL,NULL,1,1,0,0.0,200,'http',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'"panel"',NULL,147,1.79852101290239930154e+09,NULL,NULL);
INSERT INTO "pages" VALUES(6,-388458679677878814,'http://127.0.0.1:32100/tagged','127.0.0.1:32100',0,1000000,NULL,NULL,'done',NULL,NULL,1,1,0,0.0,200,'http',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'"tagged"',NULL,145,1.79852101290254926682e+09,NULL,NULL);
CREATE TABLE records (
        position INTEGER PRIMARY KEY AUTOINCREMENT,
        page INTEGER NOT NULL REFERENCES pages (turn),
        ordinal INTEGER NOT NULL,
        data TEXT NOT NULL,
        UNIQUE (page, ordinal)
    );
INSERT INTO "records" VALUES(1,1,0,'{"url": "http://127.0.0.1:32100/same", "final_url": "http://127.0.0.1:32100/same", "canonical_url": "http://127.0.0.1:32100/same", "fetched_at": "2026-12-29T05:10:12Z", "tier": "http", "status_code": 200, "duration_ms": 68, "content_hash": "sha256:d6e9aa6f306ed8c3bc1eef8ec12ed2392519f8d93090a7e06d076c5f725bba11", "title": "same", "extracted": {}, "text": "same\nLamps cost 10 pounds.\nReturns", "markdown": "# same\n\nLamps cost 10 pounds.\n\nWithin thirty days", "metadata": {"content_type": "text/html", "body_bytes": 206, "redirects": [], "depth": 0, "referrer": null, "escalations": []}}');
INSERT INTO "records" VALUES(2,5,0,'{"url": "http://127.0.0.1:32100/panel", "final_url": "http://127.0.0.1:32100/panel", "canonical_url": "http://127.0.0.1:32100/panel", "fetched_at": "2026-12-29T05:10:12Z", "tier": "http", "status_code": 200, "duration_ms": 111, "content_hash": "sha256:ccb457b2c3799bb508276e6415262d3f38815cced6a1c558867da7547c371177", "title": "panel", "extracted": {}, "text": "panel\nLamps cost 10 pounds.\nReturns", "markdown": "# panel\n\nLamps cost 10 pounds.\n\nWithin thirty days", "metadata": {"content_type": "text/html", "body_bytes": 208, "redirects": [], "depth": 0, "referrer": null, "escalations": []}}');
INSERT INTO "records" VALUES(3,2,0,'{"url": "http://127.0.0.1:32100/token", "final_url": "http://127.0.0.1:32100/token", "canonical_url": "http://127.0.0.1:32100/token", "fetched_at": "2026-12-29T05:10:12Z", "tier": "http", "status_code": 200, "duration_ms": 169, "content_hash": "sha256:a0bdc36286fd58b2ba47b1c7efe755e5f5eb91ecc33ed9828355756550782b36", "title": "token", "extracted": {}, "text": "token\nLamps cost 10 pounds.\nReturns", "markdown": "# token\n\nLamps cost 10 pounds.\n\nWithin thirty days", "metadata": {"content_type": "text/html", "body_bytes": 208, "redirects": [], "depth": 0, "referrer": null, "escalations": []}}');
INSERT INTO "records" VALUES(4,3,0,'{"url": "http://127.0.0.1:32100/edited", "final_url": "http://127.0.0.1:32100/edited", "canonical_url": "http://127.0.0.1:32100/edited", "fetched_at": "2026-12-29T05:10:12Z", "tier": "http", "status_code": 200, "duration_ms": 176, "content_hash": "sha256:389d59d9ea8512ad200b251270d0bd6e77493b7a7c150e148daf00f8650c07e7", "title": "edited", "extracted": {}, "text": "edited\nLamps cost 10 pounds.\nReturns", "markdown": "# edited\n\nLamps cost 10 pounds.\n\nWithin thirty days", "metadata": {"content_type": "text/html", "body_bytes": 210, "redirects": [], "depth": 0, "referrer": null, "escalations": []}}');
INSERT INTO "records" VALUES(5,4,0,'{"url": "http://127.0.0.1:32100/longer", "final_url": "http://127.0.0.1:32100/longer", "canonical_url": "http://127.0.0.1:32100/longer", "fetched_at": "2026-12-29T05:10:12Z", "tier": "http", "status_code": 200, "duration_ms": 184, "content_hash": "sha256:5ea7e968e288984eaf256bbf22e8486d37f8f5ac686a466171ffe301df97e956", "title": "longer", "extracted": {}, "text": "longer\nLamps cost 10 pounds.\nReturns", "markdown": "# longer\n\nLamps cost 10 pounds.\n\nWithin thirty days", "metadata": {"content_type": "text/html", "body_bytes": 210, "redirects": [], "depth": 0, "referrer": null, "escalations": []}}');
INSERT INTO "records" VALUES(6,6,0,'{"url": "http://127.0.0.1:32100/tagged", "final_url": "http://127.0.0.1:32100/tagged", "canonical_url": "http://127.0.0.1:32100/tagged", "fetched_at": "2026-12-29T05:10:12Z", "tier": "http", "status_code": 200, "duration_ms": 128, "content_hash": "sha256:38d2a90d63167f2b4160929022a9e894d6754a720b52c77f6c72384ad685d955", "title": "tagged", "extracted": {}, "text": "tagged\nLamps cost 10 pounds.\nReturns", "markdown": "# tagged\n\nLamps cost 10 pounds.\n\nWithin thirty days", "metadata": {"content_type": "text/html", "body_bytes": 210, "redirects": [], "depth": 0, "referrer": null, "escalations": []}}');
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
INSERT INTO "sqlite_sequence" VALUES('records',6);
COMMIT;
PRAGMA user_version = 1;
