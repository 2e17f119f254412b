-- Format version 1. Bodies and records are MessagePack, and times are microseconds since 1970.
-- A key is the XXH3 of a text. Each event lands on a page of its own in every index, and with long entries it would
-- often split that page and rewrite its neighbours too.

-- What producers said: these three tables are never changed, but for a retraction or the expiry of results.
-- `import` is the first that brought a claim, or 0 for an event sent by itself. `also` is the last to repeat it.
CREATE TABLE claims (
    scope_key INTEGER NOT NULL,
    at        INTEGER NOT NULL,
    digest    INTEGER NOT NULL,
    scope     TEXT NOT NULL,
    head      BLOB NOT NULL,
    shape     BLOB NOT NULL,
    import    INTEGER NOT NULL,
    also      INTEGER,
    UNIQUE (scope_key, at, digest)
) STRICT;

-- A claim's mentions and flows. Most runs of a job have the same.
CREATE TABLE shapes (
    digest BLOB NOT NULL UNIQUE,
    body   BLOB NOT NULL
) STRICT;

-- `said` is the name in the claim, and `name_key` is of what the rules make of that. `claim` is the claim's digest.
CREATE TABLE results (
    name_key   INTEGER NOT NULL,
    series_key INTEGER NOT NULL,
    at         INTEGER NOT NULL,
    outcome    INTEGER NOT NULL,
    run_start  BLOB NOT NULL,
    claim      INTEGER NOT NULL,
    said       TEXT NOT NULL,
    body       BLOB NOT NULL
) STRICT;
CREATE INDEX results_in_order ON results (name_key, series_key, at, outcome, run_start, claim);

-- What the store's owners said.
CREATE TABLE imports (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    at     INTEGER NOT NULL,
    label  TEXT NOT NULL
) STRICT;

CREATE TABLE separations (
    one   TEXT NOT NULL,
    other TEXT NOT NULL,
    PRIMARY KEY (one, other)
) STRICT, WITHOUT ROWID;

-- One row. `revision` counts writes, and results from before `horizon` have expired.
CREATE TABLE state (
    revision INTEGER NOT NULL,
    horizon  INTEGER,
    rules    BLOB
) STRICT;
INSERT INTO state VALUES (0, NULL, NULL);

-- All else can be made again from those.
CREATE TABLE runs (
    scope_key INTEGER NOT NULL,
    id_key    INTEGER NOT NULL,
    first     INTEGER NOT NULL,
    version   TEXT,
    exact     INTEGER NOT NULL,
    PRIMARY KEY (scope_key, id_key)
) STRICT, WITHOUT ROWID;

-- When each version's first run began.
CREATE TABLE births (
    scope_key INTEGER NOT NULL,
    version   TEXT NOT NULL,
    first     INTEGER NOT NULL,
    PRIMARY KEY (scope_key, version)
) STRICT, WITHOUT ROWID;

-- Those that a statement has had before its present one.
CREATE TABLE descriptions (
    scope TEXT NOT NULL,
    name  TEXT NOT NULL,
    since INTEGER NOT NULL,
    body  BLOB NOT NULL,
    UNIQUE (scope, name, since)
) STRICT;

CREATE TABLE statements (
    name     TEXT NOT NULL,
    scope    TEXT NOT NULL,
    hostless TEXT,
    body     BLOB NOT NULL,
    UNIQUE (name, scope)
) STRICT;
CREATE INDEX statements_by_scope ON statements (scope);
CREATE INDEX statements_by_hostless ON statements (hostless, name) WHERE hostless IS NOT NULL;

CREATE TABLE aliases (
    name  TEXT PRIMARY KEY,
    asset TEXT NOT NULL
) STRICT, WITHOUT ROWID;
CREATE INDEX aliases_by_asset ON aliases (asset);

-- The outbox: each asset's whole state, under a sequence number that grows whenever it is rewritten.
-- A null record says that the id has become an alias, or was retracted.
CREATE TABLE assets (
    sequence INTEGER PRIMARY KEY AUTOINCREMENT,
    id       TEXT NOT NULL UNIQUE,
    record   BLOB
) STRICT;

-- The last row of the outbox after each write, with a random token. Neo4j keeps the token of what it has taken, which
-- tells this history from that of another file, or of a backup that has gone its own way.
CREATE TABLE writes (
    sequence INTEGER PRIMARY KEY,
    token    INTEGER NOT NULL
) STRICT;
