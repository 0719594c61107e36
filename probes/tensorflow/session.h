/* Our record of a TF_Session, and the recording of its runs. */
#ifndef GB_TENSORFLOW_SESSION_H
#define GB_TENSORFLOW_SESSION_H

#include "probes/tensorflow/graph.h"

typedef struct tf_session {
    tf_graph *graph;
    gb_session recorded;
    _Atomic bool is_closed;
} tf_session;

/* A gb_plan in the making. Zero-initialise it. */
typedef struct tf_plan {
    uint64_t newest;
    char label[200];
} tf_plan;

/* Returns NULL for a session that is not watched. */
tf_session *tf_session_find(const TF_Session *real);

/* Call it just before the real run. What the thread has prepared since its last run counts too. */
gb_run tf_run_begin(tf_session *session);

/* Call it just after. Returns the time at which the run ended. */
uint64_t tf_run_stop(gb_run *run);

/* Adds a node that the plan feeds or, with `is_fetched`, computes. NULL is ignored. */
void tf_plan_add(tf_plan *plan, tf_graph *graph, TF_Operation *node, bool is_fetched);

/* Hold no graph's lock. */
void tf_plan_record(const tf_plan *plan, tf_graph *graph, uint64_t key);

#endif
