/* Follows how many nodes one site retains, step by step, by one clock. spool/autograd.h has the
 * terms. This is arithmetic alone: the caller does the locking, and knows what a node is. */
#ifndef GB_PYTORCH_GROWTH_H
#define GB_PYTORCH_GROWTH_H

#include "probes/spool/autograd.h"

/* Zero-initialised, it has seen no node. */
typedef struct growth_tracker {
    uint64_t tick;     /* the clock when the current step began */
    uint32_t step;     /* from 1 */
    uint32_t born;     /* in the current step */
    uint64_t fresh;    /* of those, how many still count */
    uint64_t retained; /* and how many of all earlier steps */
    uint64_t base;     /* `retained` when the current period began */
    uint32_t span;     /* the widest of its nodes' in the current step, and in the one before */
    uint32_t last_span;
    bool is_sum;
    bool is_changed; /* for the caller to clear */
    gb_period periods[GB_PERIOD_ROLES];
    uint64_t times[GB_PERIOD_ROLES];
} growth_tracker;

typedef struct growth_birth {
    uint64_t tick;
    uint32_t span;    /* how many ticks the node's deepest chain of inputs crosses */
    bool is_sum;      /* its deepest input is its own like, a step older */
    uint64_t bytes;   /* that the site has saved for backward */
    uint64_t runs;    /* the process's backward passes so far */
    uint64_t time_ns; /* of the tick */
} growth_birth;

typedef enum growth_exit {
    GROWTH_FREED,
    GROWTH_CONSUMED /* a backward pass came for it */
} growth_exit;

/* Counts a node, whose step is then `tracker->step`. Returns true if the birth began a step at
 * which the period rose. */
bool growth_add(growth_tracker *tracker, const growth_birth *birth);

/* Stops counting a node of `*step`, and sets that to 0, for which it does nothing. */
void growth_remove(growth_tracker *tracker, uint32_t *step, growth_exit how);

/* Whether a node of that step has outlived a whole later one. */
static inline bool growth_is_old(const growth_tracker *tracker, uint32_t step)
{
    return step + 1 < tracker->step;
}

static inline uint64_t growth_rises(const growth_tracker *tracker)
{
    return tracker->periods[GB_PERIOD_CURRENT].rises;
}

#endif
