/* What a capture says of each site that made autograd nodes, and whether those pile up.
 * docs/reference/autograd-rules.md has the terms and the rules. */
#ifndef REPORT_ANALYSIS_AUTOGRAD_SITES_H
#define REPORT_ANALYSIS_AUTOGRAD_SITES_H

#include "report/analysis/autograd/autograd.h"
#include "report/analysis/facts/period.h"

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

/* What the verdict on a site depends on, besides its own periods. */
typedef struct job_facts {
    job_state state;
    int64_t runs;                             /* the backward passes of its process */
    int64_t longest_consumed[STEP_CLOCKS];    /* in iterations, at this site and those like it */
    int64_t bytes[STEP_CLOCKS][PERIOD_ROLES]; /* that were kept in each of its periods */
    bool is_in_call;        /* only variables of one call of a module or a library hold it */
    bool is_window;         /* only short deques do */
    bool is_out_of_python;  /* nothing in Python does */
    bool compiler_may_hold; /* torch.compile was at work, and some of it has no known holder */
} job_facts;

/* Returns the longest of the site's periods that is growth, or NULL. */
const period *find_growth(const autograd_site *one, const job_facts *facts);

/* The iterations of the site's longest period that a backward pass came for, or 0. */
int64_t longest_consumed_period(const autograd_site *one, step_clock clock);

#endif
