/* The inside of a graph: nodes in the order of their creation, each after its inputs. */
#ifndef MF_CORE_GRAPH_H
#define MF_CORE_GRAPH_H

#include "graphbloat.h"
#include "runtime/core/op.h"

struct mf_node {
    mf_graph *graph;
    const mf_op *op;
    mf_node *scope;      /* marks the loop's test or body that it was built in; NULL outside */
    const mf_op *effect; /* an op with a side effect that the node is, or waits for; or NULL */
    char *name;          /* may be NULL */
    mf_value value;
    mf_attributes attributes;
    uint32_t index;
    uint32_t state_index; /* among the nodes that have state */
    uint32_t slot;        /* scratch for subgraph.c */
    int input_count;
    mf_node *inputs[];
};

struct mf_graph {
    mf_node **nodes;
    size_t size, capacity;
    mf_value **arguments; /* scratch for the inputs of a new node */
    size_t argument_capacity;
    uint32_t state_count;
    mf_node *scope; /* the scope that new nodes go in */
    void *names;    /* the named nodes, as a tsearch tree */
    bool is_final;
    int holders; /* the user, and each session */
    gb_graph watched;
};

typedef struct mf_recipe {
    const mf_op *op;
    mf_node *const *inputs;
    int input_count;
    mf_attributes attributes;
    const void *data; /* of a constant; it is copied */
} mf_recipe;

/* Every node is made here. A NULL `graph` stands for that of the first input. */
mf_node *mf_graph_add(mf_graph *graph, const mf_recipe *recipe);

/* As in MF_APPLY(&op, MF_INPUTS(x, y), .attributes.axis = 1). Inputs are evaluated once. */
#define MF_APPLY(...) mf_graph_add(NULL, &(mf_recipe){.op = __VA_ARGS__})
#define MF_INPUTS(...)                    \
    .inputs = (mf_node *[]){__VA_ARGS__}, \
    .input_count = sizeof((mf_node *[]){__VA_ARGS__}) / sizeof(mf_node *)

/* Runs the op's `infer`, then checks the output and counts its elements. */
bool mf_infer(const mf_call *call, bool may_be_unknown);

/* The index of the first node of the loop whose test or body `scope` marks. */
uint32_t mf_loop_start(const mf_node *scope);

/* Returns the node's name for messages: `Add "total"`, or `Add_12` for the twelfth node if it has
 * no name. */
mf_text mf_label(const mf_node *node);

/* Describes a failure of `op` to be built. Returns NULL. */
mf_node *mf_refuse(const char *op, const char *cause);

#endif
