/* Turns the spool's records into rows. */
#ifndef SRC_COLLECT_INGEST_INGEST_H
#define SRC_COLLECT_INGEST_INGEST_H

#include "src/collect/ingest/packer.h"
#include "src/collect/ingest/stacks.h"
#include "src/collect/ingest/tally.h"
#include "src/collect/spool/stream.h"

typedef struct ingester {
    store *capture;
    uint64_t started_ns;
    key_table keys;
    stack_writer stacks;
    packer births;
    tally runs;
    int64_t additions; /* births stored so far, which the live warnings go by */
} ingester;

/* Prepares an ingester. `state` must not move afterwards, and `job_directory` must outlive it. */
void ingester_init(ingester *state, store *capture, uint64_t started_ns, const char *job_directory);

/* Stores one record. Returns false if it is malformed, or refers to something that was never
 * defined. */
bool ingest(ingester *state, recorded_process *from, const record *next);

/* Stores what is only in memory. Call it before each commit. */
void ingester_save(ingester *state);

/* Stores the process's totals. */
void ingester_save_process(ingester *state, const recorded_process *from, uint64_t dropped_events);

void ingester_free(ingester *state);

#endif
