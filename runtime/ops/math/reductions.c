/* Ops that reduce a tensor along one axis or all. */
#include <string.h>

#include "runtime/core/graph.h"
#include "runtime/ops/autodiff/backward.h"
#include "runtime/ops/cpu/vector.h"

enum {
    LANES = 16 /* sums that go on side by side, since the compiler may not reorder one */
};

static mf_fold fold_input(const mf_call *call)
{
    return mf_fold_at(&call->inputs[0]->shape, call->node->attributes.axis);
}

static bool infer_reduction(const mf_call *call)
{
    const mf_value *x = call->inputs[0];
    int axis = call->node->attributes.axis;
    return (axis == MF_ALL_AXES || mf_check_axis(&x->shape, axis)) &&
           mf_gives(call, x->type, mf_shape_without(&x->shape, axis));
}

/* Sums in doubles, so that a long sum keeps its small terms. */
MF_VECTORISED static void sum_floats(mf_fold fold, const float *x, float *sums, double divisor)
{
    for (size_t outer = 0; fold.inner == 1 && outer < fold.outer; outer++, x += fold.size) {
        double lanes[LANES] = {0}, total = 0;
        size_t i = 0;
        for (; i + LANES <= fold.size; i += LANES)
            for (size_t lane = 0; lane < LANES; lane++)
                lanes[lane] += x[i + lane];
        for (size_t lane = 0; i > 0 && lane < LANES; lane++)
            total += lanes[lane];
        for (; i < fold.size; i++)
            total += x[i];
        sums[outer] = (float)(total / divisor);
    }
    for (size_t outer = 0; fold.inner > 1 && outer < fold.outer; outer++) {
        for (size_t first = 0; first < fold.inner; first += LANES) {
            size_t width = fold.inner - first < LANES ? fold.inner - first : LANES;
            double lanes[LANES] = {0};
            for (size_t i = 0; i < fold.size; i++)
                for (size_t lane = 0; lane < width; lane++)
                    lanes[lane] += x[(outer * fold.size + i) * fold.inner + first + lane];
            for (size_t lane = 0; lane < width; lane++)
                sums[outer * fold.inner + first + lane] = (float)(lanes[lane] / divisor);
        }
    }
}

static void sum_integers(mf_fold fold, const uint32_t *x, uint32_t *sums)
{
    memset(sums, 0, fold.outer * fold.inner * sizeof *sums);
    for (size_t outer = 0; outer < fold.outer; outer++, sums += fold.inner)
        for (size_t i = 0; i < fold.size; i++)
            for (size_t inner = 0; inner < fold.inner; inner++)
                sums[inner] += *x++;
}

static bool compute_sum(const mf_call *call)
{
    if (call->output->type == MF_FLOAT32)
        sum_floats(fold_input(call), call->inputs[0]->data, call->output->data, 1);
    else
        sum_integers(fold_input(call), call->inputs[0]->data, call->output->data);
    return true;
}

static mf_node *sum_gradient(mf_node *node, int input, mf_node *upstream)
{
    return mf_spread(upstream, node->inputs[input], node->attributes.axis);
}

MF_OP(mf_sum_op, "Sum", 1, infer_reduction, compute_sum, sum_gradient);

mf_node *mf_reduce_sum(mf_node *x, int axis)
{
    return MF_APPLY(&mf_sum_op, MF_INPUTS(x), .attributes.axis = axis);
}

static bool infer_mean(const mf_call *call)
{
    return mf_check_type(call->inputs[0], "the input", MF_FLOAT32) && infer_reduction(call);
}

static bool compute_mean(const mf_call *call)
{
    mf_fold fold = fold_input(call);
    sum_floats(fold, call->inputs[0]->data, call->output->data, (double)fold.size);
    return true;
}

static mf_node *mean_gradient(mf_node *node, int input, mf_node *upstream)
{
    return mf_share_out(upstream, node->inputs[input], node->attributes.axis);
}

MF_OP(mf_mean_op, "Mean", 1, infer_mean, compute_mean, mean_gradient);

mf_node *mf_reduce_mean(mf_node *x, int axis)
{
    return MF_APPLY(&mf_mean_op, MF_INPUTS(x), .attributes.axis = axis);
}

static bool infer_max(const mf_call *call)
{
    const mf_shape *shape = &call->inputs[0]->shape;
    return infer_reduction(call) &&
           (!mf_shape_is_known(shape) || fold_input(call).size > 0 ||
            mf_fail("there is no greatest element in shape %s", mf_shape_format(*shape).text));
}

static double element(const mf_value *x, size_t index)
{
    return x->type == MF_FLOAT32 ? (double)((const float *)x->data)[index]
                                 : (double)((const int32_t *)x->data)[index];
}

/* Where in `x` the greatest of the elements for one result lies. A NaN is greater than all. */
static size_t find_greatest(const mf_value *x, mf_fold fold, size_t result)
{
    size_t first = result / fold.inner * fold.size * fold.inner + result % fold.inner, best = first;
    double greatest = element(x, first);
    for (size_t i = 1; i < fold.size && !isnan(greatest); i++) {
        double candidate = element(x, first + i * fold.inner);
        if (!(candidate <= greatest)) {
            greatest = candidate;
            best = first + i * fold.inner;
        }
    }
    return best;
}

static bool compute_max(const mf_call *call)
{
    const mf_value *x = call->inputs[0];
    mf_fold fold = fold_input(call);
    for (size_t i = 0; i < call->output->count; i++)
        memcpy((char *)call->output->data + i * MF_ELEMENT_SIZE,
               (char *)x->data + find_greatest(x, fold, i) * MF_ELEMENT_SIZE, MF_ELEMENT_SIZE);
    return true;
}

/* Elements that tie for the maximum share the gradient. */
static mf_node *max_gradient(mf_node *node, int input, mf_node *upstream)
{
    mf_node *x = node->inputs[input];
    int axis = node->attributes.axis;
    mf_node *winners = mf_cast(mf_equal(x, mf_spread(node, x, axis)), MF_FLOAT32);
    return mf_mul(winners, mf_spread(mf_div(upstream, mf_reduce_sum(winners, axis)), x, axis));
}

MF_OP(mf_max_op, "Max", 1, infer_max, compute_max, max_gradient);

mf_node *mf_reduce_max(mf_node *x, int axis)
{
    return MF_APPLY(&mf_max_op, MF_INPUTS(x), .attributes.axis = axis);
}

static bool infer_argmax(const mf_call *call)
{
    return infer_max(call) && mf_gives(call, MF_INT32, call->output->shape);
}

static bool compute_argmax(const mf_call *call)
{
    mf_fold fold = fold_input(call);
    int32_t *places = call->output->data;
    for (size_t i = 0; i < call->output->count; i++)
        places[i] = (int32_t)(find_greatest(call->inputs[0], fold, i) / fold.inner % fold.size);
    return true;
}

MF_OP(mf_argmax_op, "ArgMax", 1, infer_argmax, compute_argmax);

mf_node *mf_argmax(mf_node *x, int axis)
{
    return MF_APPLY(&mf_argmax_op, MF_INPUTS(x), .attributes.axis = axis);
}
