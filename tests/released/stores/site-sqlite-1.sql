-- Made at 1798518346 by tests/released/make_dumps.py. It is never edited.
BEGIN TRANSACTION;
CREATE TABLE bodies (
        page INTEGER PRIMARY KEY REFERENCES pages (turn), envelope TEXT NOT NULL, body BLOB NOT NULL
    );
INSERT INTO "bodies" VALUES(1,'{"record": {"url": "http://127.0.0.1:32102/office", "final_url": "http://127.0.0.1:32102/office", "canonical_url": "http://127.0.0.1:32102/office", "fetched_at": "2026-12-29T04:25:45Z", "tier": "http", "status_code": 200, "duration_ms": 22, "content_hash": "sha256:59b28da8642d71e975911c084a8f119424461bd3f0c35121329118b8bb323bbc", "title": "Office", "metadata": {"content_type": "text/html", "body_bytes": 57, "redirects": [], "depth": 0, "referrer": null, "escalations": [], "columns": {"shelf": "upper"}}}, "headers": {"content-type": "text/html; charset=utf-8"}, "rendered": false}',X'28B52FFD2039A50100A4023C21646F63747970652068746D6C3E3C7469746C653E4F66666963653C2F3C626F64793E3C683168313E02003BCB3186E904');
INSERT INTO "bodies" VALUES(4,'{"record": {"url": "http://127.0.0.1:32100/", "final_url": "http://127.0.0.1:32100/", "canonical_url": "http://127.0.0.1:32100/", "fetched_at": "2026-12-29T04:25:45Z", "tier": "http", "status_code": 200, "duration_ms": 21, "content_hash": "sha256:0091c0e69e054c6b2e62d27434e388a4eb82ccc4bfc86bf36ac5148320801451", "title": "Shop", "metadata": {"content_type": "text/html", "body_bytes": 3157, "redirects": [], "depth": 0, "referrer": null, "escalations": []}}, "headers": {"content-type": "text/html; charset=utf-8"}, "rendered": false}',X'28B52FFD60550BDD0900B2CF2F1E7037790089425E7E8246429808F65F554C64136DDB5A4A5AEE27A9AAF00686C3F34E9F562AA56EE65DD4A89D6B8DB1B5944AA99B79173162E75A636C2DA552EA66DE45BBCEB5C6D85A4AA5D4CDBCEB061D854A981C84967BB0073AD0C178CF19D05AA39BFA0A0522BF980837BF9808378B02260737862F98D2CD121E0169405512891B65E011F9D2CD2BA0F2122E163A0B6E163A0B86C3F3DC548289404338FC4034E0F38D1B9F2F8689BCF3E88C02FE494DD4E789ACD178BAD4C23400BC5BA861C4951424AD94A6038013A93512A840200421400862049F10AC00892111FC0109242FA947AB3889E0F19C422591086BD09EE0FE5020D36BEA050545F2FCF0E702054C0498091280974766568C5D3D3B6071B4ED232CC1DD562DA1ECB4300B0851D80410ED8C4D81C2D3DAC06F46A902FCC962E29FA806');
INSERT INTO "bodies" VALUES(7,'{"record": {"url": "http://127.0.0.1:32106/", "final_url": "http://127.0.0.1:32107/", "canonical_url": "http://127.0.0.1:32107/", "fetched_at": "2026-12-29T04:25:45Z", "tier": "http", "status_code": 200, "duration_ms": 21, "content_hash": "sha256:5b9b0d8a68f920dd021970e2bef708c7b07b1342224788f0f7193ecfde2f2fcf", "title": "Latter", "metadata": {"content_type": "text/html", "body_bytes": 85, "redirects": ["http://127.0.0.1:32106/"], "depth": 0, "referrer": null, "escalations": []}}, "headers": {"content-type": "text/html; charset=utf-8"}, "rendered": false}',X'28B52FFD205545020062440F15A0B70D28179E96E4FA4BBF55D0CDE625D7A1543D2086E6CEB98B0E09E72E3A1214C96AE658B4E8711D35FCCED96D04CCD4A88FC968B53C5613EA000F02003BCB3186E904');
INSERT INTO "bodies" VALUES(19,'{"record": {"url": "http://127.0.0.1:32100/about", "final_url": "http://127.0.0.1:32100/about", "canonical_url": "http://127.0.0.1:32100/about", "fetched_at": "2026-12-29T04:25:45Z", "tier": "http", "status_code": 200, "duration_ms": 180, "content_hash": "sha256:8fcc2e7bf95592aa8a57c77ba09011aed45501646be7aff286fa2a02e5d0520b", "title": "About", "metadata": {"content_type": "text/html", "body_bytes": 55, "redirects": [], "depth": 1, "referrer": "http://127.0.0.1:32100/", "escalations": []}}, "headers": {"content-type": "text/html; charset=utf-8"}, "rendered": false}',X'28B52FFD20379D010094023C21646F63747970652068746D6C3E3C7469746C653E41626F75743C2F3C626F64793E3C683168313E02003AC90986E904');
INSERT INTO "bodies" VALUES(23,'{"record": {"url": "http://127.0.0.1:32100/list?page=1", "final_url": "http://127.0.0.1:32100/list?page=1", "canonical_url": "http://127.0.0.1:32100/list?page=1", "fetched_at": "2026-12-29T04:25:45Z", "tier": "http", "status_code": 200, "duration_ms": 181, "content_hash": "sha256:fa8beefb207863bf40d238f114eb5c34496fd889b37aa5f74bb670e392ab31e0", "title": "List 1", "metadata": {"content_type": "text/html", "body_bytes": 99, "redirects": [], "depth": 1, "referrer": "http://127.0.0.1:32100/", "escalations": []}}, "headers": {"content-type": "text/html; charset=utf-8"}, "rendered": false}',X'28B52FFD2063BD02004205131980A96D0AC7176608A5F2B8EC9C8B00175BA4ED97009489010298E68EE8000B00A9218FC07BB129A8A089B5238A40DDC9C9F2F0ECD9C34419843377ECBD04A8FCF5433E7C4D8FE4C950C50502003BCB3186E904');
INSERT INTO "bodies" VALUES(61,'{"record": {"url": "http://127.0.0.1:32100/lamps/34", "final_url": "http://127.0.0.1:32100/lamps/34", "canonical_url": "http://127.0.0.1:32100/lamps/34", "fetched_at": "2026-12-29T04:25:45Z", "tier": "http", "status_code": 200, "duration_ms": 85, "content_hash": "sha256:35644de29d258946a62bd8ff8a58af710b08ee935e8539dfc63d72279cb36ebf", "title": "Lamp 34", "metadata": {"content_type": "text/html", "body_bytes": 392, "redirects": [], "depth": 1, "referrer": "http://127.0.0.1:32100/", "escalations": []}}, "headers": {"content-type": "text/html; charset=utf-8"}, "rendered": false}',X'28B52FFD6088008D040072CA1F1C70376D030088D224BB8D3E7683A51D15BA10446E6F3CCCFF06549D17D7AC0A17B15B050529A05A6F5685CB0EA186D825AAE2C25A05E1116AEC98D88BEC447C2CDEB08B9E46E1E7E9A7A11CDFFE310E9BF2465AF4A5EF72FA69B5F1605675D22781633BC2211CBB845902231600703ECAC0256A6D3B74F47972A271CDC0020400E0118A923C308D3CF75986E904');
INSERT INTO "bodies" VALUES(62,'{"record": {"url": "http://127.0.0.1:32100/lamps/35", "final_url": "http://127.0.0.1:32100/lamps/35", "canonical_url": "http://127.0.0.1:32100/lamps/35", "fetched_at": "2026-12-29T04:25:45Z", "tier": "http", "status_code": 200, "duration_ms": 86, "content_hash": "sha256:041dd166605cd686d9f2a1ea69327bd6dd50abf2da568b53086600bb7ff3f48b", "title": "Lamp 35", "metadata": {"content_type": "text/html", "body_bytes": 392, "redirects": [], "depth": 1, "referrer": "http://127.0.0.1:32100/", "escalations": []}}, "headers": {"content-type": "text/html; charset=utf-8"}, "rendered": false}',X'28B52FFD6088008D040072CA1F1C70376D030088D224BB8D3E7683A51D15BA10448E4A3DC8FF06549D17D7AC0A17B15B050529A05A6F5685CB0EA186D825AAE2C25A05E1116AEC98D88BEC447C2CDEB08B9E46E1E7E9A7A11CDFFE310E9BF2465AF4A5EF72FA69B5F1605675D22781633BC2211CBB845902231600703ECAC0256A6D3B74F47972A271CDC0020400E0118A923C308D3CF75986E904');
CREATE TABLE changes (
        page INTEGER NOT NULL REFERENCES pages (turn), field TEXT, old TEXT, new TEXT
    );
