/* Arithmetic on shapes, whose sizes may be MF_ANY. */
#ifndef MF_SHAPE_H
#define MF_SHAPE_H

#include "miniflow.h"

enum {
    MF_ELEMENT_SIZE = 4
}; /* of every type */

typedef struct mf_shape_text {
    char text[16 * MF_MAX_RANK];
} mf_shape_text;

/* As in "[?, 3]". */
mf_shape_text mf_shape_format(mf_shape shape);

const char *mf_type_name(mf_type type);

/* Checks a type and shape that came from the user. These two describe any failure. */
bool mf_check_tensor(mf_type type, mf_shape shape, bool may_be_unknown);
bool mf_shape_broadcast(mf_shape left, mf_shape right, mf_shape *result);

/* Whether the two could be the same shape at run time. */
bool mf_shapes_agree(mf_shape left, mf_shape right);

/* These need every size to be known. */
size_t mf_element_count(mf_shape shape);
size_t mf_byte_count(mf_shape shape);

#endif
