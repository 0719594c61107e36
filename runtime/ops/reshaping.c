/* Ops that keep a tensor's elements, and change its shape or their order. */
#include <string.h>

#include "runtime/core/graph.h"

static bool misfit(const mf_shape *from, const mf_shape *to)
{
    return mf_fail("shape %s cannot become %s", mf_shape_format(*from).text,
                   mf_shape_format(*to).text);
}

static bool infer_reshape(const mf_call *call)
{
    const mf_value *x = call->inputs[0];
    const mf_shape *wanted = &call->node->attributes.shape;
    if (!mf_check_tensor(x->type, wanted, true))
        return false;
    mf_shape shape = *wanted;
    int *open_size = NULL;
    size_t rest = 1;
    for (int i = 0; i < shape.rank; i++) {
        if (shape.sizes[i] != MF_ANY)
            rest *= (size_t)shape.sizes[i];
        else if (open_size == NULL)
            open_size = &shape.sizes[i];
        else
            return mf_fail("only one size of %s may be MF_ANY", mf_shape_format(shape).text);
    }
    if (mf_shape_is_known(&x->shape)) {
        if (open_size != NULL && rest > 0)
            *open_size = (int)(x->count / rest);
        if (!mf_shape_is_known(&shape) || mf_element_count(&shape) != x->count)
            return misfit(&x->shape, wanted);
    }
    return mf_gives(call, x->type, shape);
}

static bool infer_reshape_like(const mf_call *call)
{
    const mf_value *x = call->inputs[0], *like = call->inputs[1];
    if (mf_shape_is_known(&x->shape) && mf_shape_is_known(&like->shape) && x->count != like->count)
        return misfit(&x->shape, &like->shape);
    return mf_gives(call, x->type, like->shape);
}

MF_OP(mf_reshape_like_op, "ReshapeLike", 2, infer_reshape_like, mf_compute_copy,
      .traits = MF_PORTABLE, .flat_inputs = MF_INPUT(1), .shared_input = MF_INPUT(0));

static mf_node *reshape_gradient(mf_node *node, int input, mf_node *upstream)
{
    return MF_APPLY(&mf_reshape_like_op, MF_INPUTS(upstream, node->inputs[input]));
}

MF_OP(mf_reshape_op, "Reshape", 1, infer_reshape, mf_compute_copy, reshape_gradient,
      .traits = MF_PORTABLE, .shared_input = MF_INPUT(0));

mf_node *mf_reshape(mf_node *x, mf_shape shape)
{
    return MF_APPLY(&mf_reshape_op, MF_INPUTS(x), .attributes.shape = shape);
}

static bool infer_transpose(const mf_call *call)
{
    const mf_shape *from = &call->inputs[0]->shape;
    int axis = call->node->attributes.axis, other = call->node->attributes.other_axis;
    if (!mf_check_axis(from, axis) || !mf_check_axis(from, other))
        return false;
    mf_shape to = *from;
    to.sizes[mf_axis_index(from, axis)] = from->sizes[mf_axis_index(from, other)];
    to.sizes[mf_axis_index(from, other)] = from->sizes[mf_axis_index(from, axis)];
    return mf_gives(call, call->inputs[0]->type, to);
}

/* Sees the input as [outer, early, between, late, inner], and swaps `early` with `late`. */
static bool compute_transpose(const mf_call *call)
{
    const mf_value *x = call->inputs[0];
    int axis = mf_axis_index(&x->shape, call->node->attributes.axis);
    int other = mf_axis_index(&x->shape, call->node->attributes.other_axis);
    if (axis == other || x->count == 0)
        return mf_compute_copy(call);
    mf_fold early = mf_fold_at(&x->shape, axis < other ? axis : other);
    mf_fold late = mf_fold_at(&x->shape, axis < other ? other : axis);
    size_t between = early.inner / (late.size * late.inner);
    uint32_t *to = call->output->data;
    for (size_t outer = 0; outer < early.outer; outer++) {
        const uint32_t *block = (const uint32_t *)x->data + outer * early.size * early.inner;
        for (size_t j = 0; j < late.size; j++)
            for (size_t middle = 0; middle < between; middle++)
                for (size_t i = 0; i < early.size; i++)
                    for (size_t k = 0; k < late.inner; k++)
                        memcpy(to++,
                               block + i * early.inner + (middle * late.size + j) * late.inner + k,
                               MF_ELEMENT_SIZE);
    }
    return true;
}

static mf_node *transpose_gradient(mf_node *node, int input, mf_node *upstream)
{
    (void)input;
    return mf_transpose(upstream, node->attributes.axis, node->attributes.other_axis);
}

MF_OP(mf_transpose_op, "Transpose", 1, infer_transpose, compute_transpose, transpose_gradient);

mf_node *mf_transpose(mf_node *x, int axis, int other_axis)
{
    return MF_APPLY(&mf_transpose_op, MF_INPUTS(x),
                    .attributes = {.axis = axis, .other_axis = other_axis});
}
