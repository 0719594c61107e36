/* A plan: the nodes that one list of feeds and fetches needs, in order, with their buffers. */
#ifndef MF_PLAN_H
#define MF_PLAN_H

#include "runtime/graph.h"

/* The arguments of a run, which have been checked. */
typedef struct mf_request {
    const mf_feed *feeds;
    int feed_count;
    mf_node *const *fetches;
    int fetch_count;
} mf_request;

typedef struct mf_plan mf_plan;

/* Returns the session's value for a variable, or NULL if memory ran out. It never moves. */
typedef mf_value *mf_variable_source(void *session, const mf_node *variable);

mf_plan *mf_plan_new(const mf_request *request, mf_variable_source *find_variable, void *session);
void mf_plan_free(mf_plan *plan);

bool mf_plan_serves(const mf_plan *plan, const mf_request *request);

/* Allocates only when a feed's shape has changed. `results` may be NULL. */
bool mf_plan_run(mf_plan *plan, const mf_feed *feeds, mf_tensor *results);

#endif
