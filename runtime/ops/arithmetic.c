/* Element-wise arithmetic on two tensors, with broadcasting. */
#include "runtime/error.h"
#include "runtime/graph.h"
#include "runtime/shape.h"

static bool infer_binary(const mf_call *call)
{
    const mf_value *left = call->inputs[0], *right = call->inputs[1];
    if (left->type != MF_FLOAT32 || right->type != MF_FLOAT32)
        return mf_fail("it takes float32, not %s and %s", mf_type_name(left->type),
                       mf_type_name(right->type));
    call->output->type = MF_FLOAT32;
    return mf_shape_broadcast(left->shape, right->shape, &call->output->shape);
}

/* The element of `input` that element `index` of the output comes from. */
static float broadcast_element(const mf_value *input, mf_shape output, size_t index)
{
    size_t offset = 0, stride = 1;
    for (int place = 1; place <= input->shape.rank; place++) {
        size_t size = (size_t)input->shape.sizes[input->shape.rank - place];
        offset += index % size * stride;
        stride *= size;
        index /= (size_t)output.sizes[output.rank - place];
    }
    return ((const float *)input->data)[offset];
}

#define BINARY_OP(function, name, operator)                                                      \
    static bool compute_##function(const mf_call *call)                                          \
    {                                                                                            \
        mf_shape shape = call->output->shape;                                                    \
        float *output = call->output->data;                                                      \
        for (size_t i = 0, count = mf_element_count(shape); i < count; i++)                      \
            output[i] = broadcast_element(call->inputs[0], shape, i) operator broadcast_element( \
                call->inputs[1], shape, i);                                                      \
        return true;                                                                             \
    }                                                                                            \
    mf_node *function(mf_node *left, mf_node *right)                                             \
    {                                                                                            \
        static const mf_op op = {name, infer_binary, compute_##function, false};                 \
        return MF_APPLY(&op, left, right);                                                       \
    }

BINARY_OP(mf_add, "Add", +)
BINARY_OP(mf_sub, "Sub", -)
BINARY_OP(mf_mul, "Mul", *)
BINARY_OP(mf_div, "Div", /)
