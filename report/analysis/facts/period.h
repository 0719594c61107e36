/* A period in which a site's nodes or storages piled up. probes/spool/autograd.h has the terms. */
#ifndef REPORT_ANALYSIS_FACTS_PERIOD_H
#define REPORT_ANALYSIS_FACTS_PERIOD_H

#include "report/store/store.h"

typedef enum step_clock {
    CLOCK_BACKWARD,
    CLOCK_FORWARD,
    STEP_CLOCKS
} step_clock;

typedef enum period_role {
    PERIOD_CURRENT,
    PERIOD_DROPPED,
    PERIOD_CONSUMED,
    PERIOD_ROLES
} period_role;

/* With no rises, there was none. */
typedef struct period {
    step_clock clock;
    period_role role;
    int64_t times;
    int64_t first_step;
    int64_t steps;
    int64_t rises;
    int64_t stall;
    int64_t deepenings;
    int64_t sums;
    int64_t height; /* in nodes, or in bytes for a period of storages */
    int64_t consumed;
    int64_t freed;
    int64_t first_bytes;
    int64_t last_bytes;
    int64_t begin_ns;
    int64_t end_ns;
    int64_t last_run;
} period;

/* Reads a row of autograd_climbs, or one with its columns. */
period period_read(rows *row);

/* Whether most of its steps, up to the last rise, left nodes. */
static inline bool period_is_dense(const period *growth)
{
    return growth->steps - growth->stall < 2 * growth->rises;
}

/* How many iterations have left nodes. Those of the last two steps are not yet in the retained. */
static inline int64_t period_iterations(const period *growth)
{
    return growth->rises + (period_is_dense(growth) && growth->stall < 2 ? 2 - growth->stall : 0);
}

/* Whether each step's nodes are built on the last's, and whether that is by adding to them. */
static inline bool period_is_chain(const period *growth)
{
    return 2 * growth->deepenings > growth->rises;
}

static inline bool period_is_sum(const period *growth)
{
    return 2 * growth->sums > growth->rises;
}

/* Whether it has gone without a rise for twice as long as it used to. */
static inline bool period_has_levelled_off(const period *growth)
{
    return (double)growth->stall * (double)growth->rises >
           2 * (double)(growth->steps - growth->stall);
}

/* Of another site's periods by the same clock, returns the one that goes with `growth`, or NULL. */
const period *period_beside(const period own[PERIOD_ROLES], const period *growth);

/* The iterations of such a period. Its site may have been visited once more or less. */
int64_t period_iterations_beside(const period *own, const period *growth);

/* Its bytes for each iteration. A slope leaves out the parameters that the first one saved. */
double period_bytes_per_iteration(const period *growth);

#endif
