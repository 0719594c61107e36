/* The inside of a graph: nodes in the order of their creation, each after its inputs. */
#ifndef MF_GRAPH_H
#define MF_GRAPH_H

#include "graphbloat.h"
#include "runtime/ops/op.h"

struct mf_node {
    mf_graph *graph;
    const mf_op *op;
    size_t index;
    mf_value value;       /* has data only in a constant */
    mf_node *initializer; /* of a variable: the assign that gives it its initial value */
    int input_count;
    mf_node *inputs[];
};

struct mf_graph {
    mf_node **nodes;
    size_t size;
    size_t capacity;
    int holders; /* the user, and each session */
    gb_graph watched;
};

/* Adds a node. `given` is its type and shape if the op does not infer them, and any data is copied.
 */
mf_node *mf_graph_add(mf_graph *graph, const mf_op *op, mf_node *const *inputs, int input_count,
                      const mf_tensor *given);

/* Adds a node to the graph of its first input. */
#define MF_APPLY(op, first, ...)                                                                   \
    mf_graph_add((first) != NULL ? (first)->graph : NULL, op, (mf_node *[]){first, ##__VA_ARGS__}, \
                 sizeof((mf_node *[]){first, ##__VA_ARGS__}) / sizeof(mf_node *), NULL)

#endif
