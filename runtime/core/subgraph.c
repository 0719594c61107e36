#include "runtime/core/subgraph.h"

#include <stdlib.h>

bool mf_subgraph_add(mf_subgraph *subgraph, mf_node *node)
{
    if (mf_subgraph_has(subgraph, node))
        return true;
    mf_node **nodes =
        mf_reserve(subgraph->nodes, &subgraph->capacity, subgraph->size + 1, sizeof *nodes);
    if (nodes == NULL)
        return false;
    subgraph->nodes = nodes;
    node->slot = (uint32_t)subgraph->size;
    nodes[subgraph->size++] = node;
    return true;
}

static int compare_ages(const void *left, const void *right)
{
    return (int)(*(mf_node *const *)left)->index - (int)(*(mf_node *const *)right)->index;
}

bool mf_subgraph_complete(mf_subgraph *subgraph, size_t leaf_count)
{
    for (size_t next = leaf_count; next < subgraph->size; next++) {
        const mf_node *node = subgraph->nodes[next];
        if (node->scope != NULL && !mf_subgraph_add(subgraph, node->scope))
            return false;
        for (int i = 0; i < node->input_count; i++)
            if (!mf_subgraph_add(subgraph, node->inputs[i]))
                return false;
    }
    qsort(subgraph->nodes, subgraph->size, sizeof *subgraph->nodes, compare_ages);
    for (size_t i = 0; i < subgraph->size; i++)
        subgraph->nodes[i]->slot = (uint32_t)i;
    return true;
}
