/* Follows backward passes. One that runs inside another, as under checkpointing, is a part of it.
 */
#ifndef GB_PYTORCH_PASSES_H
#define GB_PYTORCH_PASSES_H

#include "probes/pytorch/node_table.h"

typedef struct pass_scope {
    pass own;
    struct pass_scope *outer;
    bool is_open;
    bool is_nested;
    uint64_t begin_ns;
    uint64_t visited_before;
    uint64_t backpropagated_before;
} pass_scope;

/* `wanted` are the edges at which gradients are only to be picked up, or NULL. May take the GIL. */
void pass_begin(pass_scope *scope, bool keeps_graph, bool builds_graph, const torch_vector *wanted);

/* The engine has returned. Visits the nodes between `roots` and `outputs`, if it evaluated none. */
void pass_visit_if_compiled(const pass_scope *scope, const torch_vector *roots,
                            const torch_vector *outputs);

/* Does nothing with a scope that is all zeros. */
void pass_end(pass_scope *scope);

/* The calling thread is about to evaluate the node. */
void pass_visit(const torch_node *visited);

/* Whether the calling thread began a pass that has not ended. */
bool pass_is_under_way(void);

/* The site of the pass that this thread is working for, or NULL. Nodes that are born in a pass
 * belong to it: the thread holds a node's mutex, and so must not wait for the GIL. */
site_stats *pass_site(void);

#endif