CREATE TABLE counts (name TEXT PRIMARY KEY, value INTEGER NOT NULL);
INSERT INTO "counts" VALUES('done',7);
CREATE TABLE drops (
        page INTEGER NOT NULL REFERENCES pages (turn),
        cause TEXT NOT NULL,
        key INTEGER  -- The one that another record had.
    );
CREATE TABLE inputs (
        line INTEGER PRIMARY KEY, page INTEGER NOT NULL, text TEXT NOT NULL, columns TEXT
    );
INSERT INTO "inputs" VALUES(2,-3171580179374727158,'http://127.0.0.1:32102/office','{"shelf": "upper"}');
INSERT INTO "inputs" VALUES(3,-723832103023074974,'http://127.0.0.1:32102/ledger','{"shelf": "lower"}');
INSERT INTO "inputs" VALUES(4,-2021547547308080497,'not a URL','{"shelf": "none"}');
CREATE TABLE keys (key INTEGER PRIMARY KEY, page INTEGER NOT NULL REFERENCES pages (turn));
INSERT INTO "keys" VALUES(-6667346669465896854,19);
INSERT INTO "keys" VALUES(-1366011666304583544,4);
INSERT INTO "keys" VALUES(758309364151269990,7);
INSERT INTO "keys" VALUES(6790336869689430742,62);
INSERT INTO "keys" VALUES(6791652724396930867,23);
INSERT INTO "keys" VALUES(7136827608875930932,1);
INSERT INTO "keys" VALUES(8764642940993415145,61);
CREATE TABLE links (
        page INTEGER PRIMARY KEY REFERENCES pages (turn),
        free INTEGER NOT NULL,  -- How many of the targets come first and spend no depth,
        followed INTEGER NOT NULL,  -- and how many after those were followed.
        targets BLOB NOT NULL  -- Page ids, 8 bytes each, little-endian.
    );
