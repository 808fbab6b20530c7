-- Made at 1798518351 by tests/released/make_dumps.py. It is never edited.
SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
CREATE SCHEMA tiercrawl_site;
COMMENT ON SCHEMA tiercrawl_site IS 'A tiercrawl job';
CREATE FUNCTION tiercrawl_site.as_jsonb(data text) RETURNS jsonb
    LANGUAGE plpgsql IMMUTABLE
    AS $$
    BEGIN
        RETURN data::jsonb;
    EXCEPTION WHEN data_exception THEN BEGIN
        data = replace(replace(data, '\\', '\u005c'), '\u0000', '\ufffd');
        data = regexp_replace(data, '(\\ud[89ab]..\\ud[c-f]..)|\\ud[89a-f]..', '\1', 'g');
        RETURN data::jsonb;
    EXCEPTION WHEN data_exception THEN
        RETURN NULL;
    END; END $$;
CREATE FUNCTION tiercrawl_site.clock() RETURNS double precision
    LANGUAGE sql
    AS $$SELECT extract(epoch FROM clock_timestamp())::float8$$;
CREATE FUNCTION tiercrawl_site.iif(boolean, anycompatible, anycompatible) RETURNS anycompatible
    LANGUAGE sql IMMUTABLE
    AS $_$SELECT CASE WHEN $1 THEN $2 ELSE $3 END$_$;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE tiercrawl_site.bodies (
    page bigint NOT NULL,
    envelope text NOT NULL,
    body bytea NOT NULL
);
ALTER TABLE ONLY tiercrawl_site.bodies ALTER COLUMN body SET STORAGE EXTERNAL;
CREATE TABLE tiercrawl_site.changes (
    rowid bigint NOT NULL,
    page bigint NOT NULL,
    field text,
    old text,
    new text
);
ALTER TABLE tiercrawl_site.changes ALTER COLUMN rowid ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME tiercrawl_site.changes_rowid_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE tiercrawl_site.counts (
    name text NOT NULL,
    value bigint NOT NULL
);
CREATE TABLE tiercrawl_site.drops (
    rowid bigint NOT NULL,
    page bigint NOT NULL,
    cause text NOT NULL,
    key bigint
);
ALTER TABLE tiercrawl_site.drops ALTER COLUMN rowid ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME tiercrawl_site.drops_rowid_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE tiercrawl_site.hosts (
    name text NOT NULL COLLATE pg_catalog."C",
    turn bigint NOT NULL,
    worker bigint,
    waiting boolean NOT NULL,
    needed_by bigint,
    freed_at double precision
);
ALTER TABLE tiercrawl_site.hosts ALTER COLUMN turn ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME tiercrawl_site.hosts_turn_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE tiercrawl_site.inputs (
    line bigint NOT NULL,
    page bigint NOT NULL,
    text text NOT NULL,
    columns text
);
CREATE TABLE tiercrawl_site.job (
    layout integer NOT NULL,
    version bigint NOT NULL,
    opener bigint
);
CREATE TABLE tiercrawl_site.keys (
    key bigint NOT NULL,
    page bigint NOT NULL
);
CREATE TABLE tiercrawl_site.knowledge (
    host text NOT NULL COLLATE pg_catalog."C",
    topic text NOT NULL,
    value text NOT NULL,
    saved_at double precision DEFAULT tiercrawl_site.clock() NOT NULL
);
CREATE TABLE tiercrawl_site.links (
    page bigint NOT NULL,
    free integer NOT NULL,
    followed integer NOT NULL,
    targets bytea NOT NULL
);
ALTER TABLE ONLY tiercrawl_site.links ALTER COLUMN targets SET STORAGE EXTERNAL;
CREATE TABLE tiercrawl_site.news (
    serial bigint NOT NULL,
    worker bigint NOT NULL,
    kind text NOT NULL,
    key text NOT NULL,
    value text NOT NULL
);
ALTER TABLE tiercrawl_site.news ALTER COLUMN serial ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME tiercrawl_site.news_serial_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE tiercrawl_site.notes (
    kind text NOT NULL,
    key text NOT NULL,
    value text NOT NULL
);
CREATE TABLE tiercrawl_site.pages (
    turn bigint NOT NULL,
    id bigint NOT NULL,
    depth bigint NOT NULL,
    priority bigint NOT NULL,
    referrer bigint,
    due double precision DEFAULT 0 NOT NULL,
    worker bigint,
    template bigint,
    fingerprint bigint,
    twin bigint,
    final bigint,
    finished_at double precision,
    epoch integer DEFAULT 0 NOT NULL,
    attempts integer DEFAULT 0 NOT NULL,
    crashes integer DEFAULT 0 NOT NULL,
    status_code integer,
    duration_ms integer,
    extracted integer,
    url text NOT NULL,
    host text NOT NULL COLLATE pg_catalog."C",
    home text,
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
)
WITH (autovacuum_vacuum_scale_factor='0.02');
CREATE VIEW tiercrawl_site.outcomes AS
 SELECT page.url,
    page.state AS outcome,
    page.reason,
    page.detail,
    page.status_code,
    page.tier,
    page.depth,
    referrer.url AS referrer
   FROM (tiercrawl_site.pages page
     LEFT JOIN tiercrawl_site.pages referrer ON ((referrer.id = page.referrer)))
  WHERE (page.url <> ''::text);
ALTER TABLE tiercrawl_site.pages ALTER COLUMN turn ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME tiercrawl_site.pages_turn_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE tiercrawl_site.records (
    "position" bigint NOT NULL,
    page bigint NOT NULL,
    ordinal integer NOT NULL,
    data text NOT NULL
);
ALTER TABLE tiercrawl_site.records ALTER COLUMN "position" ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME tiercrawl_site.records_position_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE VIEW tiercrawl_site.results AS
 SELECT records."position",
    pages.url,
    records.ordinal,
    tiercrawl_site.as_jsonb(records.data) AS record
   FROM (tiercrawl_site.records
     JOIN tiercrawl_site.pages ON ((pages.turn = records.page)));
