/* The product of two matrices. */
#ifndef MF_OPS_CPU_PRODUCT_H
#define MF_OPS_CPU_PRODUCT_H

#include "miniflow.h"

/* `result` is rows x columns. A flipped factor lies in memory as its transpose. */
typedef struct mf_product {
    size_t rows, columns, depth;
    const float *left, *right;
    bool flips_left, flips_right;
    float *result;
} mf_product;

bool mf_multiply(const mf_product *product);

#endif
