/* Stores runs, and keeps the totals of their signatures and sessions.
 *
 * Each run is either a row of `runs` or part of one row of `run_blocks`. It is a row if it is among
 * the capture's first RUNS_KEPT_WHOLE, or if a verdict may rest on it: it follows a birth, or is
 * its signature's first or last. What is in memory is only ever added to what is stored, so a
 * collector that takes over from a killed one needs none of it. */
#ifndef SRC_COLLECT_INGEST_TALLY_H
#define SRC_COLLECT_INGEST_TALLY_H

#include "report/base/table.h"
#include "report/store/store.h"

enum {
    RUNS_KEPT_WHOLE = 100 * 1000
};

/* As in the table `runs`, but with 0 for an unknown gap. */
typedef struct run_row {
    int64_t id;
    int64_t session;
    int64_t signature;
    int64_t thread;
    int64_t number;
    int64_t begin_ns;
    int64_t prepare_ns;
    int64_t execute_ns;
    int64_t gap_ns;
    int64_t graph_size;
    bool follows_birth;
} run_row;

typedef struct tally {
    store *capture;
    int64_t kept_whole; /* the runs up to this id are all rows */
    int64_t last_id;
    int64_t first_begin_ns;
    ARRAY(value) waiting; /* rows that are not stored yet, one after another */
    TABLE(struct signature_tally) signatures;
    TABLE(struct session_sum) sessions;
    TABLE(struct latency_count) latencies;
} tally;

void tally_init(tally *runs, store *capture);

/* Makes every later run a row. A job whose GPUs are watched needs that, since their work is tied to
 * single runs. */
static inline void tally_keep_all(tally *runs)
{
    runs->kept_whole = INT64_MAX;
}

/* Adds a run, and sets its `id`. */
void tally_add(tally *runs, run_row *run);

/* Stores all that has been added. Call it before each commit. */
void tally_save(tally *runs);

void tally_free(tally *runs);

#endif
