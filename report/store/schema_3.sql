-- What version 3 adds to schema.sql and schema_2.sql.

CREATE TABLE causes (
    graph INTEGER NOT NULL REFERENCES graphs,
    cause TEXT NOT NULL,
    code  TEXT NOT NULL,
    PRIMARY KEY (graph, cause)
) WITHOUT ROWID;
