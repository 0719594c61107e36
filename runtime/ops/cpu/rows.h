/* Walks a tensor together with two that broadcast to it, in rows that are as long as can be.
 *
 *     for (mf_first_row(&rows, whole, left, right); rows.length > 0; mf_next_row(&rows))
 */
#ifndef MF_OPS_CPU_ROWS_H
#define MF_OPS_CPU_ROWS_H

#include "runtime/core/op.h"

typedef struct mf_rows {
    size_t length;    /* 0 once there are no more */
    size_t start;     /* of the row in the whole */
    size_t starts[2]; /* and in the two parts */
    bool moves[2];    /* false if the part has one element for the whole row */

    int rank; /* of the axes outside the row, from the innermost */
    struct {
        size_t size, index, strides[2];
    } axes[MF_MAX_RANK];
} mf_rows;

void mf_first_row(mf_rows *rows, const mf_value *whole, const mf_value *left,
                  const mf_value *right);

static inline void mf_next_row(mf_rows *rows)
{
    rows->start += rows->length;
    for (int i = 0; i < rows->rank; i++) {
        bool wraps = ++rows->axes[i].index == rows->axes[i].size;
        for (int part = 0; part < 2; part++) {
            size_t stride = rows->axes[i].strides[part];
            rows->starts[part] += wraps ? stride - stride * rows->axes[i].size : stride;
        }
        if (!wraps)
            return;
        rows->axes[i].index = 0;
    }
    rows->length = 0;
}

#endif
