/* Follows how much one site retains, in nodes or in bytes, step by step, by one clock.
 * spool/autograd.h has the terms. This is arithmetic alone: the caller does the locking. */
#ifndef GB_PYTORCH_GROWTH_H
#define GB_PYTORCH_GROWTH_H

#include "probes/spool/autograd.h"

#define each_clock(clock) \
    _Pragma("GCC unroll 2") for (gb_clock clock = 0; clock < GB_CLOCKS; clock++)

/* Zero-initialised, it has seen nothing. */
typedef struct growth_tracker {
    uint64_t tick;     /* the clock when the current step began */
    uint32_t step;     /* from 1 */
    uint32_t visits;   /* in the current step */
    uint64_t fresh;    /* how much of that step's still counts */
    uint64_t retained; /* and how much of all earlier steps' */
    uint64_t base;     /* `retained` when the current period began */
    uint32_t span;     /* the widest of its nodes' in the current step, and in the one before */
    uint32_t last_span;
    bool is_sum;
    bool has_period; /* the current one has counted something. In most loops it never does. */
    bool is_changed; /* for the caller to clear */
    gb_period periods[GB_PERIOD_ROLES];
    uint64_t times[GB_PERIOD_ROLES];
} growth_tracker;

typedef struct growth_birth {
    uint64_t tick;
    uint32_t span;    /* how many ticks the node's deepest chain of inputs crosses */
    bool is_sum;      /* its deepest input is its own like, a step older */
    uint64_t bytes;   /* that the site has saved for backward, or retains */
    uint64_t runs;    /* the process's backward passes so far */
    uint64_t time_ns; /* of the tick */
} growth_birth;

typedef enum growth_exit {
    GROWTH_FREED,
    GROWTH_CONSUMED /* a backward pass came for it */
} growth_exit;

/* The site is about to make something. Returns true if that begins a step at which it rose. */
bool growth_visit(growth_tracker *tracker, const growth_birth *birth);

/* Counts what the site made, and returns its step. */
static inline uint32_t growth_count(growth_tracker *tracker, uint64_t amount)
{
    tracker->fresh += amount;
    return tracker->step;
}

/* Stops counting something of `*step`, and sets that to 0, for which it does nothing. */
void growth_remove(growth_tracker *tracker, uint32_t *step, uint64_t amount, growth_exit how);

/* Whether what was made in that step has outlived a whole later one. */
static inline bool growth_is_old(const growth_tracker *tracker, uint32_t step)
{
    return step + 1 < tracker->step;
}

static inline uint64_t growth_rises(const growth_tracker *tracker)
{
    return tracker->periods[GB_PERIOD_CURRENT].rises;
}

#endif
