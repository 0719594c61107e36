/* What an op is. Each has one mf_op, beside its kernel and its public function. */
#ifndef MF_OPS_OP_H
#define MF_OPS_OP_H

#include "miniflow.h"

/* A tensor as the runtime holds it. `data` is NULL in a graph, and in a variable with no value. */
typedef struct mf_value {
    mf_type type;
    mf_shape shape;
    void *data;
} mf_value;

typedef struct mf_call {
    const mf_node *node;
    mf_value *const *inputs;
    mf_value *output;
} mf_call;

typedef struct mf_op {
    const char *name;

    /* Sets the output's type and shape from the inputs'. It is called when the node is built, with
     * sizes that may be MF_ANY, and again whenever a run brings new sizes. NULL if the builder
     * gives them. */
    bool (*infer)(const mf_call *call);

    /* Fills the output. NULL if the value comes from elsewhere: a feed, the graph or the session.
     */
    bool (*compute)(const mf_call *call);

    bool writes_variable; /* its first input, which need have no value yet */
} mf_op;

extern const mf_op mf_placeholder_op, mf_constant_op, mf_variable_op;

#endif
