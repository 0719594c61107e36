/* What a capture says of each site that made autograd nodes, and whether those pile up.
 * docs/guides/pytorch.md explains steps, floors and climbs, and the rules. */
#ifndef REPORT_ANALYSIS_AUTOGRAD_SITES_H
#define REPORT_ANALYSIS_AUTOGRAD_SITES_H

#include "report/analysis/autograd/autograd.h"

typedef enum pace {
    PACE_RUNS,
    PACE_LAPS,
    PACES
} pace;

typedef enum climb_role {
    CLIMB_CURRENT,
    CLIMB_DROPPED,
    CLIMB_SERVED,
    CLIMB_ROLES
} climb_role;

/* The columns of autograd_climbs. With no rises, there was none. */
typedef struct climb {
    pace clock;
    climb_role role;
    int64_t times;
    int64_t first_step;
    int64_t steps;
    int64_t rises;
    int64_t stall;
    int64_t deepenings;
    int64_t sums;
    int64_t nodes;
    int64_t served;
    int64_t freed;
    int64_t first_bytes;
    int64_t last_bytes;
    int64_t begin_ns;
    int64_t end_ns;
    int64_t last_run;
} climb;

/* A site in one process. The sites that it names are 0 if there is none. */
typedef struct climber {
    int64_t graph;
    int64_t site;
    int64_t live;
    int64_t spent;
    int64_t source;
    int64_t holder;
    int64_t user;
    int64_t reachable;
    int64_t models;
    int64_t garbage;
    climb climbs[PACES][CLIMB_ROLES];
} climber;

typedef TABLE(climber) climbers;

/* Free the result with table_free. */
climbers climbers_load(store *capture);

/* Another site of the same process, or NULL. */
const climber *climber_beside(const climbers *all, const climber *one, int64_t site);

/* Whether most of its steps, up to the last rise, left nodes. */
static inline bool climb_is_dense(const climb *at_site)
{
    return at_site->steps - at_site->stall < 2 * at_site->rises;
}

/* How many iterations have left nodes. Those of the last two steps are not yet in the floor. */
static inline int64_t climb_iterations(const climb *at_site)
{
    return at_site->rises +
           (climb_is_dense(at_site) && at_site->stall < 2 ? 2 - at_site->stall : 0);
}

/* Whether each step's nodes are built on the last's, and whether that is by adding to them. */
static inline bool climb_is_chain(const climb *at_site)
{
    return 2 * at_site->deepenings > at_site->rises;
}

static inline bool climb_is_sum(const climb *at_site)
{
    return 2 * at_site->sums > at_site->rises;
}

typedef enum job_state {
    JOB_ENDED,
    JOB_CUT_SHORT,
    JOB_RUNNING
} job_state;

/* What the verdict on a site depends on, besides its own climbs. */
typedef struct circumstances {
    job_state state;
    int64_t runs;                  /* the backward passes of its process */
    int64_t longest_served[PACES]; /* in iterations, at this site and those like it */
    int64_t bytes;                 /* held by it and by the nodes that it keeps alive */
} circumstances;

/* Returns the longest of the site's climbs that is growth, or NULL. */
const climb *climber_growth(const climber *one, const circumstances *around);

/* The iterations of the site's longest climb that a backward pass came for, or 0. */
int64_t climber_longest_served(const climber *one, pace clock);

#endif
