/* Lists the nodes that a backward pass needs, from PyTorch's own graph. */
#ifndef GB_PYTORCH_GRAPH_WALK_H
#define GB_PYTORCH_GRAPH_WALK_H

#include "probes/pytorch/abi.h"

/* Calls `visit` once for each node that lies on a path from `roots` to `outputs`, or under `roots`
 * if there are no outputs. Both are lists of edges. Returns false if memory ran out. */
bool torch_walk_graph(const torch_vector *roots, const torch_vector *outputs,
                      void (*visit)(const torch_node *node));

#endif
