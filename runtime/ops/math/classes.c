/* Ops for classifiers, whose classes lie along the last axis. */
#include <string.h>

#include "runtime/core/graph.h"
#include "runtime/ops/autodiff/backward.h"
#include "runtime/ops/cpu/vector.h"

static bool infer_logits(const mf_call *call)
{
    const mf_value *logits = call->inputs[0];
    if (logits->shape.rank == 0 || mf_size_from_last(&logits->shape, 0) == 0)
        return mf_fail("logits of shape %s have no classes", mf_shape_format(logits->shape).text);
    return mf_check_type(logits, "the input", MF_FLOAT32) && mf_infer_same(call);
}

/* Returns a row's greatest element. It is subtracted from the others, so that no exponential
 * overflows. */
static float greatest_of(const float *row, size_t classes)
{
    float greatest = row[0];
    for (size_t i = 1; i < classes; i++)
        greatest = row[i] > greatest ? row[i] : greatest;
    return greatest;
}

static inline float log_sum_exp(const float *row, size_t classes, float greatest)
{
    double total = 0;
    for (size_t i = 0; i < classes; i++)
        total += expf(row[i] - greatest);
    return logf((float)total);
}

/* The exponentials have a loop of their own, which fills whole vectors however short the rows. */
MF_VECTORISED static bool compute_softmax(const mf_call *call)
{
    size_t classes = (size_t)mf_size_from_last(&call->output->shape, 0);
    size_t count = call->output->count;
    const float *logits = call->inputs[0]->data;
    float *restrict output = call->output->data;
    for (size_t start = 0; start < count; start += classes) {
        float greatest = greatest_of(logits + start, classes);
        for (size_t i = start; i < start + classes; i++)
            output[i] = logits[i] - greatest;
    }
    for (size_t i = 0; i < count; i++)
        output[i] = expf(output[i]);
    for (float *row = output; row < output + count; row += classes) {
        double total = 0;
        for (size_t i = 0; i < classes; i++)
            total += row[i];
        for (size_t i = 0; i < classes; i++)
            row[i] /= (float)total;
    }
    return true;
}

static mf_node *row_sums(mf_node *x)
{
    return mf_spread(mf_reduce_sum(x, -1), x, -1);
}

static mf_node *softmax_gradient(mf_node *node, int input, mf_node *upstream)
{
    (void)input;
    return mf_mul(node, mf_sub(upstream, row_sums(mf_mul(upstream, node))));
}

MF_OP(mf_softmax_op, "Softmax", 1, infer_logits, compute_softmax, softmax_gradient);

mf_node *mf_softmax(mf_node *logits)
{
    return MF_APPLY(&mf_softmax_op, MF_INPUTS(logits));
}

MF_VECTORISED static bool compute_log_softmax(const mf_call *call)
{
    size_t classes = (size_t)mf_size_from_last(&call->output->shape, 0);
    for (size_t start = 0; start < call->output->count; start += classes) {
        const float *row = (const float *)call->inputs[0]->data + start;
        float greatest = greatest_of(row, classes), rest = log_sum_exp(row, classes, greatest);
        for (size_t i = 0; i < classes; i++)
            ((float *)call->output->data)[start + i] = row[i] - greatest - rest;
    }
    return true;
}

static mf_node *log_softmax_gradient(mf_node *node, int input, mf_node *upstream)
{
    (void)input;
    return mf_sub(upstream, mf_mul(mf_exp(node), row_sums(upstream)));
}

MF_OP(mf_log_softmax_op, "LogSoftmax", 1, infer_logits, compute_log_softmax, log_softmax_gradient);

mf_node *mf_log_softmax(mf_node *logits)
{
    return MF_APPLY(&mf_log_softmax_op, MF_INPUTS(logits));
}

static bool check_labels(const mf_value *labels, size_t classes)
{
    const int32_t *numbers = labels->data;
    for (size_t i = 0; i < labels->count; i++)
        if (numbers[i] < 0 || (size_t)numbers[i] >= classes)
            return mf_fail("label %zu is %d, but there are %zu classes", i + 1, numbers[i],
                           classes);
    return true;
}

