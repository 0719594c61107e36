/* A subgraph: the nodes that some other nodes need. Finding them takes no longer in a larger graph.
 *
 * A member's index in the list is kept in its `slot`, so a graph has only one subgraph at a
 * time. */
#ifndef MF_CORE_SUBGRAPH_H
#define MF_CORE_SUBGRAPH_H

#include "runtime/core/graph.h"

/* Starts as all zeros. The owner frees `nodes`. */
typedef struct mf_subgraph {
    mf_node **nodes;
    size_t size, capacity;
} mf_subgraph;

/* A slot that is left from an earlier subgraph does no harm: it points at another node. */
static inline bool mf_subgraph_has(const mf_subgraph *subgraph, const mf_node *node)
{
    return node->slot < subgraph->size && subgraph->nodes[node->slot] == node;
}

bool mf_subgraph_add(mf_subgraph *subgraph, mf_node *node);

/* Adds all that the members need, except for the first `leaf_count` members, and then puts the
 * list in the order of creation. */
bool mf_subgraph_complete(mf_subgraph *subgraph, size_t leaf_count);

#endif
