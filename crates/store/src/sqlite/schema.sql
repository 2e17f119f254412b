-- Format version 1. Bodies and records are MessagePack.

-- Never changed once written. All else can be made again from these.
CREATE TABLE claims (
    scope  TEXT NOT NULL,
    at     INTEGER NOT NULL,
    digest BLOB NOT NULL,
    body   BLOB NOT NULL,
    UNIQUE (scope, at, digest)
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
-- A null record says that the id has become an alias.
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
