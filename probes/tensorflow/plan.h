/* Describes what a run fetches, on the first run that does. */
#ifndef GB_TENSORFLOW_PLAN_H
#define GB_TENSORFLOW_PLAN_H

#include "probes/tensorflow/graph.h"

/* Larger plans have no size: walking them would add to the cost of bloat, to no purpose. */
enum {
    TF_MOST_PLAN_NODES = 256
};

/* A gb_plan in the making. Zero-initialise it, and add the feeds before the fetches. */
typedef struct tf_plan {
    uint64_t newest;
    uint64_t fed_bytes;
    char label[200];
    TF_Operation *nodes[TF_MOST_PLAN_NODES];
    int node_count;
    int feed_count;
    bool is_unbounded;
} tf_plan;

/* NULL is ignored. */
void tf_plan_add(tf_plan *plan, tf_graph *graph, TF_Operation *node, bool is_fetched);

/* Hold no graph's lock. */
void tf_plan_record(tf_plan *plan, tf_graph *graph, uint64_t key);

#endif
