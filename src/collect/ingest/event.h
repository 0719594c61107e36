/* What the handlers of the spool's records share. Each returns false for a record that is
 * malformed, or that refers to something which was never defined. */
#ifndef SRC_COLLECT_INGEST_EVENT_H
#define SRC_COLLECT_INGEST_EVENT_H

#include "src/collect/ingest/ingest.h"

/* A record whose size has been checked. */
typedef struct event {
    ingester *state;
    store *capture;
    recorded_process *from;
    const void *body;
    size_t tail_size;
    const char *texts[6]; /* NULL beyond those that its kind has */
} event;

/* The row that a key of the event's process became, or 0. */
static inline int64_t row_of(const event *it, uint64_t key)
{
    return key != 0 ? keys_find(&it->state->keys, it->from->process, key) : 0;
}

/* What has no site is kept under site 0. */
static inline bool is_known_site(const event *it, uint64_t site)
{
    return site == 0 || row_of(it, site) != 0;
}

static inline bool define(const event *it, uint64_t key, int64_t row)
{
    keys_add(&it->state->keys, it->from->process, key, row);
    return true;
}

/* Also notes that the process was at work then. Closing things is not work: Python may take
 * seconds to get round to it at exit. */
static inline value since_start(const event *it, uint64_t time_ns)
{
    int64_t elapsed_ns = (int64_t)(time_ns - it->state->started_ns);
    if (elapsed_ns > it->from->last_event_ns)
        it->from->last_event_ns = elapsed_ns;
    return INTEGER(elapsed_ns);
}

/* autograd.c */
bool on_site_stats(const event *it);
bool on_op_count(const event *it);
bool on_period(const event *it);
bool on_byte_period(const event *it);

/* tensors.c */
bool on_tensor_bytes(const event *it);
bool on_site_bytes(const event *it);
bool on_failed_allocation(const event *it);

/* holders.c */
bool on_holder(const event *it);
bool on_holding(const event *it);
bool on_store(const event *it);

/* builds.c */
/* profile.c */
bool on_steps(const event *it);
bool on_step_span(const event *it);
bool on_module(const event *it);
bool on_module_bytes(const event *it);
bool on_cost(const event *it);
bool on_op_cost(const event *it);
bool on_node_scope(const event *it);
bool on_gradient(const event *it);

/* ingest_builds.c */
bool on_build(const event *it);
bool on_fate(const event *it);
bool on_fallback(const event *it);

/* causes.c. Stores the code of the cause whose five texts start at `texts`. Returns its sentence,
 * which `memory` owns, or NULL if the cause is unknown. */
const char *ingest_cause(const event *it, int64_t graph, const char *const *texts, pool *memory);

/* gpu.c */
bool on_gpu_work(const event *it);
bool on_gpu_health(const event *it);

#endif
