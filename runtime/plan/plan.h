/* A plan: the steps that compute some fetches from some feeds, with their kernels and buffers. */
#ifndef MF_PLAN_PLAN_H
#define MF_PLAN_PLAN_H

#include "graphbloat.h"
#include "runtime/core/state.h"

typedef struct mf_request {
    const mf_feed *feeds;
    int feed_count;
    mf_node *const *fetches;
    int fetch_count;
} mf_request;

typedef struct mf_plan mf_plan;

/* The request has been checked. `states` must outlive the plan. */
mf_plan *mf_plan_new(const mf_request *request, mf_states *states);

/* Takes NULL. */
void mf_plan_free(mf_plan *plan);

/* Whether the request has the plan's feeds and fetches, in the same order. */
bool mf_plan_serves(const mf_plan *plan, const mf_request *request);

/* Allocates only if a feed is of a new shape that needs more room. `results` may be NULL. */
bool mf_plan_run(mf_plan *plan, const mf_feed *feeds, mf_tensor *results);

/* Fills in the nodes and bytes of the plan's last run. */
void mf_plan_measure(const mf_plan *plan, gb_plan *summary);

/* For the kernel of a loop: runs the steps in the scope that the given input marks. */
bool mf_run_scope(const mf_call *call, int input);

#endif
