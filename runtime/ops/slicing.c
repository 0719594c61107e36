/* Ops that cut a tensor along one axis, or join several. */
#include <stdlib.h>
#include <string.h>

#include "runtime/core/graph.h"

static int size_along(const mf_value *value, int axis)
{
    return value->shape.sizes[mf_axis_index(&value->shape, axis)];
}

static mf_shape resized(mf_shape shape, int axis, int size)
{
    shape.sizes[mf_axis_index(&shape, axis)] = size;
    return shape;
}

typedef enum direction {
    INTO_PART,
    INTO_WHOLE
} direction;

/* Copies between `part` and the stretch of `whole` that begins at `start`. */
static void copy_part(const mf_value *whole, const mf_value *part, int axis, size_t start,
                      direction way)
{
    mf_fold fold = mf_fold_at(&whole->shape, axis);
    size_t unit = fold.inner * MF_ELEMENT_SIZE, bytes = (size_t)size_along(part, axis) * unit;
    for (size_t outer = 0; outer < fold.outer; outer++) {
        char *in_whole = (char *)whole->data + (outer * fold.size + start) * unit;
        char *in_part = (char *)part->data + outer * bytes;
        memcpy(way == INTO_PART ? in_part : in_whole, way == INTO_PART ? in_whole : in_part, bytes);
    }
}

static bool infer_slice(const mf_call *call)
{
    const mf_value *x = call->inputs[0];
    const mf_attributes *cut = &call->node->attributes;
    if (!mf_check_axis(&x->shape, cut->axis))
        return false;
    int size = size_along(x, cut->axis);
    if (cut->start < 0 || cut->size < 0 || (size != MF_ANY && cut->size > size - cut->start))
        return mf_fail("axis %d of %s does not have %d elements from %d on", cut->axis,
                       mf_shape_format(x->shape).text, cut->size, cut->start);
    return mf_gives(call, x->type, resized(x->shape, cut->axis, cut->size));
}

static bool compute_slice(const mf_call *call)
{
    const mf_attributes *cut = &call->node->attributes;
    copy_part(call->inputs[0], call->output, cut->axis, (size_t)cut->start, INTO_PART);
    return true;
}

/* Its inputs are what was sliced, and the gradient for the slice. */
static bool infer_slice_gradient(const mf_call *call)
{
    return infer_slice(call) &&
           mf_check_form(call->inputs[1], "the gradient", MF_FLOAT32, call->output->shape) &&
           mf_infer_same(call);
}

static bool compute_slice_gradient(const mf_call *call)
{
    const mf_attributes *cut = &call->node->attributes;
    memset(call->output->data, 0, call->output->count * MF_ELEMENT_SIZE);
    copy_part(call->output, call->inputs[1], cut->axis, (size_t)cut->start, INTO_WHOLE);
    return true;
}

MF_OP(mf_slice_gradient_op, "SliceGrad", 2, infer_slice_gradient, compute_slice_gradient,
      .flat_inputs = MF_INPUT(0));

static mf_node *slice_gradient(mf_node *node, int input, mf_node *upstream)
{
    return MF_APPLY(&mf_slice_gradient_op, MF_INPUTS(node->inputs[input], upstream),
                    .attributes = node->attributes);
}

MF_OP(mf_slice_op, "Slice", 1, infer_slice, compute_slice, slice_gradient);

mf_node *mf_slice(mf_node *x, int axis, int start, int size)
{
    return MF_APPLY(&mf_slice_op, MF_INPUTS(x),
                    .attributes = {.axis = axis, .start = start, .size = size});
}

static bool infer_concat(const mf_call *call)
{
    int axis = call->node->attributes.axis;
    if (call->node->input_count == 0)
        return mf_fail("there is nothing to join");
    const mf_value *first = call->inputs[0];
    if (!mf_check_axis(&first->shape, axis))
        return false;
    mf_shape others = resized(first->shape, axis, MF_ANY);
    int64_t total = 0;
    for (int i = 0; i < call->node->input_count; i++) {
        if (!mf_check_form(call->inputs[i], "a part", first->type, others))
            return false;
        int size = size_along(call->inputs[i], axis);
        total = size == MF_ANY || total == MF_ANY ? MF_ANY : total + size;
    }
    return total <= INT32_MAX ? mf_gives(call, first->type, resized(others, axis, (int)total))
                              : mf_fail("the parts have more than %d elements", INT32_MAX);
}

static bool compute_concat(const mf_call *call)
{
    int axis = call->node->attributes.axis;
    size_t start = 0;
    for (int i = 0; i < call->node->input_count; i++) {
        copy_part(call->output, call->inputs[i], axis, start, INTO_WHOLE);
        start += (size_t)size_along(call->inputs[i], axis);
    }
    return true;
}

/* A slice whose place is known only at run time. Its inputs are the parts up to the one that it is
 * for, and then the gradient for the whole. */
static int64_t start_of_part(const mf_call *call)
{
    int64_t start = 0;
    for (int i = 0; i < call->node->input_count - 2; i++)
        start += size_along(call->inputs[i], call->node->attributes.axis);
    return start;
}

static bool infer_concat_gradient(const mf_call *call)
{
    int count = call->node->input_count, axis = call->node->attributes.axis;
    if (count < 2)
        return mf_fail("it takes a part and a gradient");
    if (!infer_concat(call))
        return false;
    const mf_value *part = call->inputs[count - 2], *whole = call->inputs[count - 1];
    if (size_along(call->output, axis) != MF_ANY &&
        start_of_part(call) + size_along(part, axis) > size_along(whole, axis))
        return mf_fail("the parts are larger than the gradient");
    return mf_gives(call, part->type, part->shape);
}

static bool compute_concat_gradient(const mf_call *call)
{
    copy_part(call->inputs[call->node->input_count - 1], call->output, call->node->attributes.axis,
              (size_t)start_of_part(call), INTO_PART);
    return true;
}

MF_OP(mf_concat_gradient_op, "ConcatGrad", MF_SOME, infer_concat_gradient, compute_concat_gradient);

static mf_node *concat_gradient(mf_node *node, int input, mf_node *upstream)
{
    int axis = node->attributes.axis;
    if (size_along(&node->value, axis) != MF_ANY) {
        int start = 0;
        for (int i = 0; i < input; i++)
            start += size_along(&node->inputs[i]->value, axis);
        return mf_slice(upstream, axis, start, size_along(&node->inputs[input]->value, axis));
    }
    mf_node **inputs = mf_allocate((size_t)input + 2, sizeof *inputs);
    if (inputs == NULL)
        return NULL;
    memcpy(inputs, node->inputs, ((size_t)input + 1) * sizeof *inputs);
    inputs[input + 1] = upstream;
    mf_node *share = MF_APPLY(&mf_concat_gradient_op, .inputs = inputs, .input_count = input + 2,
                              .attributes.axis = axis);
    free(inputs);
    return share;
}

MF_OP(mf_concat_op, "Concat", MF_SOME, infer_concat, compute_concat, concat_gradient);

mf_node *mf_concat(mf_node *const *parts, int count, int axis)
{
    if (count < 1 || parts == NULL)
        return mf_refuse("Concat", "there is nothing to join");
    return MF_APPLY(&mf_concat_op, .inputs = parts, .input_count = count, .attributes.axis = axis);
}
