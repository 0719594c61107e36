#include "runtime/core/shape.h"

#include <stdio.h>

#include "runtime/core/error.h"

mf_text mf_shape_format(mf_shape shape)
{
    mf_text result = {"["};
    char *end = result.text + 1;
    for (int i = 0; i < shape.rank; i++) {
        const char *comma = i > 0 ? ", " : "";
        end += shape.sizes[i] == MF_ANY ? sprintf(end, "%s?", comma)
                                        : sprintf(end, "%s%d", comma, shape.sizes[i]);
    }
    *end = ']';
    return result;
}

mf_text mf_form_format(mf_type type, mf_shape shape)
{
    mf_text result;
    snprintf(result.text, sizeof result.text, "%s %.80s", type == MF_INT32 ? "int32" : "float32",
             mf_shape_format(shape).text);
    return result;
}

bool mf_check_tensor(mf_type type, const mf_shape *shape, bool may_be_unknown)
{
    if (type != MF_FLOAT32 && type != MF_INT32)
        return mf_fail("%d is not a type", (int)type);
    if (shape->rank < 0 || shape->rank > MF_MAX_RANK)
        return mf_fail("the rank is %d, but must be from 0 to %d", shape->rank, MF_MAX_RANK);
    int64_t count = 1; /* leaves out empty axes, so that no product of some sizes can overflow */
    for (int i = 0; i < shape->rank; i++) {
        int size = shape->sizes[i];
        if (size == MF_ANY && !may_be_unknown)
            return mf_fail("every size of %s must be known", mf_shape_format(*shape).text);
        if (size < MF_ANY)
            return mf_fail("shape %s has a negative size", mf_shape_format(*shape).text);
        if (size > 0 && (count *= size) > INT32_MAX)
            return mf_fail("shape %s has more than %d elements", mf_shape_format(*shape).text,
                           INT32_MAX);
    }
    return true;
}

bool mf_shape_broadcast(const mf_shape *left, const mf_shape *right, mf_shape *result)
{
    *result = (mf_shape){.rank = left->rank > right->rank ? left->rank : right->rank};
    for (int back = 0; back < result->rank; back++) {
        int one = mf_size_from_last(left, back), other = mf_size_from_last(right, back);
        bool one_yields = one == 1 || (one == MF_ANY && other != 1);
        if (!one_yields && other != one && other != 1 && other != MF_ANY)
            return mf_fail("shapes %s and %s do not broadcast", mf_shape_format(*left).text,
                           mf_shape_format(*right).text);
        result->sizes[result->rank - 1 - back] = one_yields ? other : one;
    }
    return true;
}

bool mf_shapes_agree(const mf_shape *left, const mf_shape *right)
{
    bool agree = left->rank == right->rank;
    for (int i = 0; agree && i < left->rank; i++)
        agree = left->sizes[i] == right->sizes[i] || left->sizes[i] == MF_ANY ||
                right->sizes[i] == MF_ANY;
    return agree;
}

bool mf_shape_is_known(const mf_shape *shape)
{
    for (int i = 0; i < shape->rank; i++)
        if (shape->sizes[i] == MF_ANY)
            return false;
    return true;
}

size_t mf_element_count(const mf_shape *shape)
{
    size_t count = 1;
    for (int i = 0; i < shape->rank; i++)
        count *= shape->sizes[i] == MF_ANY ? 0 : (size_t)shape->sizes[i];
    return count;
}

bool mf_check_axis(const mf_shape *shape, int axis)
{
    return (axis >= -shape->rank && axis < shape->rank) ||
           mf_fail("shape %s has no axis %d", mf_shape_format(*shape).text, axis);
}

mf_shape mf_shape_without(const mf_shape *shape, int axis)
{
    mf_shape rest = MF_SCALAR;
    for (int i = 0; axis != MF_ALL_AXES && i < shape->rank; i++)
        if (i != mf_axis_index(shape, axis))
            rest.sizes[rest.rank++] = shape->sizes[i];
    return rest;
}

mf_fold mf_fold_at(const mf_shape *shape, int axis)
{
    if (axis == MF_ALL_AXES)
        return (mf_fold){1, mf_element_count(shape), 1};
    axis = mf_axis_index(shape, axis);
    mf_fold fold = {1, (size_t)shape->sizes[axis], 1};
    for (int i = 0; i < axis; i++)
        fold.outer *= (size_t)shape->sizes[i];
    for (int i = axis + 1; i < shape->rank; i++)
        fold.inner *= (size_t)shape->sizes[i];
    return fold;
}