CREATE TABLE tiercrawl_site.templates (
    id bigint NOT NULL,
    tier text
);
CREATE TABLE tiercrawl_site.workers (
    id bigint NOT NULL,
    machine text NOT NULL,
    process integer NOT NULL,
    state text DEFAULT 'running'::text NOT NULL,
    serial bigint DEFAULT 0 NOT NULL,
    pages bigint DEFAULT 0 NOT NULL,
    hosts integer DEFAULT 0 NOT NULL,
    appetite integer,
    joined_at double precision DEFAULT tiercrawl_site.clock() NOT NULL,
    seen_at double precision DEFAULT tiercrawl_site.clock() NOT NULL,
    term double precision NOT NULL
);
INSERT INTO tiercrawl_site.bodies VALUES (1, '{"record": {"url": "http://127.0.0.1:32102/office", "final_url": "http://127.0.0.1:32102/office", "canonical_url": "http://127.0.0.1:32102/office", "fetched_at": "2026-12-29T04:25:50Z", "tier": "http", "status_code": 200, "duration_ms": 50, "content_hash": "sha256:59b28da8642d71e975911c084a8f119424461bd3f0c35121329118b8bb323bbc", "title": "Office", "metadata": {"content_type": "text/html", "body_bytes": 57, "redirects": [], "depth": 0, "referrer": null, "escalations": [], "columns": {"shelf": "upper"}}}, "headers": {"content-type": "text/html; charset=utf-8"}, "rendered": false}', '\x28b52ffd2039a50100a4023c21646f63747970652068746d6c3e3c7469746c653e4f66666963653c2f3c626f64793e3c683168313e02003bcb3186e904');
INSERT INTO tiercrawl_site.bodies VALUES (4, '{"record": {"url": "http://127.0.0.1:32100/", "final_url": "http://127.0.0.1:32100/", "canonical_url": "http://127.0.0.1:32100/", "fetched_at": "2026-12-29T04:25:50Z", "tier": "http", "status_code": 200, "duration_ms": 61, "content_hash": "sha256:0091c0e69e054c6b2e62d27434e388a4eb82ccc4bfc86bf36ac5148320801451", "title": "Shop", "metadata": {"content_type": "text/html", "body_bytes": 3157, "redirects": [], "depth": 0, "referrer": null, "escalations": []}}, "headers": {"content-type": "text/html; charset=utf-8"}, "rendered": false}', '\x28b52ffd60550bdd0900b2cf2f1e7037790089425e7e8246429808f65f554c64136ddb5a4a5aee27a9aaf00686c3f34e9f562aa56ee65dd4a89d6b8db1b5944aa99b79173162e75a636c2da552ea66de45bbceb5c6d85a4aa5d4cdbceb061d854a981c84967bb0073ad0c178cf19d05aa39bfa0a0522bf980837bf9808378b02260737862f98d2cd121e0169405512891b65e011f9d2cd2ba0f2122e163a0b6e163a0b86c3f3dc548289404338fc4034e0f38d1b9f2f8689bcf3e88c02fe494dd4e789acd178bad4c23400bc5ba861c4951424ad94a6038013a93512a840200421400862049f10ac00892111fc0109242fa947ab3889e0f19c422591086bd09ee0fe5020d36bea050545f2fcf0e702054c0498091280974766568c5d3d3b6071b4ed232cc1dd562da1ecb4300b0851d80410ed8c4d81c2d3dac06f46a902fcc962e29fa806');
INSERT INTO tiercrawl_site.bodies VALUES (16, '{"record": {"url": "http://127.0.0.1:32100/about", "final_url": "http://127.0.0.1:32100/about", "canonical_url": "http://127.0.0.1:32100/about", "fetched_at": "2026-12-29T04:25:50Z", "tier": "http", "status_code": 200, "duration_ms": 331, "content_hash": "sha256:8fcc2e7bf95592aa8a57c77ba09011aed45501646be7aff286fa2a02e5d0520b", "title": "About", "metadata": {"content_type": "text/html", "body_bytes": 55, "redirects": [], "depth": 1, "referrer": "http://127.0.0.1:32100/", "escalations": []}}, "headers": {"content-type": "text/html; charset=utf-8"}, "rendered": false}', '\x28b52ffd20379d010094023c21646f63747970652068746d6c3e3c7469746c653e41626f75743c2f3c626f64793e3c683168313e02003ac90986e904');
INSERT INTO tiercrawl_site.bodies VALUES (20, '{"record": {"url": "http://127.0.0.1:32100/list?page=1", "final_url": "http://127.0.0.1:32100/list?page=1", "canonical_url": "http://127.0.0.1:32100/list?page=1", "fetched_at": "2026-12-29T04:25:50Z", "tier": "http", "status_code": 200, "duration_ms": 334, "content_hash": "sha256:fa8beefb207863bf40d238f114eb5c34496fd889b37aa5f74bb670e392ab31e0", "title": "List 1", "metadata": {"content_type": "text/html", "body_bytes": 99, "redirects": [], "depth": 1, "referrer": "http://127.0.0.1:32100/", "escalations": []}}, "headers": {"content-type": "text/html; charset=utf-8"}, "rendered": false}', '\x28b52ffd2063bd02004205131980a96d0ac7176608a5f2b8ec9c8b00175ba4ed97009489010298e68ee8000b00a9218fc07bb129a8a089b5238a40ddc9c9f2f0ecd9c34419843377ecbd04a8fcf5433e7c4d8fe4c950c50502003bcb3186e904');
INSERT INTO tiercrawl_site.bodies VALUES (58, '{"record": {"url": "http://127.0.0.1:32100/lamps/34", "final_url": "http://127.0.0.1:32100/lamps/34", "canonical_url": "http://127.0.0.1:32100/lamps/34", "fetched_at": "2026-12-29T04:25:50Z", "tier": "http", "status_code": 200, "duration_ms": 77, "content_hash": "sha256:35644de29d258946a62bd8ff8a58af710b08ee935e8539dfc63d72279cb36ebf", "title": "Lamp 34", "metadata": {"content_type": "text/html", "body_bytes": 392, "redirects": [], "depth": 1, "referrer": "http://127.0.0.1:32100/", "escalations": []}}, "headers": {"content-type": "text/html; charset=utf-8"}, "rendered": false}', '\x28b52ffd6088008d040072ca1f1c70376d030088d224bb8d3e7683a51d15ba10446e6f3cccff06549d17d7ac0a17b15b050529a05a6f5685cb0ea186d825aae2c25a05e1116aec98d88bec447c2cdeb08b9e46e1e7e9a7a11cdffe310e9bf2465af4a5ef72fa69b5f1605675d22781633bc2211cbb845902231600703ecac0256a6d3b74f47972a271cdc0020400e0118a923c308d3cf75986e904');
INSERT INTO tiercrawl_site.bodies VALUES (59, '{"record": {"url": "http://127.0.0.1:32100/lamps/35", "final_url": "http://127.0.0.1:32100/lamps/35", "canonical_url": "http://127.0.0.1:32100/lamps/35", "fetched_at": "2026-12-29T04:25:50Z", "tier": "http", "status_code": 200, "duration_ms": 79, "content_hash": "sha256:041dd166605cd686d9f2a1ea69327bd6dd50abf2da568b53086600bb7ff3f48b", "title": "Lamp 35", "metadata": {"content_type": "text/html", "body_bytes": 392, "redirects": [], "depth": 1, "referrer": "http://127.0.0.1:32100/", "escalations": []}}, "headers": {"content-type": "text/html; charset=utf-8"}, "rendered": false}', '\x28b52ffd6088008d040072ca1f1c70376d030088d224bb8d3e7683a51d15ba10448e4a3dc8ff06549d17d7ac0a17b15b050529a05a6f5685cb0ea186d825aae2c25a05e1116aec98d88bec447c2cdeb08b9e46e1e7e9a7a11cdffe310e9bf2465af4a5ef72fa69b5f1605675d22781633bc2211cbb845902231600703ecac0256a6d3b74f47972a271cdc0020400e0118a923c308d3cf75986e904');
INSERT INTO tiercrawl_site.bodies VALUES (7, '{"record": {"url": "http://127.0.0.1:32106/", "final_url": "http://127.0.0.1:32107/", "canonical_url": "http://127.0.0.1:32107/", "fetched_at": "2026-12-29T04:25:50Z", "tier": "http", "status_code": 200, "duration_ms": 42, "content_hash": "sha256:5b9b0d8a68f920dd021970e2bef708c7b07b1342224788f0f7193ecfde2f2fcf", "title": "Latter", "metadata": {"content_type": "text/html", "body_bytes": 85, "redirects": ["http://127.0.0.1:32106/"], "depth": 0, "referrer": null, "escalations": []}}, "headers": {"content-type": "text/html; charset=utf-8"}, "rendered": false}', '\x28b52ffd205545020062440f15a0b70d28179e96e4fa4bbf55d0cde625d7a1543d2086e6ceb98b0e09e72e3a1214c96ae658b4e8711d35fcced96d04ccd4a88fc968b53c5613ea000f02003bcb3186e904');
INSERT INTO tiercrawl_site.counts VALUES ('done', 7);
INSERT INTO tiercrawl_site.hosts OVERRIDING SYSTEM VALUE VALUES ('127.0.0.1:32100', 2, 110132125990754, false, NULL, NULL);
INSERT INTO tiercrawl_site.hosts OVERRIDING SYSTEM VALUE VALUES ('127.0.0.1:32101', 3, 110132125990754, false, NULL, NULL);
INSERT INTO tiercrawl_site.hosts OVERRIDING SYSTEM VALUE VALUES ('127.0.0.1:32102', 1, 110132125990754, false, NULL, NULL);
INSERT INTO tiercrawl_site.hosts OVERRIDING SYSTEM VALUE VALUES ('127.0.0.1:32104', 4, 110132125990754, false, NULL, NULL);
INSERT INTO tiercrawl_site.hosts OVERRIDING SYSTEM VALUE VALUES ('127.0.0.1:32106', 5, 110132125990754, false, NULL, NULL);
INSERT INTO tiercrawl_site.hosts OVERRIDING SYSTEM VALUE VALUES ('127.0.0.1:32107', 6, 110132125990754, false, NULL, NULL);
INSERT INTO tiercrawl_site.hosts OVERRIDING SYSTEM VALUE VALUES ('127.0.0.1:32105', 15, NULL, true, NULL, NULL);
INSERT INTO tiercrawl_site.inputs VALUES (2, -3171580179374727158, 'http://127.0.0.1:32102/office', '{"shelf": "upper"}');
INSERT INTO tiercrawl_site.inputs VALUES (3, -723832103023074974, 'http://127.0.0.1:32102/ledger', '{"shelf": "lower"}');
INSERT INTO tiercrawl_site.inputs VALUES (4, -2021547547308080497, 'not a URL', '{"shelf": "none"}');
INSERT INTO tiercrawl_site.job VALUES (1, 7, NULL);
INSERT INTO tiercrawl_site.keys VALUES (7136827608875930932, 1);
INSERT INTO tiercrawl_site.keys VALUES (-1366011666304583544, 4);
INSERT INTO tiercrawl_site.keys VALUES (-6667346669465896854, 16);
INSERT INTO tiercrawl_site.keys VALUES (6791652724396930867, 20);
INSERT INTO tiercrawl_site.keys VALUES (8764642940993415145, 58);
INSERT INTO tiercrawl_site.keys VALUES (6790336869689430742, 59);
INSERT INTO tiercrawl_site.keys VALUES (758309364151269990, 7);
INSERT INTO tiercrawl_site.knowledge VALUES ('127.0.0.1:32100', 'backoff', '[651.703291771, [0, 0, ""]]', 1798518351.002432);
INSERT INTO tiercrawl_site.knowledge VALUES ('127.0.0.1:32100', 'health', '[651.703291771, {"http:": {"counts": [true, 0, 0], "times": [0, 0, 0], "closed": null}}]', 1798518351.002683);
INSERT INTO tiercrawl_site.knowledge VALUES ('127.0.0.1:32100', 'robots', '[651.703291771, {"http:": [87050.700088216, null]}]', 1798518351.002775);
INSERT INTO tiercrawl_site.knowledge VALUES ('127.0.0.1:32100', 'tiers', '[651.703291771, {"templates": [{"id": 2868917647448886622, "family": 4265196213033607995, "recalled": null, "seen": {"http": 36}, "audits": {"http": 0}, "passed": [], "lightpanda_misses": 0, "harmless": {}, "harmful": []}], "hostile": false}]', 1798518351.002837);
INSERT INTO tiercrawl_site.knowledge VALUES ('127.0.0.1:32101', 'backoff', '[651.703291771, [0.05, 1250.8278715267693, "HTTP 503"]]', 1798518351.002891);
INSERT INTO tiercrawl_site.knowledge VALUES ('127.0.0.1:32101', 'health', '[651.703291771, {"http:": {"counts": [true, 1, 0], "times": [650.732982318, 650.732982318, 0], "closed": null}}]', 1798518351.002964);
INSERT INTO tiercrawl_site.knowledge VALUES ('127.0.0.1:32101', 'robots', '[651.703291771, {"http:": [87050.700438546, ["Sitemap: http://127.0.0.1:32101/stock.xml", ["tiercrawl/0.1.0"]]]}]', 1798518351.003028);
INSERT INTO tiercrawl_site.knowledge VALUES ('127.0.0.1:32101', 'tiers', '[651.703291771, {"templates": [], "hostile": false}]', 1798518351.003079);
INSERT INTO tiercrawl_site.knowledge VALUES ('127.0.0.1:32102', 'backoff', '[651.703291771, [0, 0, ""]]', 1798518351.003129);
INSERT INTO tiercrawl_site.knowledge VALUES ('127.0.0.1:32102', 'health', '[651.703291771, {"http:": {"counts": [true, 0, 0], "times": [0, 0, 0], "closed": null}}]', 1798518351.003194);
INSERT INTO tiercrawl_site.knowledge VALUES ('127.0.0.1:32102', 'robots', '[651.703291771, {"http:": [87050.733603951, null]}]', 1798518351.003244);
INSERT INTO tiercrawl_site.knowledge VALUES ('127.0.0.1:32102', 'tiers', '[651.703291771, {"templates": [], "hostile": false}]', 1798518351.003291);
INSERT INTO tiercrawl_site.knowledge VALUES ('127.0.0.1:32104', 'backoff', '[651.703291771, [0, 0, ""]]', 1798518351.003339);
INSERT INTO tiercrawl_site.knowledge VALUES ('127.0.0.1:32104', 'health', '[651.703291771, {"http:": {"counts": [true, 0, 0], "times": [0, 0, 0], "closed": null}}]', 1798518351.003388);
INSERT INTO tiercrawl_site.knowledge VALUES ('127.0.0.1:32104', 'robots', '[651.703291771, {"http:": [87050.734385611, null]}]', 1798518351.004349);
INSERT INTO tiercrawl_site.knowledge VALUES ('127.0.0.1:32104', 'tiers', '[651.703291771, {"templates": [], "hostile": false}]', 1798518351.00443);
INSERT INTO tiercrawl_site.knowledge VALUES ('127.0.0.1:32106', 'backoff', '[651.703291771, [0, 0, ""]]', 1798518351.004487);
INSERT INTO tiercrawl_site.knowledge VALUES ('127.0.0.1:32106', 'health', '[651.703291771, {"http:": {"counts": [true, 0, 0], "times": [0, 0, 0], "closed": null}}]', 1798518351.00454);
INSERT INTO tiercrawl_site.knowledge VALUES ('127.0.0.1:32106', 'robots', '[651.703291771, {"http:": [87050.733661566, null]}]', 1798518351.00459);
INSERT INTO tiercrawl_site.knowledge VALUES ('127.0.0.1:32106', 'tiers', '[651.703291771, {"templates": [], "hostile": false}]', 1798518351.004639);
INSERT INTO tiercrawl_site.knowledge VALUES ('127.0.0.1:32107', 'backoff', '[651.703291771, [0, 0, ""]]', 1798518351.004689);
INSERT INTO tiercrawl_site.knowledge VALUES ('127.0.0.1:32107', 'health', '[651.703291771, {"http:": {"counts": [true, 0, 0], "times": [0, 0, 0], "closed": null}}]', 1798518351.004738);
INSERT INTO tiercrawl_site.knowledge VALUES ('127.0.0.1:32107', 'robots', '[651.703291771, {"http:": [87051.231015062, null]}]', 1798518351.004787);
INSERT INTO tiercrawl_site.knowledge VALUES ('127.0.0.1:32107', 'tiers', '[651.703291771, {"templates": [], "hostile": false}]', 1798518351.004837);
INSERT INTO tiercrawl_site.links VALUES (1, 0, 0, '\x');
INSERT INTO tiercrawl_site.links VALUES (4, 0, 46, '\xe808ce0ab8d20610c9209bd5adbc6fa242d6887d4d2b11b1497e2a60cb9c1ee9a063f785452d054a77d512517bc5503669835c292ceaa1ae9ce8ae70fa11145ab2bd4da0954b8c6a6662db5e3f0cc78f0162f85717a98e17799ff6380eb166f7b2457e835a484dbcfc3916c2293dc9da831af12ac76271007911609641fda7bcb171a9660f23cd69c0370dc94fa7bea7bb03dd89b5e3cf20e4d9b0f2ba04942962a2e9941c9757b721b394624112c46be3a7ca91ec5d8c6de0f87f61aa25a82e1998d80d2aaced707df2a3388c66b0f3f47d72a90e5abfb9d0a8c02bc1b81d363910bee0dcdc7d7e6f8e9973772701dc2e6d1e4c5e8a843dc32a5d4b10bbbc66f36fc684c795a8f80a1885c85a7fed7b9fe6e0756c47a1dd8a5db3d6c90e0a9212efc3c061631aff0f43c859b61079c3fa1167090a619113473610fc9f531b139ba46b17200f78e8dc310eb4ce262609129bae7313dcd2c5850d39ffafad8a872ee990b4641638762b67a1422bf593ff');
INSERT INTO tiercrawl_site.links VALUES (16, 0, 0, '\x');
INSERT INTO tiercrawl_site.links VALUES (20, 1, 1, '\xf2b47a81c76fffeff2b47a81c76fffef');
INSERT INTO tiercrawl_site.links VALUES (58, 0, 0, '\x');
INSERT INTO tiercrawl_site.links VALUES (59, 0, 0, '\x');
INSERT INTO tiercrawl_site.links VALUES (7, 0, 1, '\xe9a22ea94b27d13a');
INSERT INTO tiercrawl_site.news OVERRIDING SYSTEM VALUE VALUES (1, 110132125990754, 'zones', 'loopback', 'true');
INSERT INTO tiercrawl_site.news OVERRIDING SYSTEM VALUE VALUES (3, 110132125990754, 'pauses', '127.0.0.1:32101', '1798518950.0668728');
INSERT INTO tiercrawl_site.news OVERRIDING SYSTEM VALUE VALUES (4, 110132125990754, 'listed_origins', 'http://127.0.0.1:32102', '"Basic cmVhZGVyOm9wZW4="');
INSERT INTO tiercrawl_site.news OVERRIDING SYSTEM VALUE VALUES (5, 110132125990754, 'listed_origins', 'https://127.0.0.1:32102', '"Basic cmVhZGVyOm9wZW4="');
INSERT INTO tiercrawl_site.news OVERRIDING SYSTEM VALUE VALUES (7, 110132125990754, 'drift', '127.0.0.1:32100/', '{"name": [1, 1, 0, []], "price": [0, 0, 1, ["http://127.0.0.1:32100/"]]}');
INSERT INTO tiercrawl_site.news OVERRIDING SYSTEM VALUE VALUES (8, 110132125990754, 'drift', '127.0.0.1:32102 e2ce0099960f88bb', '{"name": [1, 1, 0, []], "price": [0, 0, 1, ["http://127.0.0.1:32102/office"]]}');
INSERT INTO tiercrawl_site.news OVERRIDING SYSTEM VALUE VALUES (9, 110132125990754, 'drift', '127.0.0.1:32102//*', '{"name": [1, 1, 0, []], "price": [0, 0, 1, ["http://127.0.0.1:32102/office"]]}');
INSERT INTO tiercrawl_site.news OVERRIDING SYSTEM VALUE VALUES (11, 110132125990754, 'drift', '127.0.0.1:32100 e2ce0099960f88bb', '{"name": [3, 3, 0, []], "price": [0, 0, 3, ["http://127.0.0.1:32100/", "http://127.0.0.1:32100/about", "http://127.0.0.1:32100/list?page=1"]]}');
INSERT INTO tiercrawl_site.news OVERRIDING SYSTEM VALUE VALUES (12, 110132125990754, 'drift', '127.0.0.1:32100//*', '{"name": [2, 2, 0, []], "price": [0, 0, 2, ["http://127.0.0.1:32100/about", "http://127.0.0.1:32100/list?page=1"]]}');
INSERT INTO tiercrawl_site.news OVERRIDING SYSTEM VALUE VALUES (13, 110132125990754, 'drift', '127.0.0.1:32100 2868917647448886622', '{"name": [2, 2, 0, []], "price": [0, 0, 2, ["http://127.0.0.1:32100/lamps/34", "http://127.0.0.1:32100/lamps/35"]]}');
INSERT INTO tiercrawl_site.news OVERRIDING SYSTEM VALUE VALUES (14, 110132125990754, 'drift', '127.0.0.1:32100/lamps/*', '{"name": [2, 2, 0, []], "price": [0, 0, 2, ["http://127.0.0.1:32100/lamps/34", "http://127.0.0.1:32100/lamps/35"]]}');
INSERT INTO tiercrawl_site.news OVERRIDING SYSTEM VALUE VALUES (15, 110132125990754, 'cookies', '127.0.0.1', '[{"name": "member", "value": "ada", "domain": "127.0.0.1", "path": "/", "expires": null, "secure": false, "http_only": false}]');
INSERT INTO tiercrawl_site.news OVERRIDING SYSTEM VALUE VALUES (16, 110132125990754, 'scope', 'http://127.0.0.1:32107/', 'true');
INSERT INTO tiercrawl_site.news OVERRIDING SYSTEM VALUE VALUES (17, 110132125990754, 'drift', '127.0.0.1:32107 e2ce0099960f88bb', '{"name": [1, 1, 0, []], "price": [0, 0, 1, ["http://127.0.0.1:32107/"]]}');
INSERT INTO tiercrawl_site.news OVERRIDING SYSTEM VALUE VALUES (18, 110132125990754, 'drift', '127.0.0.1:32107/', '{"name": [1, 1, 0, []], "price": [0, 0, 1, ["http://127.0.0.1:32107/"]]}');
INSERT INTO tiercrawl_site.notes VALUES ('job', 'meaning', '{"spider": "site", "seeds": ["http://127.0.0.1:32100/", "http://127.0.0.1:32101/", "http://127.0.0.1:32104/", "http://127.0.0.1:32106/"], "content": [], "urls": "list.csv", "crawl.sitemaps": ["http://127.0.0.1:32100/sitemap.xml", "http://127.0.0.1:32101/", "http://127.0.0.1:32106/"], "filters.exclude": ["/basket"], "paginate.selector": "a.next", "extract.name.selector": "h1", "extract.price.selector": ".price", "clean": [{"unique": {"fields": ["name"]}}]}');
INSERT INTO tiercrawl_site.notes VALUES ('job', 'limits', '{"body_size": 67108864, "media_size": 1048576, "redirects": 20, "url_length": 8192, "links_per_page": 100000, "sitemap_size": 268435456, "sitemap_nesting": 8, "path_repeats": 4, "barren_pages": 100, "retry_after": 3600, "outage": 600, "lease": 6.0, "depth": null, "max_pages": null}');
INSERT INTO tiercrawl_site.notes VALUES ('job', 'intervals', '{"interval": 86400, "min_interval": 60, "max_interval": 7776000}');
INSERT INTO tiercrawl_site.notes VALUES ('job', 'invocation', '["site", {"output": [{"path": "out.jsonl", "format": "jsonl"}], "job": "site", "config": "job.yaml"}, {}, "/FOLDER", "seeds: [http://127.0.0.1:32100/, http://127.0.0.1:32101/, http://127.0.0.1:32104/, http://127.0.0.1:32106/]\nurls: list.csv\ncrawl: {sitemaps: [http://127.0.0.1:32100/sitemap.xml, http://127.0.0.1:32101/, http://127.0.0.1:32106/]}\npaginate: a.next\nfilters: {exclude: [/basket]}\nextract: {name: h1, price: .price}\nclean: [{unique: [name]}]\nrouter: {audit: {first: 1}}\npoliteness: {rate_per_domain: off, concurrent_per_domain: 32}\nproxy: {list: proxies.txt}\nlimits: {lease: 6}\n"]');
INSERT INTO tiercrawl_site.notes VALUES ('job', 'started_at', '1798518349.8387814');
INSERT INTO tiercrawl_site.notes VALUES ('job', 'list', '{"digest": "cdfe6f8b9910ee13aeb72a34a5e618236d514822f1bb7d8ca1aaeec6bf93a8f5", "whole": true}');
INSERT INTO tiercrawl_site.notes VALUES ('job', 'seeded', 'true');
INSERT INTO tiercrawl_site.notes VALUES ('zones', 'loopback', 'true');
INSERT INTO tiercrawl_site.notes VALUES ('pauses', '127.0.0.1:32101', '1798518950.0668728');
INSERT INTO tiercrawl_site.notes VALUES ('listed_origins', 'http://127.0.0.1:32102', '"Basic cmVhZGVyOm9wZW4="');
INSERT INTO tiercrawl_site.notes VALUES ('listed_origins', 'https://127.0.0.1:32102', '"Basic cmVhZGVyOm9wZW4="');
INSERT INTO tiercrawl_site.notes VALUES ('drift', '127.0.0.1:32100/', '{"name": [1, 1, 0, []], "price": [0, 0, 1, ["http://127.0.0.1:32100/"]]}');
INSERT INTO tiercrawl_site.notes VALUES ('drift', '127.0.0.1:32102 e2ce0099960f88bb', '{"name": [1, 1, 0, []], "price": [0, 0, 1, ["http://127.0.0.1:32102/office"]]}');
INSERT INTO tiercrawl_site.notes VALUES ('drift', '127.0.0.1:32102//*', '{"name": [1, 1, 0, []], "price": [0, 0, 1, ["http://127.0.0.1:32102/office"]]}');
INSERT INTO tiercrawl_site.notes VALUES ('drift', '127.0.0.1:32100 e2ce0099960f88bb', '{"name": [3, 3, 0, []], "price": [0, 0, 3, ["http://127.0.0.1:32100/", "http://127.0.0.1:32100/about", "http://127.0.0.1:32100/list?page=1"]]}');
INSERT INTO tiercrawl_site.notes VALUES ('drift', '127.0.0.1:32100//*', '{"name": [2, 2, 0, []], "price": [0, 0, 2, ["http://127.0.0.1:32100/about", "http://127.0.0.1:32100/list?page=1"]]}');
INSERT INTO tiercrawl_site.notes VALUES ('drift', '127.0.0.1:32100 2868917647448886622', '{"name": [2, 2, 0, []], "price": [0, 0, 2, ["http://127.0.0.1:32100/lamps/34", "http://127.0.0.1:32100/lamps/35"]]}');
INSERT INTO tiercrawl_site.notes VALUES ('drift', '127.0.0.1:32100/lamps/*', '{"name": [2, 2, 0, []], "price": [0, 0, 2, ["http://127.0.0.1:32100/lamps/34", "http://127.0.0.1:32100/lamps/35"]]}');
INSERT INTO tiercrawl_site.notes VALUES ('job', 'witnesses', '["http://127.0.0.1:32107", "http://127.0.0.1:32104", "http://127.0.0.1:32106"]');
INSERT INTO tiercrawl_site.notes VALUES ('cookies', '127.0.0.1', '[{"name": "member", "value": "ada", "domain": "127.0.0.1", "path": "/", "expires": null, "secure": false, "http_only": false}]');
INSERT INTO tiercrawl_site.notes VALUES ('scope', 'http://127.0.0.1:32107/', 'true');
INSERT INTO tiercrawl_site.notes VALUES ('drift', '127.0.0.1:32107 e2ce0099960f88bb', '{"name": [1, 1, 0, []], "price": [0, 0, 1, ["http://127.0.0.1:32107/"]]}');
INSERT INTO tiercrawl_site.notes VALUES ('drift', '127.0.0.1:32107/', '{"name": [1, 1, 0, []], "price": [0, 0, 1, ["http://127.0.0.1:32107/"]]}');
INSERT INTO tiercrawl_site.notes VALUES ('outputs on machine', '/FOLDER/out.jsonl', '{"base": [0, 0, 0, 0], "marks": [[0, 0, 0, 0], [2125, 831190666, 4, 4]]}');
INSERT INTO tiercrawl_site.pages OVERRIDING SYSTEM VALUE VALUES (3, -2021547547308080497, 0, 0, NULL, 0, NULL, NULL, NULL, NULL, NULL, NULL, 0, 0, 0, NULL, NULL, NULL, 'not a URL', '', NULL, NULL, NULL, 'failed', 'invalid_url', 'line 4: this is not a URL', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO tiercrawl_site.pages OVERRIDING SYSTEM VALUE VALUES (2, -723832103023074974, 0, 1000000, NULL, 0, 110132125990754, NULL, NULL, NULL, NULL, NULL, 1, 0, 0, NULL, NULL, NULL, 'http://127.0.0.1:32102/ledger', '127.0.0.1:32102', NULL, NULL, '{"meta": {"tiercrawl_columns": {"shelf": "lower"}}}', 'leased', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO tiercrawl_site.pages OVERRIDING SYSTEM VALUE VALUES (5, 8964958606249888797, 0, 1000000, NULL, 1798518351.1413867, 110132125990754, NULL, NULL, NULL, NULL, NULL, 1, 1, 0, NULL, NULL, NULL, 'http://127.0.0.1:32101/', '127.0.0.1:32101', NULL, NULL, NULL, 'queued', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO tiercrawl_site.pages OVERRIDING SYSTEM VALUE VALUES (14, 7677594570771512754, 1, 0, 3599520954114716842, 0, NULL, NULL, NULL, NULL, NULL, NULL, 0, 0, 0, NULL, NULL, NULL, 'http://127.0.0.1:32100/basket', '127.0.0.1:32100', NULL, NULL, NULL, 'skipped', 'filtered', 'filters.exclude matches', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO tiercrawl_site.pages OVERRIDING SYSTEM VALUE VALUES (15, -30411206311188693, 1, 0, 3599520954114716842, 0, NULL, NULL, NULL, NULL, NULL, NULL, 0, 0, 0, NULL, NULL, NULL, 'http://127.0.0.1:32103/', '127.0.0.1:32103', NULL, NULL, NULL, 'skipped', 'out_of_scope', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO tiercrawl_site.pages OVERRIDING SYSTEM VALUE VALUES (9, 1391163783905013434, 0, 1000000, NULL, 1798518351.3149374, 110132125990754, NULL, NULL, NULL, NULL, NULL, 1, 1, 0, NULL, NULL, NULL, 'http://127.0.0.1:32101/robots.txt', '127.0.0.1:32101', NULL, NULL, '{"meta": {"tiercrawl_plain": true, "tiercrawl_nesting": 0, "download_maxsize": 268435456}, "callback": "parse_robots", "errback": "try_usual_paths"}', 'queued', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO tiercrawl_site.pages OVERRIDING SYSTEM VALUE VALUES (1, -3171580179374727158, 0, 1000000, NULL, 0, 110132125990754, NULL, 184956241392581564, NULL, NULL, 1798518350.11561, 1, 1, 0, 200, 57, 1, 'http://127.0.0.1:32102/office', '127.0.0.1:32102', NULL, NULL, '{"meta": {"tiercrawl_columns": {"shelf": "upper"}}, "headers": {"Authorization": ["Basic cmVhZGVyOm9wZW4="]}}', 'done', NULL, NULL, 'http', NULL, NULL, NULL, NULL, NULL, NULL, '{"price": 1}');
INSERT INTO tiercrawl_site.pages OVERRIDING SYSTEM VALUE VALUES (8, -2964928033709252127, 0, 1000000, NULL, 0, 110132125990754, NULL, NULL, NULL, NULL, 1798518350.1159575, 1, 1, 0, 200, 87, NULL, 'http://127.0.0.1:32100/sitemap.xml', '127.0.0.1:32100', NULL, NULL, '{"meta": {"tiercrawl_plain": true, "tiercrawl_nesting": 0, "download_maxsize": 268435456}, "callback": "parse_sitemap"}', 'read', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO tiercrawl_site.pages OVERRIDING SYSTEM VALUE VALUES (10, 6366263553617803774, 0, 1000000, NULL, 0, 110132125990754, NULL, NULL, NULL, NULL, 1798518350.115985, 1, 1, 0, 404, 65, NULL, 'http://127.0.0.1:32106/robots.txt', '127.0.0.1:32106', NULL, NULL, '{"meta": {"tiercrawl_plain": true, "tiercrawl_nesting": 0, "download_maxsize": 268435456}, "callback": "parse_robots", "errback": "try_usual_paths"}', 'skipped', 'bad_sitemap', 'looked here for a sitemap, and found none', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO tiercrawl_site.pages OVERRIDING SYSTEM VALUE VALUES (4, 3599520954114716842, 0, 1000000, NULL, 0, 110132125990754, NULL, 776049064209814609, NULL, NULL, 1798518350.1160152, 1, 1, 0, 200, 112, 1, 'http://127.0.0.1:32100/', '127.0.0.1:32100', NULL, NULL, NULL, 'done', NULL, NULL, 'http', NULL, NULL, NULL, NULL, NULL, NULL, '{"price": 1}');
INSERT INTO tiercrawl_site.pages OVERRIDING SYSTEM VALUE VALUES (24, -8086481139606527386, 1, 0, 3599520954114716842, 0, 110132125990754, NULL, NULL, NULL, NULL, NULL, 1, 0, 0, NULL, NULL, NULL, 'http://127.0.0.1:32100/lamps/0', '127.0.0.1:32100', NULL, NULL, NULL, 'leased', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO tiercrawl_site.pages OVERRIDING SYSTEM VALUE VALUES (17, -6741962662351265591, 1, 0, 3599520954114716842, 0, 110132125990754, NULL, NULL, NULL, NULL, NULL, 1, 0, 0, NULL, NULL, NULL, 'http://127.0.0.1:32100/copy', '127.0.0.1:32100', NULL, NULL, NULL, 'leased', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO tiercrawl_site.pages OVERRIDING SYSTEM VALUE VALUES (18, -5687717242573629886, 1, 0, 3599520954114716842, 0, 110132125990754, NULL, NULL, NULL, NULL, NULL, 1, 0, 0, NULL, NULL, NULL, 'http://127.0.0.1:32100/namesake', '127.0.0.1:32100', NULL, NULL, NULL, 'leased', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO tiercrawl_site.pages OVERRIDING SYSTEM VALUE VALUES (19, -1648708016265331127, 1, 0, 3599520954114716842, 0, 110132125990754, NULL, NULL, NULL, NULL, NULL, 1, 0, 0, NULL, NULL, NULL, 'http://127.0.0.1:32100/members', '127.0.0.1:32100', NULL, NULL, NULL, 'leased', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO tiercrawl_site.pages OVERRIDING SYSTEM VALUE VALUES (25, 1697480027290493441, 1, 0, 3599520954114716842, 0, 110132125990754, NULL, NULL, NULL, NULL, NULL, 1, 0, 0, NULL, NULL, NULL, 'http://127.0.0.1:32100/lamps/1', '127.0.0.1:32100', NULL, NULL, NULL, 'leased', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO tiercrawl_site.pages OVERRIDING SYSTEM VALUE VALUES (12, 2699300301201042779, 0, 1000000, -2964928033709252127, 0, 110132125990754, NULL, NULL, NULL, NULL, NULL, 1, 0, 0, NULL, NULL, NULL, 'http://127.0.0.1:32100/b.xml', '127.0.0.1:32100', NULL, NULL, '{"callback": "parse_sitemap", "meta": {"tiercrawl_plain": true, "tiercrawl_nesting": 1, "download_maxsize": 268435456}}', 'leased', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO tiercrawl_site.pages OVERRIDING SYSTEM VALUE VALUES (21, 3913845209616799095, 1, 0, 3599520954114716842, 0, 110132125990754, NULL, NULL, NULL, NULL, NULL, 1, 0, 0, NULL, NULL, NULL, 'http://127.0.0.1:32100/moved', '127.0.0.1:32100', NULL, NULL, NULL, 'leased', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO tiercrawl_site.pages OVERRIDING SYSTEM VALUE VALUES (13, 4579756934929301862, 0, 1000000, 6366263553617803774, 0, 110132125990754, NULL, NULL, NULL, NULL, NULL, 1, 0, 0, NULL, NULL, NULL, 'http://127.0.0.1:32106/sitemap.xml', '127.0.0.1:32106', NULL, NULL, '{"callback": "parse_sitemap", "errback": "try_usual_paths", "meta": {"tiercrawl_plain": true, "tiercrawl_nesting": 0, "download_maxsize": 268435456, "tiercrawl_guesses": {"$type": "tuple", "value": ["/sitemap_index.xml", "/sitemap-index.xml", "/wp-sitemap.xml", "/sitemap.xml.gz", "/sitemap.txt"]}}}', 'leased', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO tiercrawl_site.pages OVERRIDING SYSTEM VALUE VALUES (11, 1415564640655499578, 0, 1000000, -2964928033709252127, 0, 110132125990754, NULL, NULL, NULL, NULL, 1798518350.467588, 1, 1, 0, 200, 264, NULL, 'http://127.0.0.1:32100/a.xml', '127.0.0.1:32100', NULL, NULL, '{"callback": "parse_sitemap", "meta": {"tiercrawl_plain": true, "tiercrawl_nesting": 1, "download_maxsize": 268435456}}', 'read', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO tiercrawl_site.pages OVERRIDING SYSTEM VALUE VALUES (16, 1154842042364201192, 1, 0, 3599520954114716842, 0, 110132125990754, NULL, 502760500339167755, NULL, NULL, 1798518350.562324, 1, 1, 0, 200, 345, 1, 'http://127.0.0.1:32100/about', '127.0.0.1:32100', NULL, NULL, NULL, 'done', NULL, NULL, 'http', NULL, NULL, NULL, NULL, NULL, NULL, '{"price": 1}');
INSERT INTO tiercrawl_site.pages OVERRIDING SYSTEM VALUE VALUES (20, 5333719110313796512, 1, 0, 3599520954114716842, 0, 110132125990754, NULL, 843986102899126752, NULL, NULL, 1798518350.5625827, 1, 1, 0, 200, 346, 1, 'http://127.0.0.1:32100/list?page=1', '127.0.0.1:32100', NULL, NULL, NULL, 'done', NULL, NULL, 'http', NULL, NULL, NULL, NULL, NULL, NULL, '{"price": 1}');
INSERT INTO tiercrawl_site.pages OVERRIDING SYSTEM VALUE VALUES (22, -5863147764466285719, 1, 0, 3599520954114716842, 1798518351.3751605, 110132125990754, NULL, NULL, NULL, NULL, NULL, 2, 1, 0, NULL, NULL, NULL, 'http://127.0.0.1:32100/flaky', '127.0.0.1:32100', NULL, NULL, NULL, 'leased', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO tiercrawl_site.pages OVERRIDING SYSTEM VALUE VALUES (7, -5474370759255076905, 0, 1000000, NULL, 0, 110132125990754, NULL, 511509095190048719, NULL, 396299845512871309, 1798518350.5691648, 2, 1, 0, 200, 48, 1, 'http://127.0.0.1:32106/', '127.0.0.1:32106', NULL, NULL, NULL, 'done', NULL, NULL, 'http', NULL, NULL, NULL, NULL, NULL, NULL, '{"price": 1}');
INSERT INTO tiercrawl_site.pages OVERRIDING SYSTEM VALUE VALUES (6, 2548637069579796993, 0, 1000000, NULL, 0, 110132125990754, NULL, NULL, NULL, NULL, NULL, 1, 0, 0, NULL, NULL, NULL, 'http://127.0.0.1:32104/', '127.0.0.1:32105', '127.0.0.1:32104', '["http://127.0.0.1:32105/", "{\"meta\": {\"verbatim_url\": true, \"depth\": 0, \"tiercrawl_seed\": \"http://127.0.0.1:32104/\", \"_tiercrawl_login\": \"\", \"download_latency\": 1.4103652500000408, \"redirect_times\": 1, \"redirect_ttl\": 19, \"redirect_urls\": [\"http://127.0.0.1:32104/\"], \"redirect_reasons\": [301]}}", 1.4291495850000047, null]', NULL, 'queued', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO tiercrawl_site.pages OVERRIDING SYSTEM VALUE VALUES (50, -7923504334351671926, 1, 0, 3599520954114716842, 0, 110132125990754, NULL, NULL, NULL, NULL, NULL, 1, 0, 0, NULL, NULL, NULL, 'http://127.0.0.1:32100/lamps/26', '127.0.0.1:32100', NULL, NULL, NULL, 'leased', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO tiercrawl_site.pages OVERRIDING SYSTEM VALUE VALUES (32, -6359461662683220032, 1, 0, 3599520954114716842, 0, 110132125990754, NULL, NULL, NULL, NULL, NULL, 1, 0, 0, NULL, NULL, NULL, 'http://127.0.0.1:32100/lamps/8', '127.0.0.1:32100', NULL, NULL, NULL, 'leased', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO tiercrawl_site.pages OVERRIDING SYSTEM VALUE VALUES (35, -5235549892781694366, 1, 0, 3599520954114716842, 0, 110132125990754, NULL, NULL, NULL, NULL, NULL, 1, 0, 0, NULL, NULL, NULL, 'http://127.0.0.1:32100/lamps/11', '127.0.0.1:32100', NULL, NULL, NULL, 'leased', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO tiercrawl_site.pages OVERRIDING SYSTEM VALUE VALUES (41, -5062228437122253324, 1, 0, 3599520954114716842, 0, 110132125990754, NULL, NULL, NULL, NULL, NULL, 1, 0, 0, NULL, NULL, NULL, 'http://127.0.0.1:32100/lamps/17', '127.0.0.1:32100', NULL, NULL, NULL, 'leased', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO tiercrawl_site.pages OVERRIDING SYSTEM VALUE VALUES (27, -4878163267782031950, 1, 0, 3599520954114716842, 0, 110132125990754, NULL, NULL, NULL, NULL, NULL, 1, 0, 0, NULL, NULL, NULL, 'http://127.0.0.1:32100/lamps/3', '127.0.0.1:32100', NULL, NULL, NULL, 'leased', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO tiercrawl_site.pages OVERRIDING SYSTEM VALUE VALUES (30, -4852631615330840199, 1, 0, 3599520954114716842, 0, 110132125990754, NULL, NULL, NULL, NULL, NULL, 1, 0, 0, NULL, NULL, NULL, 'http://127.0.0.1:32100/lamps/6', '127.0.0.1:32100', NULL, NULL, NULL, 'leased', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO tiercrawl_site.pages OVERRIDING SYSTEM VALUE VALUES (52, -4361436388755225841, 1, 0, 3599520954114716842, 0, 110132125990754, NULL, NULL, NULL, NULL, NULL, 1, 0, 0, NULL, NULL, NULL, 'http://127.0.0.1:32100/lamps/28', '127.0.0.1:32100', NULL, NULL, NULL, 'leased', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO tiercrawl_site.pages OVERRIDING SYSTEM VALUE VALUES (57, -4192046327025198318, 1, 0, 3599520954114716842, 0, 110132125990754, NULL, NULL, NULL, NULL, NULL, 1, 0, 0, NULL, NULL, NULL, 'http://127.0.0.1:32100/lamps/33', '127.0.0.1:32100', NULL, NULL, NULL, 'leased', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO tiercrawl_site.pages OVERRIDING SYSTEM VALUE VALUES (28, -2681544853563229700, 1, 0, 3599520954114716842, 0, 110132125990754, NULL, NULL, NULL, NULL, NULL, 1, 0, 0, NULL, NULL, NULL, 'http://127.0.0.1:32100/lamps/4', '127.0.0.1:32100', NULL, NULL, NULL, 'leased', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO tiercrawl_site.pages OVERRIDING SYSTEM VALUE VALUES (44, -2593748516394660241, 1, 0, 3599520954114716842, 0, 110132125990754, NULL, NULL, NULL, NULL, NULL, 1, 0, 0, NULL, NULL, NULL, 'http://127.0.0.1:32100/lamps/20', '127.0.0.1:32100', NULL, NULL, NULL, 'leased', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO tiercrawl_site.pages OVERRIDING SYSTEM VALUE VALUES (49, -2476619788917348705, 1, 0, 3599520954114716842, 0, 110132125990754, NULL, NULL, NULL, NULL, NULL, 1, 0, 0, NULL, NULL, NULL, 'http://127.0.0.1:32100/lamps/25', '127.0.0.1:32100', NULL, NULL, NULL, 'leased', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO tiercrawl_site.pages OVERRIDING SYSTEM VALUE VALUES (55, -1695588629198691173, 1, 0, 3599520954114716842, 0, 110132125990754, NULL, NULL, NULL, NULL, NULL, 1, 0, 0, NULL, NULL, NULL, 'http://127.0.0.1:32100/lamps/31', '127.0.0.1:32100', NULL, NULL, NULL, 'leased', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO tiercrawl_site.pages OVERRIDING SYSTEM VALUE VALUES (40, -887096374160264579, 1, 0, 3599520954114716842, 0, 110132125990754, NULL, NULL, NULL, NULL, NULL, 1, 0, 0, NULL, NULL, NULL, 'http://127.0.0.1:32100/lamps/16', '127.0.0.1:32100', NULL, NULL, NULL, 'leased', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO tiercrawl_site.pages OVERRIDING SYSTEM VALUE VALUES (26, -619613224073519239, 1, 0, 3599520954114716842, 0, 110132125990754, NULL, NULL, NULL, NULL, NULL, 1, 0, 0, NULL, NULL, NULL, 'http://127.0.0.1:32100/lamps/2', '127.0.0.1:32100', NULL, NULL, NULL, 'leased', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO tiercrawl_site.pages OVERRIDING SYSTEM VALUE VALUES (47, -529008272057405453, 1, 0, 3599520954114716842, 0, 110132125990754, NULL, NULL, NULL, NULL, NULL, 1, 0, 0, NULL, NULL, NULL, 'http://127.0.0.1:32100/lamps/23', '127.0.0.1:32100', NULL, NULL, NULL, 'leased', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO tiercrawl_site.pages OVERRIDING SYSTEM VALUE VALUES (51, -64629973146407150, 1, 0, 3599520954114716842, 0, 110132125990754, NULL, NULL, NULL, NULL, NULL, 1, 0, 0, NULL, NULL, NULL, 'http://127.0.0.1:32100/lamps/27', '127.0.0.1:32100', NULL, NULL, NULL, 'leased', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO tiercrawl_site.pages OVERRIDING SYSTEM VALUE VALUES (58, -8679934360390398587, 1, 0, 3599520954114716842, 0, 110132125990754, 2868917647448886622, 449641052265213631, NULL, NULL, 1798518350.5626943, 1, 1, 0, 200, 84, 1, 'http://127.0.0.1:32100/lamps/34', '127.0.0.1:32100', NULL, NULL, NULL, 'done', NULL, NULL, 'http', NULL, NULL, NULL, NULL, NULL, NULL, '{"price": 1}');
INSERT INTO tiercrawl_site.pages OVERRIDING SYSTEM VALUE VALUES (29, 31915279926762115, 1, 0, 3599520954114716842, 0, 110132125990754, NULL, NULL, NULL, NULL, NULL, 1, 0, 0, NULL, NULL, NULL, 'http://127.0.0.1:32100/lamps/5', '127.0.0.1:32100', NULL, NULL, NULL, 'leased', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO tiercrawl_site.pages OVERRIDING SYSTEM VALUE VALUES (56, 659257064682303964, 1, 0, 3599520954114716842, 0, 110132125990754, NULL, NULL, NULL, NULL, NULL, 1, 0, 0, NULL, NULL, NULL, 'http://127.0.0.1:32100/lamps/32', '127.0.0.1:32100', NULL, NULL, NULL, 'leased', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO tiercrawl_site.pages OVERRIDING SYSTEM VALUE VALUES (54, 1376786057685644871, 1, 0, 3599520954114716842, 0, 110132125990754, NULL, NULL, NULL, NULL, NULL, 1, 0, 0, NULL, NULL, NULL, 'http://127.0.0.1:32100/lamps/30', '127.0.0.1:32100', NULL, NULL, NULL, 'leased', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO tiercrawl_site.pages OVERRIDING SYSTEM VALUE VALUES (53, 1410014854078992890, 1, 0, 3599520954114716842, 0, 110132125990754, NULL, NULL, NULL, NULL, NULL, 1, 0, 0, NULL, NULL, NULL, 'http://127.0.0.1:32100/lamps/29', '127.0.0.1:32100', NULL, NULL, NULL, 'leased', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO tiercrawl_site.pages OVERRIDING SYSTEM VALUE VALUES (33, 2364358698234348475, 1, 0, 3599520954114716842, 0, 110132125990754, NULL, NULL, NULL, NULL, NULL, 1, 0, 0, NULL, NULL, NULL, 'http://127.0.0.1:32100/lamps/9', '127.0.0.1:32100', NULL, NULL, NULL, 'leased', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO tiercrawl_site.pages OVERRIDING SYSTEM VALUE VALUES (34, 2996024853090327012, 1, 0, 3599520954114716842, 0, 110132125990754, NULL, NULL, NULL, NULL, NULL, 1, 0, 0, NULL, NULL, NULL, 'http://127.0.0.1:32100/lamps/10', '127.0.0.1:32100', NULL, NULL, NULL, 'leased', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO tiercrawl_site.pages OVERRIDING SYSTEM VALUE VALUES (38, 3361978535542520032, 1, 0, 3599520954114716842, 0, 110132125990754, NULL, NULL, NULL, NULL, NULL, 1, 0, 0, NULL, NULL, NULL, 'http://127.0.0.1:32100/lamps/14', '127.0.0.1:32100', NULL, NULL, NULL, 'leased', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO tiercrawl_site.pages OVERRIDING SYSTEM VALUE VALUES (42, 3899475992174962896, 1, 0, 3599520954114716842, 0, 110132125990754, NULL, NULL, NULL, NULL, NULL, 1, 0, 0, NULL, NULL, NULL, 'http://127.0.0.1:32100/lamps/18', '127.0.0.1:32100', NULL, NULL, NULL, 'leased', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO tiercrawl_site.pages OVERRIDING SYSTEM VALUE VALUES (45, 4432820070848032046, 1, 0, 3599520954114716842, 0, 110132125990754, NULL, NULL, NULL, NULL, NULL, 1, 0, 0, NULL, NULL, NULL, 'http://127.0.0.1:32100/lamps/21', '127.0.0.1:32100', NULL, NULL, NULL, 'leased', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO tiercrawl_site.pages OVERRIDING SYSTEM VALUE VALUES (46, 7402997566148520643, 1, 0, 3599520954114716842, 0, 110132125990754, NULL, NULL, NULL, NULL, NULL, 1, 0, 0, NULL, NULL, NULL, 'http://127.0.0.1:32100/lamps/22', '127.0.0.1:32100', NULL, NULL, NULL, 'leased', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO tiercrawl_site.pages OVERRIDING SYSTEM VALUE VALUES (31, 7623788293261980081, 1, 0, 3599520954114716842, 0, 110132125990754, NULL, NULL, NULL, NULL, NULL, 1, 0, 0, NULL, NULL, NULL, 'http://127.0.0.1:32100/lamps/7', '127.0.0.1:32100', NULL, NULL, NULL, 'leased', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO tiercrawl_site.pages OVERRIDING SYSTEM VALUE VALUES (36, 7765351729529664289, 1, 0, 3599520954114716842, 0, 110132125990754, NULL, NULL, NULL, NULL, NULL, 1, 0, 0, NULL, NULL, NULL, 'http://127.0.0.1:32100/lamps/12', '127.0.0.1:32100', NULL, NULL, NULL, 'leased', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO tiercrawl_site.pages OVERRIDING SYSTEM VALUE VALUES (37, 7893787517513279459, 1, 0, 3599520954114716842, 0, 110132125990754, NULL, NULL, NULL, NULL, NULL, 1, 0, 0, NULL, NULL, NULL, 'http://127.0.0.1:32100/lamps/13', '127.0.0.1:32100', NULL, NULL, NULL, 'leased', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO tiercrawl_site.pages OVERRIDING SYSTEM VALUE VALUES (39, 8137349398349256729, 1, 0, 3599520954114716842, 0, 110132125990754, NULL, NULL, NULL, NULL, NULL, 1, 0, 0, NULL, NULL, NULL, 'http://127.0.0.1:32100/lamps/15', '127.0.0.1:32100', NULL, NULL, NULL, 'leased', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO tiercrawl_site.pages OVERRIDING SYSTEM VALUE VALUES (48, 8929933664033511434, 1, 0, 3599520954114716842, 0, 110132125990754, NULL, NULL, NULL, NULL, NULL, 1, 0, 0, NULL, NULL, NULL, 'http://127.0.0.1:32100/lamps/24', '127.0.0.1:32100', NULL, NULL, NULL, 'leased', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO tiercrawl_site.pages OVERRIDING SYSTEM VALUE VALUES (43, 9114684062089220153, 1, 0, 3599520954114716842, 0, 110132125990754, NULL, NULL, NULL, NULL, NULL, 1, 0, 0, NULL, NULL, NULL, 'http://127.0.0.1:32100/lamps/19', '127.0.0.1:32100', NULL, NULL, NULL, 'leased', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO tiercrawl_site.pages OVERRIDING SYSTEM VALUE VALUES (23, 6490832730277734556, 1, 0, 3599520954114716842, 0, 110132125990754, NULL, NULL, NULL, NULL, 1798518350.4673996, 1, 1, 0, 404, 207, NULL, 'http://127.0.0.1:32100/gone', '127.0.0.1:32100', NULL, NULL, NULL, 'failed', 'http_status', 'HTTP 404', 'http', NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO tiercrawl_site.pages OVERRIDING SYSTEM VALUE VALUES (60, -2034478530331427568, 0, 0, 1415564640655499578, 0, 110132125990754, NULL, NULL, NULL, NULL, NULL, 1, 0, 0, NULL, NULL, NULL, 'http://127.0.0.1:32100/a', '127.0.0.1:32100', NULL, NULL, '{"meta": {"tiercrawl_sitemap": {"lastmod": "2020-01-02"}}}', 'leased', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO tiercrawl_site.pages OVERRIDING SYSTEM VALUE VALUES (59, 8518583316953229614, 1, 0, 3599520954114716842, 0, 110132125990754, 2868917647448886622, 605172005233489035, NULL, NULL, 1798518350.562829, 1, 1, 0, 200, 84, 1, 'http://127.0.0.1:32100/lamps/35', '127.0.0.1:32100', NULL, NULL, NULL, 'done', NULL, NULL, 'http', NULL, NULL, NULL, NULL, NULL, NULL, '{"price": 1}');
INSERT INTO tiercrawl_site.pages OVERRIDING SYSTEM VALUE VALUES (63, 396299845512871309, 0, 0, -5474370759255076905, 0, NULL, NULL, NULL, -5474370759255076905, NULL, NULL, 0, 0, 0, NULL, NULL, NULL, 'http://127.0.0.1:32107/', '127.0.0.1:32107', NULL, NULL, NULL, 'duplicate', 'redirect', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO tiercrawl_site.pages OVERRIDING SYSTEM VALUE VALUES (61, -1153080076922080014, 1, 0, 5333719110313796512, 0, 110132125990754, NULL, NULL, NULL, NULL, NULL, 1, 0, 0, NULL, NULL, NULL, 'http://127.0.0.1:32100/list?page=2', '127.0.0.1:32100', NULL, NULL, '{"meta": {"tiercrawl_earlier_pages": [-426404493163785131], "tiercrawl_streak": [1, 0]}}', 'leased', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO tiercrawl_site.pages OVERRIDING SYSTEM VALUE VALUES (62, 4238211930246783721, 1, 0, -5474370759255076905, 0, 110132125990754, NULL, NULL, NULL, NULL, NULL, 1, 0, 0, NULL, NULL, NULL, 'http://127.0.0.1:32107/inner', '127.0.0.1:32107', NULL, NULL, NULL, 'leased', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO tiercrawl_site.records OVERRIDING SYSTEM VALUE VALUES (1, 1, 0, '{"url": "http://127.0.0.1:32102/office", "final_url": "http://127.0.0.1:32102/office", "canonical_url": "http://127.0.0.1:32102/office", "fetched_at": "2026-12-29T04:25:50Z", "tier": "http", "status_code": 200, "duration_ms": 50, "content_hash": "sha256:59b28da8642d71e975911c084a8f119424461bd3f0c35121329118b8bb323bbc", "title": "Office", "extracted": {"name": "Office", "price": null}, "metadata": {"content_type": "text/html", "body_bytes": 57, "redirects": [], "depth": 0, "referrer": null, "escalations": [], "columns": {"shelf": "upper"}}}');
INSERT INTO tiercrawl_site.records OVERRIDING SYSTEM VALUE VALUES (2, 4, 0, '{"url": "http://127.0.0.1:32100/", "final_url": "http://127.0.0.1:32100/", "canonical_url": "http://127.0.0.1:32100/", "fetched_at": "2026-12-29T04:25:50Z", "tier": "http", "status_code": 200, "duration_ms": 61, "content_hash": "sha256:0091c0e69e054c6b2e62d27434e388a4eb82ccc4bfc86bf36ac5148320801451", "title": "Shop", "extracted": {"name": "Shop", "price": null}, "metadata": {"content_type": "text/html", "body_bytes": 3157, "redirects": [], "depth": 0, "referrer": null, "escalations": []}}');
INSERT INTO tiercrawl_site.records OVERRIDING SYSTEM VALUE VALUES (3, 16, 0, '{"url": "http://127.0.0.1:32100/about", "final_url": "http://127.0.0.1:32100/about", "canonical_url": "http://127.0.0.1:32100/about", "fetched_at": "2026-12-29T04:25:50Z", "tier": "http", "status_code": 200, "duration_ms": 331, "content_hash": "sha256:8fcc2e7bf95592aa8a57c77ba09011aed45501646be7aff286fa2a02e5d0520b", "title": "About", "extracted": {"name": "About", "price": null}, "metadata": {"content_type": "text/html", "body_bytes": 55, "redirects": [], "depth": 1, "referrer": "http://127.0.0.1:32100/", "escalations": []}}');
INSERT INTO tiercrawl_site.records OVERRIDING SYSTEM VALUE VALUES (4, 20, 0, '{"url": "http://127.0.0.1:32100/list?page=1", "final_url": "http://127.0.0.1:32100/list?page=1", "canonical_url": "http://127.0.0.1:32100/list?page=1", "fetched_at": "2026-12-29T04:25:50Z", "tier": "http", "status_code": 200, "duration_ms": 334, "content_hash": "sha256:fa8beefb207863bf40d238f114eb5c34496fd889b37aa5f74bb670e392ab31e0", "title": "List 1", "extracted": {"name": "List 1", "price": null}, "metadata": {"content_type": "text/html", "body_bytes": 99, "redirects": [], "depth": 1, "referrer": "http://127.0.0.1:32100/", "escalations": []}}');
INSERT INTO tiercrawl_site.records OVERRIDING SYSTEM VALUE VALUES (5, 58, 0, '{"url": "http://127.0.0.1:32100/lamps/34", "final_url": "http://127.0.0.1:32100/lamps/34", "canonical_url": "http://127.0.0.1:32100/lamps/34", "fetched_at": "2026-12-29T04:25:50Z", "tier": "http", "status_code": 200, "duration_ms": 77, "content_hash": "sha256:35644de29d258946a62bd8ff8a58af710b08ee935e8539dfc63d72279cb36ebf", "title": "Lamp 34", "extracted": {"name": "Lamp 34", "price": null}, "metadata": {"content_type": "text/html", "body_bytes": 392, "redirects": [], "depth": 1, "referrer": "http://127.0.0.1:32100/", "escalations": []}}');
INSERT INTO tiercrawl_site.records OVERRIDING SYSTEM VALUE VALUES (6, 59, 0, '{"url": "http://127.0.0.1:32100/lamps/35", "final_url": "http://127.0.0.1:32100/lamps/35", "canonical_url": "http://127.0.0.1:32100/lamps/35", "fetched_at": "2026-12-29T04:25:50Z", "tier": "http", "status_code": 200, "duration_ms": 79, "content_hash": "sha256:041dd166605cd686d9f2a1ea69327bd6dd50abf2da568b53086600bb7ff3f48b", "title": "Lamp 35", "extracted": {"name": "Lamp 35", "price": null}, "metadata": {"content_type": "text/html", "body_bytes": 392, "redirects": [], "depth": 1, "referrer": "http://127.0.0.1:32100/", "escalations": []}}');
INSERT INTO tiercrawl_site.records OVERRIDING SYSTEM VALUE VALUES (7, 7, 0, '{"url": "http://127.0.0.1:32106/", "final_url": "http://127.0.0.1:32107/", "canonical_url": "http://127.0.0.1:32107/", "fetched_at": "2026-12-29T04:25:50Z", "tier": "http", "status_code": 200, "duration_ms": 42, "content_hash": "sha256:5b9b0d8a68f920dd021970e2bef708c7b07b1342224788f0f7193ecfde2f2fcf", "title": "Latter", "extracted": {"name": "Latter", "price": null}, "metadata": {"content_type": "text/html", "body_bytes": 85, "redirects": ["http://127.0.0.1:32106/"], "depth": 0, "referrer": null, "escalations": []}}');
INSERT INTO tiercrawl_site.templates VALUES (2868917647448886622, NULL);
INSERT INTO tiercrawl_site.workers VALUES (110132125990754, 'machine', 22269, 'running', 24, 11, 6, 200, 1798518349.800281, 1798518351.316455, 6);
SELECT pg_catalog.setval('tiercrawl_site.changes_rowid_seq', 1, false);
SELECT pg_catalog.setval('tiercrawl_site.drops_rowid_seq', 1, false);
SELECT pg_catalog.setval('tiercrawl_site.hosts_turn_seq', 16, true);
SELECT pg_catalog.setval('tiercrawl_site.news_serial_seq', 18, true);
SELECT pg_catalog.setval('tiercrawl_site.pages_turn_seq', 63, true);
SELECT pg_catalog.setval('tiercrawl_site.records_position_seq', 7, true);
ALTER TABLE ONLY tiercrawl_site.bodies
    ADD CONSTRAINT bodies_pkey PRIMARY KEY (page);
ALTER TABLE ONLY tiercrawl_site.changes
    ADD CONSTRAINT changes_pkey PRIMARY KEY (rowid);
ALTER TABLE ONLY tiercrawl_site.counts
    ADD CONSTRAINT counts_pkey PRIMARY KEY (name);
ALTER TABLE ONLY tiercrawl_site.drops
    ADD CONSTRAINT drops_pkey PRIMARY KEY (rowid);
ALTER TABLE ONLY tiercrawl_site.hosts
    ADD CONSTRAINT hosts_pkey PRIMARY KEY (name);
ALTER TABLE ONLY tiercrawl_site.inputs
    ADD CONSTRAINT inputs_pkey PRIMARY KEY (line);
ALTER TABLE ONLY tiercrawl_site.keys
    ADD CONSTRAINT keys_pkey PRIMARY KEY (key);
ALTER TABLE ONLY tiercrawl_site.knowledge
    ADD CONSTRAINT knowledge_pkey PRIMARY KEY (host, topic);
ALTER TABLE ONLY tiercrawl_site.links
    ADD CONSTRAINT links_pkey PRIMARY KEY (page);
ALTER TABLE ONLY tiercrawl_site.news
    ADD CONSTRAINT news_pkey PRIMARY KEY (serial);
ALTER TABLE ONLY tiercrawl_site.pages
    ADD CONSTRAINT pages_id_key UNIQUE (id);
ALTER TABLE ONLY tiercrawl_site.pages
    ADD CONSTRAINT pages_pkey PRIMARY KEY (turn);
ALTER TABLE ONLY tiercrawl_site.records
    ADD CONSTRAINT records_page_ordinal_key UNIQUE (page, ordinal);
ALTER TABLE ONLY tiercrawl_site.records
    ADD CONSTRAINT records_pkey PRIMARY KEY ("position");
ALTER TABLE ONLY tiercrawl_site.templates
    ADD CONSTRAINT templates_pkey PRIMARY KEY (id);
ALTER TABLE ONLY tiercrawl_site.workers
    ADD CONSTRAINT workers_pkey PRIMARY KEY (id);
CREATE INDEX by_content ON tiercrawl_site.pages USING btree (fingerprint) WHERE (fingerprint IS NOT NULL);
CREATE INDEX by_page ON tiercrawl_site.inputs USING btree (page);
CREATE INDEX by_template ON tiercrawl_site.pages USING btree (template, tier) WHERE (template IS NOT NULL);
CREATE INDEX by_twin ON tiercrawl_site.pages USING btree (twin) WHERE (twin IS NOT NULL);
CREATE INDEX drops_by_page ON tiercrawl_site.drops USING btree (page);
CREATE INDEX held ON tiercrawl_site.hosts USING btree (worker, waiting) WHERE (worker IS NOT NULL);
CREATE INDEX keys_by_page ON tiercrawl_site.keys USING btree (page);
CREATE INDEX leases ON tiercrawl_site.pages USING btree (worker) WHERE (state = 'leased'::text);
CREATE INDEX needed ON tiercrawl_site.hosts USING btree (needed_by) WHERE (needed_by IS NOT NULL);
CREATE INDEX news_by_key ON tiercrawl_site.news USING hash (key);
CREATE INDEX notes_by_key ON tiercrawl_site.notes USING hash (key);
CREATE INDEX notes_by_kind ON tiercrawl_site.notes USING btree (kind);
CREATE INDEX queue ON tiercrawl_site.pages USING btree (host, attempts, priority DESC, turn) WHERE (state = 'queued'::text);
CREATE INDEX suspects ON tiercrawl_site.pages USING btree (turn) WHERE (state = 'suspect'::text);
CREATE INDEX undecided ON tiercrawl_site.templates USING btree (id) WHERE (tier IS NULL);
CREATE INDEX unheld ON tiercrawl_site.hosts USING btree (turn) WHERE ((worker IS NULL) AND waiting);
