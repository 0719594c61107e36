/* Turns the spool's records into rows. */
#ifndef SRC_COLLECT_INGEST_H
#define SRC_COLLECT_INGEST_H

#include "src/collect/stacks.h"
#include "src/collect/stream.h"

typedef struct ingester {
    store *capture;
    uint64_t started_ns;
    key_book keys;
    stack_writer stacks;
    int64_t additions; /* births stored so far, for whoever watches the job */
} ingester;

/* `state` must stay where it is, and `job_directory` must outlive it. */
void ingester_init(ingester *state, store *capture, uint64_t started_ns, const char *job_directory);

/* Returns false if the record is malformed, or refers to something that was never defined. */
bool ingest(ingester *state, author *from, const record *next);

/* Stores the process's totals. */
void ingester_save_author(ingester *state, const author *from, uint64_t dropped_events);

void ingester_free(ingester *state);

#endif
