-- Times are Unix microseconds.

CREATE TABLE sessions (
    key          INTEGER PRIMARY KEY,
    id           TEXT NOT NULL UNIQUE,
    channel      TEXT NOT NULL,
    last_message INTEGER NOT NULL,
    inbox_first  INTEGER NOT NULL DEFAULT 0,
    inbox_end    INTEGER NOT NULL DEFAULT 0,
    due          INTEGER,                    -- when it can be claimed; while leased, when the lease runs out
    leased       INTEGER NOT NULL DEFAULT 0,
    fence        INTEGER NOT NULL DEFAULT 0,
    changes      INTEGER NOT NULL DEFAULT 0, -- the number of the last change under this fence
    contact      BLOB NOT NULL,
    state        BLOB
);
CREATE INDEX sessions_ready ON sessions (channel, due) WHERE due IS NOT NULL;
CREATE INDEX sessions_recent ON sessions (last_message, id);

CREATE TABLE inbox (
    session INTEGER NOT NULL,
    seq     INTEGER NOT NULL,
    item    BLOB NOT NULL,
    PRIMARY KEY (session, seq)
) WITHOUT ROWID;

-- Rows are appended in order of arrival, so that a group of commits shares its pages.
CREATE TABLE lines (
    session INTEGER NOT NULL,
    seq     INTEGER NOT NULL,
    line    BLOB NOT NULL,
    run     BLOB,
    notes   TEXT NOT NULL DEFAULT '',
    UNIQUE (session, seq)
);

CREATE TABLE blobs (
    session INTEGER NOT NULL,
    name    TEXT NOT NULL,
    data    BLOB,
    UNIQUE (session, name)
);

CREATE TABLE labels (
    session   INTEGER NOT NULL,
    label     TEXT NOT NULL,
    listed_at INTEGER NOT NULL,
    listed_id TEXT NOT NULL,
    PRIMARY KEY (session, label)
) WITHOUT ROWID;
CREATE INDEX labels_recent ON labels (label, listed_at, listed_id);

CREATE TABLE marks (
    mark    TEXT PRIMARY KEY,
    expires INTEGER NOT NULL
) WITHOUT ROWID;

CREATE TABLE settings (
    name  TEXT PRIMARY KEY,
    value TEXT NOT NULL
) WITHOUT ROWID;

CREATE TABLE documents (
    kind    TEXT NOT NULL,
    name    TEXT NOT NULL,
    version INTEGER NOT NULL,
    body    BLOB,
    UNIQUE (kind, name)
);