static bool infer_cross_entropy(const mf_call *call)
{
    mf_shape per_row = mf_shape_without(&call->inputs[0]->shape, -1);
    return infer_logits(call) && mf_check_form(call->inputs[1], "the label", MF_INT32, per_row) &&
           mf_gives(call, MF_FLOAT32, per_row);
}

MF_VECTORISED static bool compute_cross_entropy(const mf_call *call)
{
    size_t classes = (size_t)mf_size_from_last(&call->inputs[0]->shape, 0);
    if (!check_labels(call->inputs[1], classes))
        return false;
    const float *row = call->inputs[0]->data;
    const int32_t *labels = call->inputs[1]->data;
    float *losses = call->output->data;
    for (size_t i = 0; i < call->output->count; i++, row += classes) {
        float greatest = greatest_of(row, classes);
        losses[i] = log_sum_exp(row, classes, greatest) - (row[labels[i]] - greatest);
    }
    return true;
}

static bool infer_cross_entropy_gradient(const mf_call *call)
{
    return infer_cross_entropy(call) &&
           mf_check_form(call->inputs[2], "the gradient", MF_FLOAT32, call->output->shape) &&
           mf_infer_same(call);
}

static bool compute_cross_entropy_gradient(const mf_call *call)
{
    size_t classes = (size_t)mf_size_from_last(&call->output->shape, 0);
    if (!check_labels(call->inputs[1], classes) || !compute_softmax(call))
        return false;
    const int32_t *labels = call->inputs[1]->data;
    const float *upstream = call->inputs[2]->data;
    float *row = call->output->data;
    for (size_t i = 0; i < call->inputs[1]->count; i++, row += classes) {
        row[labels[i]] -= 1;
        for (size_t j = 0; j < classes; j++)
            row[j] *= upstream[i];
    }
    return true;
}

MF_OP(mf_cross_entropy_gradient_op, "SoftmaxCrossEntropyGrad", 3, infer_cross_entropy_gradient,
      compute_cross_entropy_gradient);

static mf_node *cross_entropy_gradient(mf_node *node, int input, mf_node *upstream)
{
    return MF_APPLY(&mf_cross_entropy_gradient_op,
                    MF_INPUTS(node->inputs[input], node->inputs[1], upstream));
}

MF_OP(mf_cross_entropy_op, "SoftmaxCrossEntropy", 2, infer_cross_entropy, compute_cross_entropy,
      cross_entropy_gradient);

mf_node *mf_softmax_cross_entropy(mf_node *logits, mf_node *labels)
{
    return MF_APPLY(&mf_cross_entropy_op, MF_INPUTS(logits, labels));
}

static bool infer_one_hot(const mf_call *call)
{
    mf_shape shape = call->inputs[0]->shape;
    int classes = call->node->attributes.size;
    if (classes < 1)
        return mf_fail("there must be at least one class, not %d", classes);
    if (shape.rank == MF_MAX_RANK)
        return mf_fail("shape %s has no room for another axis", mf_shape_format(shape).text);
    shape.sizes[shape.rank++] = classes;
    return mf_check_type(call->inputs[0], "the label", MF_INT32) &&
           mf_gives(call, MF_FLOAT32, shape);
}

static bool compute_one_hot(const mf_call *call)
{
    const mf_value *labels = call->inputs[0];
    size_t classes = (size_t)call->node->attributes.size;
    if (!check_labels(labels, classes))
        return false;
    float *row = memset(call->output->data, 0, call->output->count * MF_ELEMENT_SIZE);
    for (size_t i = 0; i < labels->count; i++, row += classes)
        row[((const int32_t *)labels->data)[i]] = 1;
    return true;
}

MF_OP(mf_one_hot_op, "OneHot", 1, infer_one_hot, compute_one_hot);

mf_node *mf_one_hot(mf_node *labels, int classes)
{
    return MF_APPLY(&mf_one_hot_op, MF_INPUTS(labels), .attributes.size = classes);
}
