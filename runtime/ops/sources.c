/* Ops whose values come from outside the computation: placeholders and constants. */
#include "runtime/error.h"
#include "runtime/graph.h"
#include "runtime/shape.h"

const mf_op mf_placeholder_op = {.name = "Placeholder"};
const mf_op mf_constant_op = {.name = "Const"};

mf_node *mf_placeholder(mf_graph *graph, mf_type type, mf_shape shape)
{
    if (mf_check_tensor(type, shape, true))
        return mf_graph_add(graph, &mf_placeholder_op, NULL, 0, &(mf_tensor){type, shape, NULL});
    mf_blame(mf_placeholder_op.name);
    return NULL;
}

mf_node *mf_constant(mf_graph *graph, mf_tensor value)
{
    if (mf_check_tensor(value.type, value.shape, false) &&
        (value.data != NULL || mf_fail("the value has no data")))
        return mf_graph_add(graph, &mf_constant_op, NULL, 0, &value);
    mf_blame(mf_constant_op.name);
    return NULL;
}

mf_node *mf_scalar(mf_graph *graph, float value)
{
    return mf_constant(graph, (mf_tensor){MF_FLOAT32, MF_SCALAR, &value});
}
