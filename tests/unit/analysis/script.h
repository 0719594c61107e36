/* Plays the events of a made-up job into a capture, as records of the spool, and judges it. A site
 * is a line of "train.py". Every run takes EXECUTE_NS, and PREPARE_NS more if its plan is new. */
#ifndef TESTS_UNIT_ANALYSIS_SCRIPT_H
#define TESTS_UNIT_ANALYSIS_SCRIPT_H

#include "report/analysis/analysis.h"
#include "src/collect/ingest/ingest.h"

enum {
    EXECUTE_NS = 1000,
    PREPARE_NS = 50000,
    GAP_NS = 3000,
    MODEL_LINE = 1,
    RUN_LINE = 99
};

/* A node's position in the current graph. */
typedef uint64_t node;

typedef struct script {
    store *capture;
    ingester rows;
    recorded_process writer;
    uint64_t clock_ns;
    uint64_t keys;
    uint64_t graph, session, size; /* the current ones */
    int64_t execute_ns;
    uint32_t thread;
    uint32_t caller;                 /* a line further out on the stack, or 0 */
    map has_added;                   /* by thread: 1 for no, 2 for yes */
    node train;                      /* the op of the model that a graph starts with */
    uint64_t plan_nodes, plan_bytes; /* of the plans that are new from now on */
    analysis_options asked;
    report result;
} script;

/* Starts a job with a graph, a model of one node, and a session. */
script *script_start(void);

void new_graph(script *job, int line);
void new_session(script *job, int line);
void close_session(script *job);
void close_graph(script *job);

node add(script *job, int line, const char *op, node target, uint64_t bytes);
void run(script *job, node fetch, int times);

/* Plays a record with up to two texts. */
void play(script *job, gb_record_kind kind, const void *body, size_t size, const char *first,
          const char *second);

#define PLAY(job, kind, type, first, second, ...) \
    play(job, kind, &(type){__VA_ARGS__}, sizeof(type), first, second)

uint64_t site_at(script *job, int line);

/* Ends the job, with no status if UNKNOWN. The report is the script's. */
const report *judge(script *job, int64_t exit_status);

/* Returns NULL if the line has no finding. */
const finding *finding_on(const report *result, int line);

void script_free(script *job);

#endif
