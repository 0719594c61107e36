-- A capture, as version 1 had it; schema_2.sql adds to it.
-- docs/reference/capture.md describes every column.
-- Times are nanoseconds since the job started. NULL means unknown, or not yet.

CREATE TABLE job (
    ticket      INTEGER NOT NULL,
    version     TEXT NOT NULL,
    command     TEXT NOT NULL,
    directory   TEXT NOT NULL,
    started_at  TEXT NOT NULL,
    duration_ns INTEGER,
    exit_status INTEGER,
    signal      INTEGER,
    stop_site   INTEGER,
    is_complete INTEGER NOT NULL DEFAULT 0,
    digest      INTEGER
);

CREATE TABLE processes (
    id             INTEGER PRIMARY KEY,
    pid            INTEGER NOT NULL,
    parent_pid     INTEGER NOT NULL,
    command        TEXT NOT NULL,
    runs           INTEGER NOT NULL DEFAULT 0,
    births         INTEGER NOT NULL DEFAULT 0,
    dropped_events INTEGER NOT NULL DEFAULT 0,
    last_event_ns  INTEGER NOT NULL DEFAULT 0
);

CREATE TABLE memory (
    process        INTEGER NOT NULL REFERENCES processes,
    time_ns        INTEGER NOT NULL,
    resident_bytes INTEGER NOT NULL
);

CREATE TABLE frames (
    id          INTEGER PRIMARY KEY,
    origin      TEXT NOT NULL,
    file        TEXT,
    short_file  TEXT,
    line        INTEGER,
    function    TEXT,
    module      TEXT,
    offset      INTEGER,
    source      TEXT,
    loop_kind   TEXT,
    loop_line   INTEGER,
    loop_source TEXT
);

CREATE TABLE stacks (
    site  INTEGER NOT NULL,
    depth INTEGER NOT NULL,
    frame INTEGER NOT NULL REFERENCES frames,
    PRIMARY KEY (site, depth)
) WITHOUT ROWID;

CREATE TABLE graphs (
    id          INTEGER PRIMARY KEY,
    process     INTEGER NOT NULL REFERENCES processes,
    runtime     TEXT NOT NULL,
    unit        TEXT NOT NULL,
    site        INTEGER,
    parent      INTEGER REFERENCES graphs,
    runs_before INTEGER NOT NULL,
    opened_ns   INTEGER NOT NULL,
    closed_ns   INTEGER,
    is_function INTEGER NOT NULL DEFAULT 0
);

CREATE TABLE sessions (
    id          INTEGER PRIMARY KEY,
    graph       INTEGER NOT NULL REFERENCES graphs,
    site        INTEGER,
    runs_before INTEGER NOT NULL,
    opened_ns   INTEGER NOT NULL,
    closed_ns   INTEGER,
    prepare_ns  INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX sessions_by_graph ON sessions (graph);

CREATE TABLE births (
    id          INTEGER PRIMARY KEY,
    graph       INTEGER NOT NULL REFERENCES graphs,
    site        INTEGER,
    thread      INTEGER NOT NULL,
    runs_before INTEGER NOT NULL,
    time_ns     INTEGER NOT NULL,
    op          TEXT NOT NULL,
    count       INTEGER NOT NULL,
    bytes       INTEGER NOT NULL,
    position    INTEGER NOT NULL,
    target      INTEGER,
    cause       TEXT
);

CREATE TABLE signatures (
    id         INTEGER PRIMARY KEY,
    graph      INTEGER NOT NULL REFERENCES graphs,
    site       INTEGER,
    label      TEXT NOT NULL,
    newest     INTEGER,
    nodes      INTEGER,
    bytes      INTEGER,
    first_run  INTEGER REFERENCES runs,
    last_run   INTEGER REFERENCES runs,
    runs       INTEGER NOT NULL DEFAULT 0,
    prepare_ns INTEGER NOT NULL DEFAULT 0,
    execute_ns INTEGER NOT NULL DEFAULT 0,
    fastest_ns INTEGER,
    gap_ns     INTEGER
);

CREATE TABLE runs (
    id            INTEGER PRIMARY KEY,
    session       INTEGER NOT NULL REFERENCES sessions,
    signature     INTEGER NOT NULL REFERENCES signatures,
    thread        INTEGER NOT NULL,
    number        INTEGER NOT NULL,
    begin_ns      INTEGER NOT NULL,
    prepare_ns    INTEGER NOT NULL,
    execute_ns    INTEGER NOT NULL,
    gap_ns        INTEGER,
    graph_size    INTEGER NOT NULL,
    follows_birth INTEGER NOT NULL
);
CREATE INDEX runs_after_births ON runs (id) WHERE follows_birth;

CREATE TABLE loop_waits (
    graph    INTEGER NOT NULL REFERENCES graphs,
    position INTEGER NOT NULL,
    site     INTEGER,
    op       TEXT NOT NULL,
    PRIMARY KEY (graph, position)
) WITHOUT ROWID;

CREATE TABLE op_times (
    graph    INTEGER NOT NULL REFERENCES graphs,
    position INTEGER NOT NULL,
    calls    INTEGER NOT NULL,
    time_ns  INTEGER NOT NULL,
    PRIMARY KEY (graph, position)
) WITHOUT ROWID;

CREATE TABLE doubts (
    code    TEXT NOT NULL,
    message TEXT NOT NULL,
    PRIMARY KEY (code, message)
) WITHOUT ROWID;

-- Each site with the frame that it is blamed on.
CREATE VIEW sites AS
SELECT top.site AS id, blamed.depth, frames.file, frames.line, frames.function, frames.source
FROM stacks AS top
JOIN stacks AS blamed ON blamed.site = top.site AND blamed.depth = (
    SELECT depth FROM stacks JOIN frames ON frames.id = frame
    WHERE site = top.site
    ORDER BY CASE origin WHEN 'user' THEN 0 WHEN 'package' THEN 1 ELSE 2 END, depth
    LIMIT 1)
JOIN frames ON frames.id = blamed.frame
WHERE top.depth = 0;

-- The collector's own notes, which let it resume. They are empty in a complete capture.
CREATE TABLE spool_streams (
    name    TEXT PRIMARY KEY,
    process INTEGER NOT NULL REFERENCES processes,
    segment INTEGER NOT NULL,
    offset  INTEGER NOT NULL
);
CREATE TABLE spool_keys (key INTEGER PRIMARY KEY, id INTEGER NOT NULL);
CREATE TABLE spool_sources (key INTEGER PRIMARY KEY, text TEXT NOT NULL);
