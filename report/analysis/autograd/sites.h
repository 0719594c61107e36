/* What a capture says of each site that made autograd nodes, and whether those pile up.
 * docs/guides/pytorch.md explains steps, floors and periods, and the rules. */
#ifndef REPORT_ANALYSIS_AUTOGRAD_SITES_H
#define REPORT_ANALYSIS_AUTOGRAD_SITES_H

#include "report/analysis/autograd/autograd.h"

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

/* The columns of autograd_climbs. With no rises, there was none. */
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
    int64_t nodes;
    int64_t consumed;
    int64_t freed;
    int64_t first_bytes;
    int64_t last_bytes;
    int64_t begin_ns;
    int64_t end_ns;
    int64_t last_run;
} period;

/* A site in one process. The sites that it names are 0 if there is none. */
typedef struct autograd_site {
    int64_t graph;
    int64_t site;
    int64_t live;
    int64_t backpropagated;
    int64_t source;
    int64_t retainer;
    int64_t next_user;
    int64_t reachable;
    int64_t models;
    int64_t garbage;
    period periods[STEP_CLOCKS][PERIOD_ROLES];
} autograd_site;

typedef TABLE(autograd_site) autograd_sites;

/* Free the result with table_free. */
autograd_sites autograd_sites_load(store *capture);

/* Another site of the same process, or NULL. */
const autograd_site *autograd_site_beside(const autograd_sites *all, const autograd_site *one,
                                          int64_t site);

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

typedef enum job_state {
    JOB_ENDED,
    JOB_CUT_SHORT,
    JOB_RUNNING
} job_state;

/* What the verdict on a site depends on, besides its own periods. */
typedef struct job_facts {
    job_state state;
    int64_t runs;                          /* the backward passes of its process */
    int64_t longest_consumed[STEP_CLOCKS]; /* in iterations, at this site and those like it */
    int64_t bytes;                         /* held by it and by the nodes that it keeps alive */
} job_facts;

/* Returns the longest of the site's periods that is growth, or NULL. */
const period *find_growth(const autograd_site *one, const job_facts *facts);

/* The iterations of the site's longest period that a backward pass came for, or 0. */
int64_t longest_consumed_period(const autograd_site *one, step_clock clock);

#endif