INSERT INTO "links" VALUES(1,0,0,X'');
INSERT INTO "links" VALUES(4,0,46,X'E808CE0AB8D20610C9209BD5ADBC6FA242D6887D4D2B11B1497E2A60CB9C1EE9A063F785452D054A77D512517BC5503669835C292CEAA1AE9CE8AE70FA11145AB2BD4DA0954B8C6A6662DB5E3F0CC78F0162F85717A98E17799FF6380EB166F7B2457E835A484DBCFC3916C2293DC9DA831AF12AC76271007911609641FDA7BCB171A9660F23CD69C0370DC94FA7BEA7BB03DD89B5E3CF20E4D9B0F2BA04942962A2E9941C9757B721B394624112C46BE3A7CA91EC5D8C6DE0F87F61AA25A82E1998D80D2AACED707DF2A3388C66B0F3F47D72A90E5ABFB9D0A8C02BC1B81D363910BEE0DCDC7D7E6F8E9973772701DC2E6D1E4C5E8A843DC32A5D4B10BBBC66F36FC684C795A8F80A1885C85A7FED7B9FE6E0756C47A1DD8A5DB3D6C90E0A9212EFC3C061631AFF0F43C859B61079C3FA1167090A619113473610FC9F531B139BA46B17200F78E8DC310EB4CE262609129BAE7313DCD2C5850D39FFAFAD8A872EE990B4641638762B67A1422BF593FF');
INSERT INTO "links" VALUES(7,0,1,X'E9A22EA94B27D13A');
INSERT INTO "links" VALUES(19,0,0,X'');
INSERT INTO "links" VALUES(23,1,1,X'F2B47A81C76FFFEFF2B47A81C76FFFEF');
INSERT INTO "links" VALUES(61,0,0,X'');
INSERT INTO "links" VALUES(62,0,0,X'');
CREATE TABLE notes (kind TEXT, key TEXT, value TEXT NOT NULL, PRIMARY KEY (kind, key));
INSERT INTO "notes" VALUES('job','meaning','{"spider": "site", "seeds": ["http://127.0.0.1:32100/", "http://127.0.0.1:32101/", "http://127.0.0.1:32104/", "http://127.0.0.1:32106/"], "content": [], "urls": "/FOLDER/list.csv", "crawl.sitemaps": ["http://127.0.0.1:32100/sitemap.xml", "http://127.0.0.1:32101/", "http://127.0.0.1:32106/"], "filters.exclude": ["/basket"], "paginate.selector": "a.next", "extract.name.selector": "h1", "extract.price.selector": ".price", "clean": [{"unique": {"fields": ["name"]}}]}');
INSERT INTO "notes" VALUES('job','limits','{"body_size": 67108864, "media_size": 1048576, "redirects": 20, "url_length": 8192, "links_per_page": 100000, "sitemap_size": 268435456, "sitemap_nesting": 8, "path_repeats": 4, "barren_pages": 100, "retry_after": 3600, "outage": 600, "lease": 30, "depth": null, "max_pages": null}');
INSERT INTO "notes" VALUES('job','intervals','{"interval": 86400, "min_interval": 60, "max_interval": 7776000}');
INSERT INTO "notes" VALUES('job','invocation','["site", {"output": [{"path": "out.jsonl", "format": "jsonl"}], "config": "job.yaml"}, {}, "/FOLDER", "seeds: [http://127.0.0.1:32100/, http://127.0.0.1:32101/, http://127.0.0.1:32104/, http://127.0.0.1:32106/]\nurls: list.csv\ncrawl: {sitemaps: [http://127.0.0.1:32100/sitemap.xml, http://127.0.0.1:32101/, http://127.0.0.1:32106/]}\npaginate: a.next\nfilters: {exclude: [/basket]}\nextract: {name: h1, price: .price}\nclean: [{unique: [name]}]\nrouter: {audit: {first: 1}}\npoliteness: {rate_per_domain: off, concurrent_per_domain: 32}\nproxy: {list: proxies.txt}\n"]');
INSERT INTO "notes" VALUES('job','started_at','1798518345.3546278');
INSERT INTO "notes" VALUES('job','list','{"digest": "cdfe6f8b9910ee13aeb72a34a5e618236d514822f1bb7d8ca1aaeec6bf93a8f5", "whole": true}');
INSERT INTO "notes" VALUES('job','seeded','true');
INSERT INTO "notes" VALUES('zones','loopback','true');
INSERT INTO "notes" VALUES('listed_origins','https://127.0.0.1:32102','"Basic cmVhZGVyOm9wZW4="');
INSERT INTO "notes" VALUES('listed_origins','http://127.0.0.1:32102','"Basic cmVhZGVyOm9wZW4="');
INSERT INTO "notes" VALUES('pauses','127.0.0.1:32101','1798518945.4006946');
INSERT INTO "notes" VALUES('drift','127.0.0.1:32100/','{"name": [1, 1, 0, []], "price": [0, 0, 1, ["http://127.0.0.1:32100/"]]}');
INSERT INTO "notes" VALUES('drift','127.0.0.1:32102 e2ce0099960f88bb','{"name": [1, 1, 0, []], "price": [0, 0, 1, ["http://127.0.0.1:32102/office"]]}');
INSERT INTO "notes" VALUES('drift','127.0.0.1:32102//*','{"name": [1, 1, 0, []], "price": [0, 0, 1, ["http://127.0.0.1:32102/office"]]}');
INSERT INTO "notes" VALUES('job','witnesses','["http://127.0.0.1:32107", "http://127.0.0.1:32106", "http://127.0.0.1:32101"]');
INSERT INTO "notes" VALUES('scope','http://127.0.0.1:32107/','true');
INSERT INTO "notes" VALUES('drift','127.0.0.1:32107 e2ce0099960f88bb','{"name": [1, 1, 0, []], "price": [0, 0, 1, ["http://127.0.0.1:32107/"]]}');
INSERT INTO "notes" VALUES('drift','127.0.0.1:32107/','{"name": [1, 1, 0, []], "price": [0, 0, 1, ["http://127.0.0.1:32107/"]]}');
INSERT INTO "notes" VALUES('cookies','127.0.0.1','[{"name": "member", "value": "ada", "domain": "127.0.0.1", "path": "/", "expires": null, "secure": false, "http_only": false}]');
INSERT INTO "notes" VALUES('drift','127.0.0.1:32100 e2ce0099960f88bb','{"name": [3, 3, 0, []], "price": [0, 0, 3, ["http://127.0.0.1:32100/", "http://127.0.0.1:32100/about", "http://127.0.0.1:32100/list?page=1"]]}');
INSERT INTO "notes" VALUES('drift','127.0.0.1:32100//*','{"name": [2, 2, 0, []], "price": [0, 0, 2, ["http://127.0.0.1:32100/about", "http://127.0.0.1:32100/list?page=1"]]}');
INSERT INTO "notes" VALUES('drift','127.0.0.1:32100 2868917647448886622','{"name": [2, 2, 0, []], "price": [0, 0, 2, ["http://127.0.0.1:32100/lamps/34", "http://127.0.0.1:32100/lamps/35"]]}');
INSERT INTO "notes" VALUES('drift','127.0.0.1:32100/lamps/*','{"name": [2, 2, 0, []], "price": [0, 0, 2, ["http://127.0.0.1:32100/lamps/34", "http://127.0.0.1:32100/lamps/35"]]}');
INSERT INTO "notes" VALUES('outputs','/FOLDER/out.jsonl','{"base": [0, 0, 0, 0], "marks": [[0, 0, 0, 0], [2647, 1853028826, 5, 5]]}');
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
INSERT INTO "pages" VALUES(1,-3171580179374727158,'http://127.0.0.1:32102/office','127.0.0.1:32102',0,1000000,NULL,'{"meta": {"tiercrawl_columns": {"shelf": "upper"}}, "headers": {"Authorization": ["Basic cmVhZGVyOm9wZW4="]}}','done',NULL,NULL,1,1,0,0.0,200,'http',NULL,NULL,184956241392581564,NULL,NULL,NULL,NULL,NULL,NULL,NULL,26,1.79851834540590310102e+09,1,'{"price": 1}');
INSERT INTO "pages" VALUES(2,-723832103023074974,'http://127.0.0.1:32102/ledger','127.0.0.1:32102',0,1000000,NULL,'{"meta": {"tiercrawl_columns": {"shelf": "lower"}}}','leased',NULL,NULL,1,0,0,0.0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "pages" VALUES(3,-2021547547308080497,'not a URL','',0,0,NULL,NULL,'failed','invalid_url','line 4: this is not a URL',0,0,0,0.0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "pages" VALUES(4,3599520954114716842,'http://127.0.0.1:32100/','127.0.0.1:32100',0,1000000,NULL,NULL,'done',NULL,NULL,1,1,0,0.0,200,'http',NULL,NULL,776049064209814609,NULL,NULL,NULL,NULL,NULL,NULL,NULL,47,1.79851834542476773266e+09,1,'{"price": 1}');
INSERT INTO "pages" VALUES(5,8964958606249888797,'http://127.0.0.1:32101/','127.0.0.1:32101',0,1000000,NULL,NULL,'queued',NULL,NULL,1,1,0,1.79851834656081700325e+09,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "pages" VALUES(6,2548637069579796993,'http://127.0.0.1:32104/','127.0.0.1:32104',0,1000000,NULL,NULL,'leased',NULL,NULL,1,0,0,0.0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "pages" VALUES(7,-5474370759255076905,'http://127.0.0.1:32106/','127.0.0.1:32106',0,1000000,NULL,NULL,'done',NULL,NULL,1,1,0,0.0,200,'http',NULL,NULL,511509095190048719,NULL,396299845512871309,NULL,NULL,NULL,NULL,NULL,25,1.79851834542172336582e+09,1,'{"price": 1}');
INSERT INTO "pages" VALUES(8,-2964928033709252127,'http://127.0.0.1:32100/sitemap.xml','127.0.0.1:32100',0,1000000,NULL,'{"meta": {"tiercrawl_plain": true, "tiercrawl_nesting": 0, "download_maxsize": 268435456}, "callback": "parse_sitemap"}','read',NULL,NULL,1,1,0,0.0,200,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,28,1.79851834540610694889e+09,NULL,NULL);
INSERT INTO "pages" VALUES(9,1391163783905013434,'http://127.0.0.1:32101/robots.txt','127.0.0.1:32101',0,1000000,NULL,'{"meta": {"tiercrawl_plain": true, "tiercrawl_nesting": 0, "download_maxsize": 268435456}, "callback": "parse_robots", "errback": "try_usual_paths"}','queued',NULL,NULL,1,1,0,1.79851834654759550093e+09,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "pages" VALUES(10,6366263553617803774,'http://127.0.0.1:32106/robots.txt','127.0.0.1:32106',0,1000000,NULL,'{"meta": {"tiercrawl_plain": true, "tiercrawl_nesting": 0, "download_maxsize": 268435456}, "callback": "parse_robots", "errback": "try_usual_paths"}','skipped','bad_sitemap','looked here for a sitemap, and found none',1,1,0,0.0,404,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,27,1.79851834540608620646e+09,NULL,NULL);
INSERT INTO "pages" VALUES(11,4579756934929301862,'http://127.0.0.1:32106/sitemap.xml','127.0.0.1:32106',0,1000000,6366263553617803774,'{"callback": "parse_sitemap", "errback": "try_usual_paths", "meta": {"tiercrawl_plain": true, "tiercrawl_nesting": 0, "download_maxsize": 268435456, "tiercrawl_guesses": {"$type": "tuple", "value": ["/sitemap_index.xml", "/sitemap-index.xml", "/wp-sitemap.xml", "/sitemap.xml.gz", "/sitemap.txt"]}}}','leased',NULL,NULL,1,0,0,0.0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "pages" VALUES(12,1415564640655499578,'http://127.0.0.1:32100/a.xml','127.0.0.1:32100',0,1000000,-2964928033709252127,'{"callback": "parse_sitemap", "meta": {"tiercrawl_plain": true, "tiercrawl_nesting": 1, "download_maxsize": 268435456}}','read',NULL,NULL,1,1,0,0.0,200,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,9,1.79851834541907620434e+09,NULL,NULL);
INSERT INTO "pages" VALUES(13,2699300301201042779,'http://127.0.0.1:32100/b.xml','127.0.0.1:32100',0,1000000,-2964928033709252127,'{"callback": "parse_sitemap", "meta": {"tiercrawl_plain": true, "tiercrawl_nesting": 1, "download_maxsize": 268435456}}','leased',NULL,NULL,1,0,0,0.0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "pages" VALUES(14,-2034478530331427568,'http://127.0.0.1:32100/a','127.0.0.1:32100',0,0,1415564640655499578,'{"meta": {"tiercrawl_sitemap": {"lastmod": "2020-01-02"}}}','leased',NULL,NULL,1,0,0,0.0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "pages" VALUES(15,4238211930246783721,'http://127.0.0.1:32107/inner','127.0.0.1:32107',1,0,-5474370759255076905,NULL,'leased',NULL,NULL,1,0,0,0.0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "pages" VALUES(16,396299845512871309,'http://127.0.0.1:32107/','127.0.0.1:32107',0,0,-5474370759255076905,NULL,'duplicate','redirect',NULL,0,0,0,0.0,NULL,NULL,NULL,NULL,NULL,-5474370759255076905,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "pages" VALUES(17,7677594570771512754,'http://127.0.0.1:32100/basket','127.0.0.1:32100',1,0,3599520954114716842,NULL,'skipped','filtered','filters.exclude matches',0,0,0,0.0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "pages" VALUES(18,-30411206311188693,'http://127.0.0.1:32103/','127.0.0.1:32103',1,0,3599520954114716842,NULL,'skipped','out_of_scope',NULL,0,0,0,0.0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "pages" VALUES(19,1154842042364201192,'http://127.0.0.1:32100/about','127.0.0.1:32100',1,0,3599520954114716842,NULL,'done',NULL,NULL,1,1,0,0.0,200,'http',NULL,NULL,502760500339167755,NULL,NULL,NULL,NULL,NULL,NULL,NULL,206,1.79851834563277530668e+09,1,'{"price": 1}');
INSERT INTO "pages" VALUES(20,-6741962662351265591,'http://127.0.0.1:32100/copy','127.0.0.1:32100',1,0,3599520954114716842,NULL,'leased',NULL,NULL,1,0,0,0.0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "pages" VALUES(21,-5687717242573629886,'http://127.0.0.1:32100/namesake','127.0.0.1:32100',1,0,3599520954114716842,NULL,'leased',NULL,NULL,1,0,0,0.0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "pages" VALUES(22,-1648708016265331127,'http://127.0.0.1:32100/members','127.0.0.1:32100',1,0,3599520954114716842,NULL,'leased',NULL,NULL,1,0,0,0.0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "pages" VALUES(23,5333719110313796512,'http://127.0.0.1:32100/list?page=1','127.0.0.1:32100',1,0,3599520954114716842,NULL,'done',NULL,NULL,1,1,0,0.0,200,'http',NULL,NULL,843986102899126752,NULL,NULL,NULL,NULL,NULL,NULL,NULL,206,1.79851834563299155236e+09,1,'{"price": 1}');
INSERT INTO "pages" VALUES(24,3913845209616799095,'http://127.0.0.1:32100/moved','127.0.0.1:32100',1,0,3599520954114716842,NULL,'leased',NULL,NULL,1,0,0,0.0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "pages" VALUES(25,-5863147764466285719,'http://127.0.0.1:32100/flaky','127.0.0.1:32100',1,0,3599520954114716842,NULL,'leased',NULL,NULL,2,1,0,1.7985183466726989746e+09,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "pages" VALUES(26,6490832730277734556,'http://127.0.0.1:32100/gone','127.0.0.1:32100',1,0,3599520954114716842,NULL,'failed','http_status','HTTP 404',1,1,0,0.0,404,'http',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,80,1.79851834563056850436e+09,NULL,NULL);
INSERT INTO "pages" VALUES(27,-8086481139606527386,'http://127.0.0.1:32100/lamps/0','127.0.0.1:32100',1,0,3599520954114716842,NULL,'leased',NULL,NULL,1,0,0,0.0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "pages" VALUES(28,1697480027290493441,'http://127.0.0.1:32100/lamps/1','127.0.0.1:32100',1,0,3599520954114716842,NULL,'leased',NULL,NULL,1,0,0,0.0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "pages" VALUES(29,-619613224073519239,'http://127.0.0.1:32100/lamps/2','127.0.0.1:32100',1,0,3599520954114716842,NULL,'leased',NULL,NULL,1,0,0,0.0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "pages" VALUES(30,-4878163267782031950,'http://127.0.0.1:32100/lamps/3','127.0.0.1:32100',1,0,3599520954114716842,NULL,'leased',NULL,NULL,1,0,0,0.0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "pages" VALUES(31,-2681544853563229700,'http://127.0.0.1:32100/lamps/4','127.0.0.1:32100',1,0,3599520954114716842,NULL,'leased',NULL,NULL,1,0,0,0.0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "pages" VALUES(32,31915279926762115,'http://127.0.0.1:32100/lamps/5','127.0.0.1:32100',1,0,3599520954114716842,NULL,'leased',NULL,NULL,1,0,0,0.0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "pages" VALUES(33,-4852631615330840199,'http://127.0.0.1:32100/lamps/6','127.0.0.1:32100',1,0,3599520954114716842,NULL,'leased',NULL,NULL,1,0,0,0.0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "pages" VALUES(34,7623788293261980081,'http://127.0.0.1:32100/lamps/7','127.0.0.1:32100',1,0,3599520954114716842,NULL,'leased',NULL,NULL,1,0,0,0.0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "pages" VALUES(35,-6359461662683220032,'http://127.0.0.1:32100/lamps/8','127.0.0.1:32100',1,0,3599520954114716842,NULL,'leased',NULL,NULL,1,0,0,0.0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "pages" VALUES(36,2364358698234348475,'http://127.0.0.1:32100/lamps/9','127.0.0.1:32100',1,0,3599520954114716842,NULL,'leased',NULL,NULL,1,0,0,0.0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "pages" VALUES(37,2996024853090327012,'http://127.0.0.1:32100/lamps/10','127.0.0.1:32100',1,0,3599520954114716842,NULL,'leased',NULL,NULL,1,0,0,0.0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "pages" VALUES(38,-5235549892781694366,'http://127.0.0.1:32100/lamps/11','127.0.0.1:32100',1,0,3599520954114716842,NULL,'leased',NULL,NULL,1,0,0,0.0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "pages" VALUES(39,7765351729529664289,'http://127.0.0.1:32100/lamps/12','127.0.0.1:32100',1,0,3599520954114716842,NULL,'leased',NULL,NULL,1,0,0,0.0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "pages" VALUES(40,7893787517513279459,'http://127.0.0.1:32100/lamps/13','127.0.0.1:32100',1,0,3599520954114716842,NULL,'leased',NULL,NULL,1,0,0,0.0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "pages" VALUES(41,3361978535542520032,'http://127.0.0.1:32100/lamps/14','127.0.0.1:32100',1,0,3599520954114716842,NULL,'leased',NULL,NULL,1,0,0,0.0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "pages" VALUES(42,8137349398349256729,'http://127.0.0.1:32100/lamps/15','127.0.0.1:32100',1,0,3599520954114716842,NULL,'leased',NULL,NULL,1,0,0,0.0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "pages" VALUES(43,-887096374160264579,'http://127.0.0.1:32100/lamps/16','127.0.0.1:32100',1,0,3599520954114716842,NULL,'leased',NULL,NULL,1,0,0,0.0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "pages" VALUES(44,-5062228437122253324,'http://127.0.0.1:32100/lamps/17','127.0.0.1:32100',1,0,3599520954114716842,NULL,'leased',NULL,NULL,1,0,0,0.0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "pages" VALUES(45,3899475992174962896,'http://127.0.0.1:32100/lamps/18','127.0.0.1:32100',1,0,3599520954114716842,NULL,'leased',NULL,NULL,1,0,0,0.0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "pages" VALUES(46,9114684062089220153,'http://127.0.0.1:32100/lamps/19','127.0.0.1:32100',1,0,3599520954114716842,NULL,'leased',NULL,NULL,1,0,0,0.0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "pages" VALUES(47,-2593748516394660241,'http://127.0.0.1:32100/lamps/20','127.0.0.1:32100',1,0,3599520954114716842,NULL,'leased',NULL,NULL,1,0,0,0.0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "pages" VALUES(48,4432820070848032046,'http://127.0.0.1:32100/lamps/21','127.0.0.1:32100',1,0,3599520954114716842,NULL,'leased',NULL,NULL,1,0,0,0.0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "pages" VALUES(49,7402997566148520643,'http://127.0.0.1:32100/lamps/22','127.0.0.1:32100',1,0,3599520954114716842,NULL,'leased',NULL,NULL,1,0,0,0.0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "pages" VALUES(50,-529008272057405453,'http://127.0.0.1:32100/lamps/23','127.0.0.1:32100',1,0,3599520954114716842,NULL,'leased',NULL,NULL,1,0,0,0.0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "pages" VALUES(51,8929933664033511434,'http://127.0.0.1:32100/lamps/24','127.0.0.1:32100',1,0,3599520954114716842,NULL,'leased',NULL,NULL,1,0,0,0.0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "pages" VALUES(52,-2476619788917348705,'http://127.0.0.1:32100/lamps/25','127.0.0.1:32100',1,0,3599520954114716842,NULL,'leased',NULL,NULL,1,0,0,0.0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "pages" VALUES(53,-7923504334351671926,'http://127.0.0.1:32100/lamps/26','127.0.0.1:32100',1,0,3599520954114716842,NULL,'leased',NULL,NULL,1,0,0,0.0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "pages" VALUES(54,-64629973146407150,'http://127.0.0.1:32100/lamps/27','127.0.0.1:32100',1,0,3599520954114716842,NULL,'leased',NULL,NULL,1,0,0,0.0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "pages" VALUES(55,-4361436388755225841,'http://127.0.0.1:32100/lamps/28','127.0.0.1:32100',1,0,3599520954114716842,NULL,'leased',NULL,NULL,1,0,0,0.0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "pages" VALUES(56,1410014854078992890,'http://127.0.0.1:32100/lamps/29','127.0.0.1:32100',1,0,3599520954114716842,NULL,'leased',NULL,NULL,1,0,0,0.0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "pages" VALUES(57,1376786057685644871,'http://127.0.0.1:32100/lamps/30','127.0.0.1:32100',1,0,3599520954114716842,NULL,'leased',NULL,NULL,1,0,0,0.0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "pages" VALUES(58,-1695588629198691173,'http://127.0.0.1:32100/lamps/31','127.0.0.1:32100',1,0,3599520954114716842,NULL,'leased',NULL,NULL,1,0,0,0.0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "pages" VALUES(59,659257064682303964,'http://127.0.0.1:32100/lamps/32','127.0.0.1:32100',1,0,3599520954114716842,NULL,'leased',NULL,NULL,1,0,0,0.0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "pages" VALUES(60,-4192046327025198318,'http://127.0.0.1:32100/lamps/33','127.0.0.1:32100',1,0,3599520954114716842,NULL,'leased',NULL,NULL,1,0,0,0.0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "pages" VALUES(61,-8679934360390398587,'http://127.0.0.1:32100/lamps/34','127.0.0.1:32100',1,0,3599520954114716842,NULL,'done',NULL,NULL,1,1,0,0.0,200,'http',NULL,2868917647448886622,449641052265213631,NULL,NULL,NULL,NULL,NULL,NULL,NULL,93,1.79851834573781871797e+09,1,'{"price": 1}');
INSERT INTO "pages" VALUES(62,8518583316953229614,'http://127.0.0.1:32100/lamps/35','127.0.0.1:32100',1,0,3599520954114716842,NULL,'done',NULL,NULL,1,1,0,0.0,200,'http',NULL,2868917647448886622,605172005233489035,NULL,NULL,NULL,NULL,NULL,NULL,NULL,93,1.79851834573805117612e+09,1,'{"price": 1}');
INSERT INTO "pages" VALUES(63,-1153080076922080014,'http://127.0.0.1:32100/list?page=2','127.0.0.1:32100',1,0,5333719110313796512,'{"meta": {"tiercrawl_earlier_pages": [-426404493163785131], "tiercrawl_streak": [1, 0]}}','leased',NULL,NULL,1,0,0,0.0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
CREATE TABLE records (
        position INTEGER PRIMARY KEY AUTOINCREMENT,
        page INTEGER NOT NULL REFERENCES pages (turn),
        ordinal INTEGER NOT NULL,
        data TEXT NOT NULL,
        UNIQUE (page, ordinal)
    );
INSERT INTO "records" VALUES(1,1,0,'{"url": "http://127.0.0.1:32102/office", "final_url": "http://127.0.0.1:32102/office", "canonical_url": "http://127.0.0.1:32102/office", "fetched_at": "2026-12-29T04:25:45Z", "tier": "http", "status_code": 200, "duration_ms": 22, "content_hash": "sha256:59b28da8642d71e975911c084a8f119424461bd3f0c35121329118b8bb323bbc", "title": "Office", "extracted": {"name": "Office", "price": null}, "metadata": {"content_type": "text/html", "body_bytes": 57, "redirects": [], "depth": 0, "referrer": null, "escalations": [], "columns": {"shelf": "upper"}}}');
INSERT INTO "records" VALUES(2,7,0,'{"url": "http://127.0.0.1:32106/", "final_url": "http://127.0.0.1:32107/", "canonical_url": "http://127.0.0.1:32107/", "fetched_at": "2026-12-29T04:25:45Z", "tier": "http", "status_code": 200, "duration_ms": 21, "content_hash": "sha256:5b9b0d8a68f920dd021970e2bef708c7b07b1342224788f0f7193ecfde2f2fcf", "title": "Latter", "extracted": {"name": "Latter", "price": null}, "metadata": {"content_type": "text/html", "body_bytes": 85, "redirects": ["http://127.0.0.1:32106/"], "depth": 0, "referrer": null, "escalations": []}}');
INSERT INTO "records" VALUES(3,4,0,'{"url": "http://127.0.0.1:32100/", "final_url": "http://127.0.0.1:32100/", "canonical_url": "http://127.0.0.1:32100/", "fetched_at": "2026-12-29T04:25:45Z", "tier": "http", "status_code": 200, "duration_ms": 21, "content_hash": "sha256:0091c0e69e054c6b2e62d27434e388a4eb82ccc4bfc86bf36ac5148320801451", "title": "Shop", "extracted": {"name": "Shop", "price": null}, "metadata": {"content_type": "text/html", "body_bytes": 3157, "redirects": [], "depth": 0, "referrer": null, "escalations": []}}');
INSERT INTO "records" VALUES(4,19,0,'{"url": "http://127.0.0.1:32100/about", "final_url": "http://127.0.0.1:32100/about", "canonical_url": "http://127.0.0.1:32100/about", "fetched_at": "2026-12-29T04:25:45Z", "tier": "http", "status_code": 200, "duration_ms": 180, "content_hash": "sha256:8fcc2e7bf95592aa8a57c77ba09011aed45501646be7aff286fa2a02e5d0520b", "title": "About", "extracted": {"name": "About", "price": null}, "metadata": {"content_type": "text/html", "body_bytes": 55, "redirects": [], "depth": 1, "referrer": "http://127.0.0.1:32100/", "escalations": []}}');
INSERT INTO "records" VALUES(5,23,0,'{"url": "http://127.0.0.1:32100/list?page=1", "final_url": "http://127.0.0.1:32100/list?page=1", "canonical_url": "http://127.0.0.1:32100/list?page=1", "fetched_at": "2026-12-29T04:25:45Z", "tier": "http", "status_code": 200, "duration_ms": 181, "content_hash": "sha256:fa8beefb207863bf40d238f114eb5c34496fd889b37aa5f74bb670e392ab31e0", "title": "List 1", "extracted": {"name": "List 1", "price": null}, "metadata": {"content_type": "text/html", "body_bytes": 99, "redirects": [], "depth": 1, "referrer": "http://127.0.0.1:32100/", "escalations": []}}');
INSERT INTO "records" VALUES(6,61,0,'{"url": "http://127.0.0.1:32100/lamps/34", "final_url": "http://127.0.0.1:32100/lamps/34", "canonical_url": "http://127.0.0.1:32100/lamps/34", "fetched_at": "2026-12-29T04:25:45Z", "tier": "http", "status_code": 200, "duration_ms": 85, "content_hash": "sha256:35644de29d258946a62bd8ff8a58af710b08ee935e8539dfc63d72279cb36ebf", "title": "Lamp 34", "extracted": {"name": "Lamp 34", "price": null}, "metadata": {"content_type": "text/html", "body_bytes": 392, "redirects": [], "depth": 1, "referrer": "http://127.0.0.1:32100/", "escalations": []}}');
INSERT INTO "records" VALUES(7,62,0,'{"url": "http://127.0.0.1:32100/lamps/35", "final_url": "http://127.0.0.1:32100/lamps/35", "canonical_url": "http://127.0.0.1:32100/lamps/35", "fetched_at": "2026-12-29T04:25:45Z", "tier": "http", "status_code": 200, "duration_ms": 86, "content_hash": "sha256:041dd166605cd686d9f2a1ea69327bd6dd50abf2da568b53086600bb7ff3f48b", "title": "Lamp 35", "extracted": {"name": "Lamp 35", "price": null}, "metadata": {"content_type": "text/html", "body_bytes": 392, "redirects": [], "depth": 1, "referrer": "http://127.0.0.1:32100/", "escalations": []}}');
CREATE TABLE templates (id INTEGER PRIMARY KEY, tier TEXT);
INSERT INTO "templates" VALUES(2868917647448886622,NULL);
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
INSERT INTO "sqlite_sequence" VALUES('records',7);
COMMIT;
PRAGMA user_version = 1;
