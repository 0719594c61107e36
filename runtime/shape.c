#include "runtime/shape.h"

#include <limits.h>
#include <stdio.h>

#include "runtime/error.h"

mf_shape_text mf_shape_format(mf_shape shape)
{
    mf_shape_text result = {"["};
    char *end = result.text + 1;
    for (int i = 0; i < shape.rank; i++)
        end += sprintf(end, shape.sizes[i] == MF_ANY ? "%s?" : "%s%d", i > 0 ? ", " : "",
                       shape.sizes[i]);
    sprintf(end, "]");
    return result;
}

const char *mf_type_name(mf_type type)
{
    return type == MF_FLOAT32 ? "float32" : "int32";
}

bool mf_check_tensor(mf_type type, mf_shape shape, bool may_be_unknown)
{
    if (type != MF_FLOAT32 && type != MF_INT32)
        return mf_fail("there is no type %d", (int)type);
    if (shape.rank < 0 || shape.rank > MF_MAX_RANK)
        return mf_fail("rank %d is not between 0 and %d", shape.rank, MF_MAX_RANK);
    double count = 1;
    for (int i = 0; i < shape.rank; i++) {
        if (shape.sizes[i] < (may_be_unknown ? MF_ANY : 0))
            return mf_fail("shape %s has a size that is %s", mf_shape_format(shape).text,
                           shape.sizes[i] == MF_ANY ? "unknown" : "negative");
        count *= shape.sizes[i] > 0 ? shape.sizes[i] : 1;
    }
    return count <= INT_MAX ||
           mf_fail("shape %s has too many elements", mf_shape_format(shape).text);
}

/* Sizes are matched from the last, and a shorter shape is padded with ones. */
static int size_from_end(mf_shape shape, int place)
{
    return place <= shape.rank ? shape.sizes[shape.rank - place] : 1;
}

bool mf_shape_broadcast(mf_shape left, mf_shape right, mf_shape *result)
{
    *result = (mf_shape){.rank = left.rank > right.rank ? left.rank : right.rank};
    for (int place = 1; place <= result->rank; place++) {
        int first = size_from_end(left, place), second = size_from_end(right, place);
        bool first_yields = first == 1 || (first == MF_ANY && second != 1);
        if (!first_yields && second != first && second != 1 && second != MF_ANY)
            return mf_fail("shapes %s and %s do not broadcast", mf_shape_format(left).text,
                           mf_shape_format(right).text);
        result->sizes[result->rank - place] = first_yields ? second : first;
    }
    return true;
}

bool mf_shapes_agree(mf_shape left, mf_shape right)
{
    if (left.rank != right.rank)
        return false;
    for (int i = 0; i < left.rank; i++)
        if (left.sizes[i] != right.sizes[i] && left.sizes[i] != MF_ANY && right.sizes[i] != MF_ANY)
            return false;
    return true;
}

size_t mf_element_count(mf_shape shape)
{
    size_t count = 1;
    for (int i = 0; i < shape.rank; i++)
        count *= (size_t)shape.sizes[i];
    return count;
}

size_t mf_byte_count(mf_shape shape)
{
    return mf_element_count(shape) * MF_ELEMENT_SIZE;
}
