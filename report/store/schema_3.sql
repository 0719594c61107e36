-- What version 3 adds to schema.sql and schema_2.sql.

CREATE TABLE tensor_samples (
    process    INTEGER NOT NULL REFERENCES processes,
    runtime    TEXT NOT NULL,
    time_ns    INTEGER NOT NULL,
    runs       INTEGER NOT NULL,
    work       INTEGER NOT NULL,
    live_bytes INTEGER NOT NULL,
    high_bytes INTEGER NOT NULL
);

CREATE TABLE tensor_sites (
    process       INTEGER NOT NULL REFERENCES processes,
    site          INTEGER NOT NULL,
    live_bytes    INTEGER NOT NULL,
    peak_bytes    INTEGER NOT NULL,
    bytes_at_peak INTEGER NOT NULL,
    visits        INTEGER NOT NULL,
    repeats       INTEGER NOT NULL,
    PRIMARY KEY (process, site)
) WITHOUT ROWID;

CREATE TABLE tensor_periods (
    process     INTEGER NOT NULL REFERENCES processes,
    site        INTEGER NOT NULL,
    clock       TEXT NOT NULL,
    role        TEXT NOT NULL,
    times       INTEGER NOT NULL,
    first_step  INTEGER NOT NULL,
    steps       INTEGER NOT NULL,
    rises       INTEGER NOT NULL,
    stall       INTEGER NOT NULL,
    bytes       INTEGER NOT NULL,
    freed       INTEGER NOT NULL,
    first_bytes INTEGER NOT NULL,
    last_bytes  INTEGER NOT NULL,
    begin_ns    INTEGER,
    end_ns      INTEGER,
    last_run    INTEGER NOT NULL,
    PRIMARY KEY (process, site, clock, role)
) WITHOUT ROWID;

CREATE TABLE failed_allocations (
    process INTEGER PRIMARY KEY REFERENCES processes,
    site    INTEGER NOT NULL,
    bytes   INTEGER NOT NULL,
    time_ns INTEGER NOT NULL
);

CREATE TABLE holders (
    process           INTEGER NOT NULL REFERENCES processes,
    key               INTEGER NOT NULL,
    search            INTEGER NOT NULL,
    kind              TEXT NOT NULL,
    path              TEXT,
    type              TEXT,
    item_type         TEXT,
    form              TEXT,
    age               INTEGER NOT NULL,
    items             INTEGER NOT NULL,
    tensors           INTEGER NOT NULL,
    bound             INTEGER,
    grad_site         INTEGER,
    has_graphs        INTEGER NOT NULL,
    has_fixed_items   INTEGER NOT NULL,
    is_library        INTEGER NOT NULL,
    is_in_call        INTEGER NOT NULL,
    is_differentiated INTEGER NOT NULL,
    is_variable       INTEGER NOT NULL,
    PRIMARY KEY (process, key)
) WITHOUT ROWID;

CREATE TABLE holdings (
    process   INTEGER NOT NULL REFERENCES processes,
    holder    INTEGER NOT NULL,
    site      INTEGER NOT NULL,
    tensors   INTEGER NOT NULL,
    nodes     INTEGER NOT NULL,
    bytes     INTEGER NOT NULL,
    own_bytes INTEGER NOT NULL,
    all_nodes INTEGER NOT NULL,
    all_bytes INTEGER NOT NULL,
    PRIMARY KEY (process, holder, site)
) WITHOUT ROWID;

CREATE TABLE stores (
    process            INTEGER NOT NULL REFERENCES processes,
    holder             INTEGER NOT NULL,
    site               INTEGER NOT NULL,
    count              INTEGER NOT NULL,
    form               TEXT NOT NULL,
    is_before_backward INTEGER NOT NULL,
    is_only_reference  INTEGER NOT NULL,
    also_stores_others INTEGER NOT NULL,
    PRIMARY KEY (process, holder, site)
) WITHOUT ROWID;

CREATE TABLE causes (
    graph INTEGER NOT NULL REFERENCES graphs,
    cause TEXT NOT NULL,
    code  TEXT NOT NULL,
    PRIMARY KEY (graph, cause)
) WITHOUT ROWID;

CREATE TABLE fallbacks (
    graph    INTEGER NOT NULL REFERENCES graphs,
    site     INTEGER NOT NULL,
    kind     TEXT NOT NULL,
    position INTEGER NOT NULL,
    cause    TEXT NOT NULL,
    UNIQUE (graph, site, kind, position, cause)
);

CREATE TABLE step_blocks (
    id           INTEGER PRIMARY KEY,
    process      INTEGER NOT NULL REFERENCES processes,
    thread       INTEGER,
    begin_ns     INTEGER,
    passes       INTEGER NOT NULL,
    calls        INTEGER NOT NULL,
    data_ns      INTEGER NOT NULL,
    forward_ns   INTEGER NOT NULL,
    backward_ns  INTEGER NOT NULL,
    optimizer_ns INTEGER NOT NULL,
    other_ns     INTEGER NOT NULL,
    has_costs    INTEGER NOT NULL
);

CREATE TABLE step_spans (
    process  INTEGER NOT NULL REFERENCES processes,
    thread   INTEGER NOT NULL,
    part     TEXT NOT NULL,
    begin_ns INTEGER NOT NULL,
    end_ns   INTEGER NOT NULL
);

CREATE TABLE modules (
    id       INTEGER PRIMARY KEY,
    model    TEXT NOT NULL,
    path     TEXT NOT NULL,
    class    TEXT NOT NULL,
    position INTEGER NOT NULL
);

CREATE TABLE module_bytes (
    process       INTEGER NOT NULL REFERENCES processes,
    module        INTEGER NOT NULL,
    live_bytes    INTEGER NOT NULL,
    peak_bytes    INTEGER NOT NULL,
    bytes_at_peak INTEGER NOT NULL,
    PRIMARY KEY (process, module)
) WITHOUT ROWID;

CREATE TABLE costs (
    process     INTEGER NOT NULL REFERENCES processes,
    site        INTEGER NOT NULL,
    module      INTEGER NOT NULL,
    nodes       INTEGER NOT NULL,
    saved_bytes INTEGER NOT NULL,
    time_ns     INTEGER NOT NULL,
    PRIMARY KEY (process, site, module)
) WITHOUT ROWID;

CREATE TABLE op_costs (
    process     INTEGER NOT NULL REFERENCES processes,
    site        INTEGER NOT NULL,
    module      INTEGER NOT NULL,
    is_backward INTEGER NOT NULL,
    op          TEXT NOT NULL,
    outer_op    TEXT NOT NULL,
    calls       INTEGER NOT NULL,
    self_ns     INTEGER NOT NULL,
    PRIMARY KEY (process, site, module, is_backward, op, outer_op)
) WITHOUT ROWID;

CREATE TABLE node_scopes (
    graph    INTEGER NOT NULL REFERENCES graphs,
    position INTEGER NOT NULL,
    scope    TEXT NOT NULL,
    PRIMARY KEY (graph, position)
) WITHOUT ROWID;

CREATE TABLE gradients (
    graph    INTEGER NOT NULL REFERENCES graphs,
    position INTEGER NOT NULL,
    forward  INTEGER NOT NULL,
    PRIMARY KEY (graph, position)
) WITHOUT ROWID;
