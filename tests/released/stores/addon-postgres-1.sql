-- Made at 1798518353 by tests/released/make_dumps.py. It is never edited.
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
CREATE SCHEMA tiercrawl_addon;
COMMENT ON SCHEMA tiercrawl_addon IS 'A tiercrawl job';
CREATE FUNCTION tiercrawl_addon.as_jsonb(data text) RETURNS jsonb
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
CREATE FUNCTION tiercrawl_addon.clock() RETURNS double precision
    LANGUAGE sql
    AS $$SELECT extract(epoch FROM clock_timestamp())::float8$$;
CREATE FUNCTION tiercrawl_addon.iif(boolean, anycompatible, anycompatible) RETURNS anycompatible
    LANGUAGE sql IMMUTABLE
    AS $_$SELECT CASE WHEN $1 THEN $2 ELSE $3 END$_$;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE tiercrawl_addon.bodies (
    page bigint NOT NULL,
    envelope text NOT NULL,
    body bytea NOT NULL
);
ALTER TABLE ONLY tiercrawl_addon.bodies ALTER COLUMN body SET STORAGE EXTERNAL;
CREATE TABLE tiercrawl_addon.changes (
    rowid bigint NOT NULL,
    page bigint NOT NULL,
    field text,
    old text,
    new text
);
ALTER TABLE tiercrawl_addon.changes ALTER COLUMN rowid ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME tiercrawl_addon.changes_rowid_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE tiercrawl_addon.counts (
    name text NOT NULL,
    value bigint NOT NULL
);
CREATE TABLE tiercrawl_addon.drops (
    rowid bigint NOT NULL,
    page bigint NOT NULL,
    cause text NOT NULL,
    key bigint
);
ALTER TABLE tiercrawl_addon.drops ALTER COLUMN rowid ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME tiercrawl_addon.drops_rowid_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE tiercrawl_addon.hosts (
    name text NOT NULL COLLATE pg_catalog."C",
    turn bigint NOT NULL,
    worker bigint,
    waiting boolean NOT NULL,
    needed_by bigint,
    freed_at double precision
);
ALTER TABLE tiercrawl_addon.hosts ALTER COLUMN turn ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME tiercrawl_addon.hosts_turn_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE tiercrawl_addon.inputs (
    line bigint NOT NULL,
    page bigint NOT NULL,
    text text NOT NULL,
    columns text
);
CREATE TABLE tiercrawl_addon.job (
    layout integer NOT NULL,
    version bigint NOT NULL,
    opener bigint
);
CREATE TABLE tiercrawl_addon.keys (
    key bigint NOT NULL,
    page bigint NOT NULL
);
CREATE TABLE tiercrawl_addon.knowledge (
    host text NOT NULL COLLATE pg_catalog."C",
    topic text NOT NULL,
    value text NOT NULL,
    saved_at double precision DEFAULT tiercrawl_addon.clock() NOT NULL
);
CREATE TABLE tiercrawl_addon.links (
    page bigint NOT NULL,
    free integer NOT NULL,
    followed integer NOT NULL,
    targets bytea NOT NULL
);
ALTER TABLE ONLY tiercrawl_addon.links ALTER COLUMN targets SET STORAGE EXTERNAL;
CREATE TABLE tiercrawl_addon.news (
    serial bigint NOT NULL,
    worker bigint NOT NULL,
    kind text NOT NULL,
    key text NOT NULL,
    value text NOT NULL
);
ALTER TABLE tiercrawl_addon.news ALTER COLUMN serial ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME tiercrawl_addon.news_serial_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE tiercrawl_addon.notes (
    kind text NOT NULL,
    key text NOT NULL,
    value text NOT NULL
);
CREATE TABLE tiercrawl_addon.pages (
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
CREATE VIEW tiercrawl_addon.outcomes AS
 SELECT page.url,
    page.state AS outcome,
    page.reason,
    page.detail,
    page.status_code,
    page.tier,
    page.depth,
    referrer.url AS referrer
   FROM (tiercrawl_addon.pages page
     LEFT JOIN tiercrawl_addon.pages referrer ON ((referrer.id = page.referrer)))
  WHERE (page.url <> ''::text);
ALTER TABLE tiercrawl_addon.pages ALTER COLUMN turn ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME tiercrawl_addon.pages_turn_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE tiercrawl_addon.records (
    "position" bigint NOT NULL,
    page bigint NOT NULL,
    ordinal integer NOT NULL,
    data text NOT NULL
);
ALTER TABLE tiercrawl_addon.records ALTER COLUMN "position" ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME tiercrawl_addon.records_position_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE VIEW tiercrawl_addon.results AS
 SELECT records."position",
    pages.url,
    records.ordinal,
    tiercrawl_addon.as_jsonb(records.data) AS record
   FROM (tiercrawl_addon.records
     JOIN tiercrawl_addon.pages ON ((pages.turn = records.page)));
CREATE TABLE tiercrawl_addon.templates (
    id bigint NOT NULL,
    tier text
);
CREATE TABLE tiercrawl_addon.workers (
    id bigint NOT NULL,
    machine text NOT NULL,
    process integer NOT NULL,
    state text DEFAULT 'running'::text NOT NULL,
    serial bigint DEFAULT 0 NOT NULL,
    pages bigint DEFAULT 0 NOT NULL,
    hosts integer DEFAULT 0 NOT NULL,
    appetite integer,
    joined_at double precision DEFAULT tiercrawl_addon.clock() NOT NULL,
    seen_at double precision DEFAULT tiercrawl_addon.clock() NOT NULL,
    term double precision NOT NULL
);
INSERT INTO tiercrawl_addon.counts VALUES ('done', 2);
INSERT INTO tiercrawl_addon.hosts OVERRIDING SYSTEM VALUE VALUES ('127.0.0.1:32100', 1, 251572890454107, false, NULL, NULL);
INSERT INTO tiercrawl_addon.job VALUES (1, 4, NULL);
INSERT INTO tiercrawl_addon.news OVERRIDING SYSTEM VALUE VALUES (1, 251572890454107, 'zones', 'loopback', 'true');
INSERT INTO tiercrawl_addon.news OVERRIDING SYSTEM VALUE VALUES (3, 251572890454107, 'cookies', '127.0.0.1', '[{"name": "member", "value": "ada", "domain": "127.0.0.1", "path": "/", "expires": null, "secure": false, "http_only": false}]');
INSERT INTO tiercrawl_addon.notes VALUES ('job', 'meaning', '{"spider": "lamps", "seeds": [], "content": []}');
INSERT INTO tiercrawl_addon.notes VALUES ('job', 'limits', '{"body_size": 1073741824, "media_size": 1073741824, "redirects": 20, "url_length": 8192, "links_per_page": 100000, "sitemap_size": 268435456, "sitemap_nesting": 8, "path_repeats": 4, "barren_pages": 100, "retry_after": 3600, "outage": 600, "lease": 30, "depth": null, "max_pages": null}');
INSERT INTO tiercrawl_addon.notes VALUES ('job', 'intervals', '{"interval": 86400, "min_interval": 60, "max_interval": 7776000}');
INSERT INTO tiercrawl_addon.notes VALUES ('job', 'started_at', '1798518353.2726119');
INSERT INTO tiercrawl_addon.notes VALUES ('job', '_item_classes', 'true');
INSERT INTO tiercrawl_addon.notes VALUES ('zones', 'loopback', 'true');
INSERT INTO tiercrawl_addon.notes VALUES ('job', 'seeded', 'true');
INSERT INTO tiercrawl_addon.notes VALUES ('job', 'witnesses', '["http://127.0.0.1:32100"]');
INSERT INTO tiercrawl_addon.notes VALUES ('cookies', '127.0.0.1', '[{"name": "member", "value": "ada", "domain": "127.0.0.1", "path": "/", "expires": null, "secure": false, "http_only": false}]');
INSERT INTO tiercrawl_addon.pages OVERRIDING SYSTEM VALUE VALUES (2, 3118157949818288566, 0, 0, NULL, 0, NULL, NULL, NULL, NULL, NULL, NULL, 0, 0, 0, NULL, NULL, NULL, '', '', NULL, NULL, NULL, 'read', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO tiercrawl_addon.pages OVERRIDING SYSTEM VALUE VALUES (1, 7516088626613145482, 0, 1000000, NULL, 0, 251572890454107, NULL, NULL, NULL, NULL, 1798518353.3716898, 1, 1, 0, 200, 11, NULL, 'http://127.0.0.1:32100/', '127.0.0.1:32100', NULL, NULL, '{"meta": {"is_start_request": true}}', 'done', NULL, NULL, 'http', NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO tiercrawl_addon.pages OVERRIDING SYSTEM VALUE VALUES (10, -8512304478561878084, 1, 0, 7516088626613145482, 0, 251572890454107, NULL, NULL, NULL, NULL, NULL, 1, 0, 0, NULL, NULL, NULL, 'http://127.0.0.1:32100/lamps/0', '127.0.0.1:32100', NULL, NULL, '{"callback": "parse_price", "headers": {"Referer": ["http://127.0.0.1:32100/"]}, "meta": {"tiercrawl_tier": "lightpanda", "depth": 1}}', 'leased', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO tiercrawl_addon.pages OVERRIDING SYSTEM VALUE VALUES (11, -6013504468325395121, 1, 0, 7516088626613145482, 0, 251572890454107, NULL, NULL, NULL, NULL, NULL, 1, 0, 0, NULL, NULL, NULL, 'http://127.0.0.1:32100/order', '127.0.0.1:32100', NULL, NULL, '{"body": {"$type": "bytes", "value": "Y291bnQ9Mg=="}, "cb_kwargs": {"lamp": {"$type": "item", "class": "lamp_project:Lamp", "value": {"name": "form"}}}, "callback": "parse_lamp", "method": "POST", "headers": {"Referer": ["http://127.0.0.1:32100/"]}, "meta": {"depth": 1}}', 'leased', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO tiercrawl_addon.pages OVERRIDING SYSTEM VALUE VALUES (4, -4086220805290259239, 1, 0, 7516088626613145482, 0, 251572890454107, NULL, NULL, NULL, NULL, NULL, 1, 0, 0, NULL, NULL, NULL, 'http://127.0.0.1:32100/moved', '127.0.0.1:32100', NULL, NULL, '{"cb_kwargs": {"lamp": {"$type": "item", "class": "lamp_project:Lamp", "value": {"name": "redirected"}}}, "callback": "parse_lamp", "headers": {"Referer": ["http://127.0.0.1:32100/"]}, "meta": {"depth": 1}}', 'leased', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO tiercrawl_addon.pages OVERRIDING SYSTEM VALUE VALUES (12, -3637424167736752169, 1, 0, 7516088626613145482, 0, 251572890454107, NULL, NULL, NULL, NULL, NULL, 1, 0, 0, NULL, NULL, NULL, 'http://127.0.0.1:32100/order', '127.0.0.1:32100', NULL, NULL, '{"body": {"$type": "bytes", "value": "eyJjb3VudCI6IDN9"}, "cb_kwargs": {"lamp": {"$type": "item", "class": "lamp_project:Lamp", "value": {"name": "json"}}}, "callback": "parse_lamp", "method": "POST", "headers": {"Content-Type": ["application/json"], "Accept": ["application/json, text/javascript, */*; q=0.01"], "Referer": ["http://127.0.0.1:32100/"]}, "meta": {"depth": 1}, "class": "scrapy.http.request.json_request:JsonRequest", "dumps_kwargs": {"sort_keys": true}}', 'leased', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO tiercrawl_addon.pages OVERRIDING SYSTEM VALUE VALUES (8, -2083040551694734191, 1, 5, 7516088626613145482, 0, 251572890454107, NULL, NULL, NULL, NULL, NULL, 1, 0, 0, NULL, NULL, NULL, 'http://127.0.0.1:32100/b', '127.0.0.1:32100', NULL, NULL, '{"cb_kwargs": {"tuple": {"$type": "tuple", "value": [1, "a"]}, "set": {"$type": "set", "value": [2]}, "frozenset": {"$type": "frozenset", "value": [3]}, "bytes": {"$type": "bytes", "value": "AP8="}, "date": {"$type": "date", "value": "2020-01-02"}, "time": {"$type": "time", "value": "03:04:00"}, "datetime": {"$type": "datetime", "value": "2020-01-02 03:04:00"}, "decimal": {"$type": "Decimal", "value": "1.50"}, "dict": {"$type": "dict", "value": [[1, null]]}}, "flags": ["marked"], "callback": "parse_values", "headers": {"Referer": ["http://127.0.0.1:32100/"]}, "meta": {"depth": 1}}', 'leased', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO tiercrawl_addon.pages OVERRIDING SYSTEM VALUE VALUES (9, -1363111056666539568, 1, 0, 7516088626613145482, 0, 251572890454107, NULL, NULL, NULL, NULL, NULL, 1, 0, 0, NULL, NULL, NULL, 'http://127.0.0.1:32100/gone', '127.0.0.1:32100', NULL, NULL, '{"errback": "failed", "headers": {"Referer": ["http://127.0.0.1:32100/"]}, "meta": {"name": "errback", "depth": 1}}', 'leased', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO tiercrawl_addon.pages OVERRIDING SYSTEM VALUE VALUES (3, -1809589325654125196, 1, 0, 7516088626613145482, 0, 251572890454107, NULL, NULL, NULL, NULL, 1798518353.4905047, 1, 1, 0, 200, 78, NULL, 'http://127.0.0.1:32100/about', '127.0.0.1:32100', NULL, NULL, '{"cb_kwargs": {"lamp": {"$type": "item", "class": "lamp_project:Lamp", "value": {"name": "finished"}}}, "callback": "parse_lamp", "headers": {"Referer": ["http://127.0.0.1:32100/"]}, "meta": {"depth": 1}}', 'done', NULL, NULL, 'http', NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO tiercrawl_addon.pages OVERRIDING SYSTEM VALUE VALUES (6, -1048919183288730060, 1, 0, 7516088626613145482, 0, 251572890454107, NULL, NULL, NULL, NULL, NULL, 1, 0, 0, NULL, NULL, NULL, 'http://127.0.0.1:32100/members', '127.0.0.1:32100', NULL, NULL, '{"cb_kwargs": {"lamp": {"$type": "item", "class": "lamp_project:Lamp", "value": {"name": "cookie"}}}, "callback": "parse_lamp", "headers": {"Referer": ["http://127.0.0.1:32100/"]}, "meta": {"depth": 1}}', 'leased', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO tiercrawl_addon.pages OVERRIDING SYSTEM VALUE VALUES (5, -179225741687754174, 1, 0, 7516088626613145482, 0, 251572890454107, NULL, NULL, NULL, NULL, NULL, 1, 0, 0, NULL, NULL, NULL, 'http://127.0.0.1:32100/flaky', '127.0.0.1:32100', NULL, NULL, '{"cb_kwargs": {"lamp": {"$type": "item", "class": "lamp_project:Lamp", "value": {"name": "retried"}}}, "callback": "parse_lamp", "headers": {"Referer": ["http://127.0.0.1:32100/"]}, "meta": {"depth": 1}}', 'leased', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO tiercrawl_addon.pages OVERRIDING SYSTEM VALUE VALUES (7, 4717862316981056530, 1, 0, 7516088626613145482, 0, 251572890454107, NULL, NULL, NULL, NULL, NULL, 1, 0, 0, NULL, NULL, NULL, 'http://127.0.0.1:32100/a', '127.0.0.1:32100', NULL, NULL, '{"callback": "parse_offer", "headers": {"Referer": ["http://127.0.0.1:32100/"]}, "meta": {"offer": {"$type": "item", "class": "lamp_project:Offer", "value": {"name": "late", "price": {"$type": "Decimal", "value": "4.25"}}}, "depth": 1}}', 'leased', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO tiercrawl_addon.records OVERRIDING SYSTEM VALUE VALUES (1, 2, 0, '{"name": "start", "_item_classes": ["builtins.dict"]}');
INSERT INTO tiercrawl_addon.records OVERRIDING SYSTEM VALUE VALUES (2, 1, 0, '{"name": "early", "price": "9.50", "_item_classes": ["lamp_project.Offer"]}');
INSERT INTO tiercrawl_addon.records OVERRIDING SYSTEM VALUE VALUES (3, 3, 0, '{"name": "finished", "title": "About", "_item_classes": ["lamp_project.Lamp", "scrapy.item.Item", "collections.abc.MutableMapping", "collections.abc.Mapping", "collections.abc.Collection", "collections.abc.Sized", "collections.abc.Iterable", "collections.abc.Container", "scrapy.utils.trackref.object_ref"]}');
INSERT INTO tiercrawl_addon.workers VALUES (251572890454107, 'machine', 22355, 'running', 11, 2, 1, 32, 1798518353.242852, 1798518353.336993, 30);
SELECT pg_catalog.setval('tiercrawl_addon.changes_rowid_seq', 1, false);
SELECT pg_catalog.setval('tiercrawl_addon.drops_rowid_seq', 1, false);
SELECT pg_catalog.setval('tiercrawl_addon.hosts_turn_seq', 2, true);
SELECT pg_catalog.setval('tiercrawl_addon.news_serial_seq', 3, true);
SELECT pg_catalog.setval('tiercrawl_addon.pages_turn_seq', 12, true);
SELECT pg_catalog.setval('tiercrawl_addon.records_position_seq', 3, true);
ALTER TABLE ONLY tiercrawl_addon.bodies
    ADD CONSTRAINT bodies_pkey PRIMARY KEY (page);
ALTER TABLE ONLY tiercrawl_addon.changes
    ADD CONSTRAINT changes_pkey PRIMARY KEY (rowid);
ALTER TABLE ONLY tiercrawl_addon.counts
    ADD CONSTRAINT counts_pkey PRIMARY KEY (name);
ALTER TABLE ONLY tiercrawl_addon.drops
    ADD CONSTRAINT drops_pkey PRIMARY KEY (rowid);
ALTER TABLE ONLY tiercrawl_addon.hosts
    ADD CONSTRAINT hosts_pkey PRIMARY KEY (name);
ALTER TABLE ONLY tiercrawl_addon.inputs
    ADD CONSTRAINT inputs_pkey PRIMARY KEY (line);
ALTER TABLE ONLY tiercrawl_addon.keys
    ADD CONSTRAINT keys_pkey PRIMARY KEY (key);
ALTER TABLE ONLY tiercrawl_addon.knowledge
    ADD CONSTRAINT knowledge_pkey PRIMARY KEY (host, topic);
ALTER TABLE ONLY tiercrawl_addon.links
    ADD CONSTRAINT links_pkey PRIMARY KEY (page);
ALTER TABLE ONLY tiercrawl_addon.news
    ADD CONSTRAINT news_pkey PRIMARY KEY (serial);
ALTER TABLE ONLY tiercrawl_addon.pages
    ADD CONSTRAINT pages_id_key UNIQUE (id);
ALTER TABLE ONLY tiercrawl_addon.pages
    ADD CONSTRAINT pages_pkey PRIMARY KEY (turn);
ALTER TABLE ONLY tiercrawl_addon.records
    ADD CONSTRAINT records_page_ordinal_key UNIQUE (page, ordinal);
ALTER TABLE ONLY tiercrawl_addon.records
    ADD CONSTRAINT records_pkey PRIMARY KEY ("position");
ALTER TABLE ONLY tiercrawl_addon.templates
    ADD CONSTRAINT templates_pkey PRIMARY KEY (id);
ALTER TABLE ONLY tiercrawl_addon.workers
    ADD CONSTRAINT workers_pkey PRIMARY KEY (id);
CREATE INDEX by_content ON tiercrawl_addon.pages USING btree (fingerprint) WHERE (fingerprint IS NOT NULL);
CREATE INDEX by_page ON tiercrawl_addon.inputs USING btree (page);
CREATE INDEX by_template ON tiercrawl_addon.pages USING btree (template, tier) WHERE (template IS NOT NULL);
CREATE INDEX by_twin ON tiercrawl_addon.pages USING btree (twin) WHERE (twin IS NOT NULL);
CREATE INDEX drops_by_page ON tiercrawl_addon.drops USING btree (page);
CREATE INDEX held ON tiercrawl_addon.hosts USING btree (worker, waiting) WHERE (worker IS NOT NULL);
CREATE INDEX keys_by_page ON tiercrawl_addon.keys USING btree (page);
CREATE INDEX leases ON tiercrawl_addon.pages USING btree (worker) WHERE (state = 'leased'::text);
CREATE INDEX needed ON tiercrawl_addon.hosts USING btree (needed_by) WHERE (needed_by IS NOT NULL);
CREATE INDEX news_by_key ON tiercrawl_addon.news USING hash (key);
CREATE INDEX notes_by_key ON tiercrawl_addon.notes USING hash (key);
CREATE INDEX notes_by_kind ON tiercrawl_addon.notes USING btree (kind);
CREATE INDEX queue ON tiercrawl_addon.pages USING btree (host, attempts, priority DESC, turn) WHERE (state = 'queued'::text);
CREATE INDEX suspects ON tiercrawl_addon.pages USING btree (turn) WHERE (state = 'suspect'::text);
CREATE INDEX undecided ON tiercrawl_addon.templates USING btree (id) WHERE (tier IS NULL);
CREATE INDEX unheld ON tiercrawl_addon.hosts USING btree (turn) WHERE ((worker IS NULL) AND waiting);
