CREATE TABLE sheets (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    series TEXT REFERENCES series ON UPDATE CASCADE ON DELETE SET NULL,
    source_file TEXT NOT NULL,
    width INTEGER NOT NULL,
    height INTEGER NOT NULL,
    footprint TEXT,                      -- corners as JSON longitudes and latitudes
    has_truth INTEGER NOT NULL,
    extraction_id TEXT NOT NULL,         -- the one in use
    status TEXT NOT NULL,
    revision INTEGER NOT NULL, -- rises with each change to the lines or marks
    open_errors INTEGER NOT NULL,
    fixes INTEGER NOT NULL,
    fingerprint TEXT NOT NULL,           -- of its inputs and settings, so that a batch can resume
    doubt REAL NOT NULL,                 -- the model's, in its worst places
    placing TEXT,                        -- the control points as typed
    operator_seconds REAL NOT NULL,
    active_at REAL NOT NULL
);

CREATE INDEX sheets_by_fingerprint ON sheets (fingerprint);

-- The files that a sheet was made from, which no export may replace.
CREATE TABLE inputs (sheet_id TEXT NOT NULL REFERENCES sheets ON DELETE CASCADE, path TEXT NOT NULL);

-- Where each operator is on each sheet.
CREATE TABLE operators (
    sheet_id TEXT NOT NULL REFERENCES sheets ON DELETE CASCADE,
    author TEXT NOT NULL,
    fault TEXT,                          -- the one last shown
    active_at REAL NOT NULL DEFAULT 0,
    PRIMARY KEY (sheet_id, author)
);

CREATE TABLE notices (
    sheet_id TEXT NOT NULL REFERENCES sheets ON DELETE CASCADE,
    type TEXT NOT NULL,
    x REAL NOT NULL,
    y REAL NOT NULL
);

CREATE TABLE invites (name TEXT PRIMARY KEY COLLATE NOCASE, token_hash TEXT NOT NULL UNIQUE);

CREATE TABLE series (name TEXT PRIMARY KEY, settings TEXT NOT NULL);

CREATE TABLE extractions (
    id TEXT PRIMARY KEY,
    sheet_id TEXT NOT NULL REFERENCES sheets ON DELETE CASCADE,
    details TEXT NOT NULL
);
CREATE INDEX extractions_of_sheet ON extractions (sheet_id);

-- The lines and marks as they are now, so that opening a sheet replays nothing.
CREATE TABLE stretches (
    extraction_id TEXT NOT NULL REFERENCES extractions ON DELETE CASCADE,
    id INTEGER NOT NULL,
    record TEXT NOT NULL,
    PRIMARY KEY (extraction_id, id)
);

CREATE TABLE marks (
    extraction_id TEXT NOT NULL REFERENCES extractions ON DELETE CASCADE,
    record TEXT NOT NULL,
    PRIMARY KEY (extraction_id, record)
);

-- The log only grows. Taking an edit back appends its opposite, and clears its `is_active`.
CREATE TABLE edits (
    id INTEGER PRIMARY KEY,
    extraction_id TEXT NOT NULL REFERENCES extractions ON DELETE CASCADE,
    batch TEXT NOT NULL,                 -- one step to undo, and the key that makes a resend harmless
    origin TEXT NOT NULL,
    author TEXT NOT NULL,
    time REAL NOT NULL,
    reverts INTEGER,
    is_active INTEGER NOT NULL DEFAULT 1,
    record TEXT NOT NULL
);
CREATE INDEX edits_by_origin ON edits (extraction_id, origin, is_active);
CREATE INDEX edits_by_batch ON edits (batch);

-- Faults put off until later, oldest first.
CREATE TABLE postponed (
    sheet_id TEXT NOT NULL REFERENCES sheets ON DELETE CASCADE,
    fault TEXT NOT NULL,
    note TEXT NOT NULL,
    time REAL NOT NULL,
    PRIMARY KEY (sheet_id, fault)
);

CREATE TABLE reviewed_screens (
    extraction_id TEXT NOT NULL REFERENCES extractions ON DELETE CASCADE,
    screen INTEGER NOT NULL,
    PRIMARY KEY (extraction_id, screen)
);

CREATE TABLE models (name TEXT PRIMARY KEY, details TEXT NOT NULL);

CREATE TABLE preferences (name TEXT PRIMARY KEY, value TEXT NOT NULL);

CREATE TABLE jobs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    title TEXT NOT NULL,
    task TEXT NOT NULL,
    state TEXT NOT NULL DEFAULT 'waiting',
    progress REAL NOT NULL DEFAULT 0,
    message TEXT NOT NULL DEFAULT ''
);
