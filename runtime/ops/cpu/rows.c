#include "runtime/ops/cpu/rows.h"

void mf_first_row(mf_rows *rows, const mf_value *whole, const mf_value *left, const mf_value *right)
{
    const mf_value *parts[2] = {left, right};
    size_t strides[2] = {1, 1};
    rows->start = rows->starts[0] = rows->starts[1] = 0;
    rows->rank = 0;
    rows->length = whole->count > 0;
    rows->moves[0] = rows->moves[1] = true;
    for (int back = 0; back < whole->shape.rank; back++) {
        size_t size = (size_t)mf_size_from_last(&whole->shape, back);
        if (size == 1)
            continue;
        bool moves[2];
        for (int part = 0; part < 2; part++) {
            moves[part] = mf_size_from_last(&parts[part]->shape, back) != 1;
            if (rows->length == 1)
                rows->moves[part] = moves[part];
            rows->axes[rows->rank].strides[part] = moves[part] ? strides[part] : 0;
            strides[part] *= moves[part] ? size : 1;
        }
        if (rows->rank == 0 && moves[0] == rows->moves[0] && moves[1] == rows->moves[1]) {
            rows->length *= size;
        } else {
            rows->axes[rows->rank].size = size;
            rows->axes[rows->rank++].index = 0;
        }
    }
}
