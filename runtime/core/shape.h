/* Arithmetic on shapes, whose sizes may be MF_ANY. A function that fails sets mf_error. */
#ifndef MF_CORE_SHAPE_H
#define MF_CORE_SHAPE_H

#include "miniflow.h"

/* The size of an element, which is the same for every type. */
#define MF_ELEMENT_SIZE ((size_t)4)

typedef struct mf_text {
    char text[16 * MF_MAX_RANK];
} mf_text;

mf_text mf_shape_format(mf_shape shape);              /* as in "[?, 3]" */
mf_text mf_form_format(mf_type type, mf_shape shape); /* as in "float32 [?, 3]" */

/* Checks a type and shape that came from the user. All else here takes a shape that passed. */
bool mf_check_tensor(mf_type type, const mf_shape *shape, bool may_be_unknown);

bool mf_shape_broadcast(const mf_shape *left, const mf_shape *right, mf_shape *result);

/* Whether the two could be the same shape at run time. */
bool mf_shapes_agree(const mf_shape *left, const mf_shape *right);

bool mf_shape_is_known(const mf_shape *shape);

/* Returns the number of elements, or 0 if a size is unknown. */
size_t mf_element_count(const mf_shape *shape);

/* The size along the axis that is `back` from the last, which is 1 beyond the rank. */
static inline int mf_size_from_last(const mf_shape *shape, int back)
{
    return back < shape->rank ? shape->sizes[shape->rank - 1 - back] : 1;
}

bool mf_check_axis(const mf_shape *shape, int axis);

static inline int mf_axis_index(const mf_shape *shape, int axis)
{
    return axis < 0 ? axis + shape->rank : axis;
}

/* These two take MF_ALL_AXES as well. */
mf_shape mf_shape_without(const mf_shape *shape, int axis);

/* A tensor seen as three axes: all before one axis, that axis, and all after it. */
typedef struct mf_fold {
    size_t outer, size, inner;
} mf_fold;

mf_fold mf_fold_at(const mf_shape *shape, int axis);

#endif
