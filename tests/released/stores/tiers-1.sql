-- Made at 1798518360 by tests/released/make_dumps.py. It is never edited.
BEGIN TRANSACTION;
CREATE TABLE hostile (host TEXT PRIMARY KEY, until REAL) WITHOUT ROWID;
CREATE TABLE tallies (
        host TEXT, template INTEGER, tier TEXT,
        successes REAL, misses REAL, counted_at REAL, proven_at REAL,
        PRIMARY KEY (host, template, tier)
    ) WITHOUT ROWID;
INSERT INTO "tallies" VALUES('127.0.0.1:32100',2868917647448886622,'http',0.0,1.0,1.79851836055209136008e+09,1.79851836055209136008e+09);
INSERT INTO "tallies" VALUES('127.0.0.1:32100',2868917647448886622,'lightpanda',1.0,0.0,1.79851836055212283135e+09,1.79851836055212283135e+09);
CREATE INDEX tallies_by_age ON tallies (proven_at);
COMMIT;
PRAGMA user_version = 1;
