/* The ops that carry a gradient back through a reduction or a broadcast. */
#include <string.h>

#include "runtime/core/graph.h"
#include "runtime/ops/autodiff/backward.h"
#include "runtime/ops/cpu/rows.h"
#include "runtime/ops/cpu/vector.h"

static bool infer_spread(const mf_call *call)
{
    const mf_shape *like = &call->inputs[1]->shape;
    int axis = call->node->attributes.axis;
    return (axis == MF_ALL_AXES || mf_check_axis(like, axis)) &&
           mf_check_form(call->inputs[0], "the input", MF_FLOAT32, mf_shape_without(like, axis)) &&
           mf_gives(call, MF_FLOAT32, *like);
}

MF_VECTORISED static bool compute_spread(const mf_call *call)
{
    mf_fold fold = mf_fold_at(&call->output->shape, call->node->attributes.axis);
    float divisor = call->node->attributes.flags == MF_SPREAD_DIVIDES ? (float)fold.size : 1;
    const float *x = call->inputs[0]->data;
    float *restrict output = call->output->data;
    for (size_t outer = 0; outer < fold.outer; outer++, x += fold.inner) {
        if (fold.inner == 1)
            for (size_t i = 0; i < fold.size; i++)
                *output++ = x[0] / divisor;
        else
            for (size_t i = 0; i < fold.size; i++)
                for (size_t inner = 0; inner < fold.inner; inner++)
                    *output++ = x[inner] / divisor;
    }
    return true;
}

MF_OP(mf_spread_op, "Spread", 2, infer_spread, compute_spread, .flat_inputs = MF_INPUT(1));

mf_node *mf_spread(mf_node *x, mf_node *like, int axis)
{
    return MF_APPLY(&mf_spread_op, MF_INPUTS(x, like), .attributes.axis = axis);
}

mf_node *mf_share_out(mf_node *x, mf_node *like, int axis)
{
    return MF_APPLY(&mf_spread_op, MF_INPUTS(x, like),
                    .attributes = {.axis = axis, .flags = MF_SPREAD_DIVIDES});
}

static bool infer_sum_like(const mf_call *call)
{
    const mf_shape *like = &call->inputs[1]->shape;
    mf_shape whole;
    return mf_shape_broadcast(&call->inputs[0]->shape, like, &whole) &&
           mf_check_form(call->inputs[0], "the input", MF_FLOAT32, whole) &&
           mf_gives(call, MF_FLOAT32, *like);
}

MF_VECTORISED static bool compute_sum_like(const mf_call *call)
{
    const mf_value *whole = call->inputs[0], *part = call->output;
    if (whole->count == part->count)
        return mf_compute_copy(call);
    memset(part->data, 0, part->count * MF_ELEMENT_SIZE);
    mf_rows rows;
    for (mf_first_row(&rows, whole, whole, part); rows.length > 0; mf_next_row(&rows)) {
        const float *terms = (const float *)whole->data + rows.start;
        float *restrict sums = (float *)part->data + rows.starts[1];
        if (rows.moves[1]) {
            for (size_t i = 0; i < rows.length; i++)
                sums[i] += terms[i];
        } else {
            double total = *sums;
            for (size_t i = 0; i < rows.length; i++)
                total += terms[i];
            *sums = (float)total;
        }
    }
    return true;
}

MF_OP(mf_sum_like_op, "SumLike", 2, infer_sum_like, compute_sum_like, .flat_inputs = MF_INPUT(1),
      .shared_input = MF_INPUT(0));

mf_node *mf_sum_like(mf_node *x, mf_node *like)
{
    return MF_APPLY(&mf_sum_like_op, MF_INPUTS(x, like));
}
