-- Format version 1. Bodies and records are MessagePack, and times are microseconds since 1970.

-- What producers said: these three tables are never changed, but for a retraction or the expiry of results.
-- `import` is the first that brought a claim, or 0 for an event sent by itself. `also` is the last to repeat it.
CREATE TABLE claims (
    scope  TEXT NOT NULL,
    at     INTEGER NOT NULL,
    digest INTEGER NOT NULL,
    head   BLOB NOT NULL,
    shape  BLOB NOT NULL,
    import INTEGER NOT NULL,
    also   INTEGER,
    PRIMARY KEY (scope, at, digest)
) STRICT, WITHOUT ROWID;

-- A claim's mentions and flows. Most runs of a job have the same.
CREATE TABLE shapes (
    digest BLOB NOT NULL UNIQUE,
    body   BLOB NOT NULL
) STRICT;

-- `said` is the name in the claim, or empty if the rules leave that as it is. `claim` is the claim's digest.
CREATE TABLE results (
    name    TEXT NOT NULL,
    series  TEXT NOT NULL,
    at      INTEGER NOT NULL,
    outcome INTEGER NOT NULL,
    run     TEXT NOT NULL,
    claim   INTEGER NOT NULL,
    said    TEXT NOT NULL,
    body    BLOB NOT NULL,
    PRIMARY KEY (name, series, at, outcome, run, claim, said)
) STRICT, WITHOUT ROWID;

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
    scope   TEXT NOT NULL,
    id      TEXT NOT NULL,
    first   INTEGER NOT NULL,
    version TEXT,
    exact   INTEGER NOT NULL,
    PRIMARY KEY (scope, id)
) STRICT, WITHOUT ROWID;
CREATE INDEX runs_by_version ON runs (scope, version, first) WHERE version IS NOT NULL;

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
