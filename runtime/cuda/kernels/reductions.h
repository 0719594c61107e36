/* Reductions, in passes. In each, a thread takes up to MF_CHUNK of the `size` terms of one of the
 * `results`, always in the same order, so a result does not vary from run to run.
 *
 * The first pass reads input 0, where the first walk finds a result's terms and the second steps
 * through them. Every other reads, as input 1, the parts that the pass before it wrote. The pass
 * with one thread for each result is the last. */
#ifndef MF_CUDA_KERNELS_REDUCTIONS_H
#define MF_CUDA_KERNELS_REDUCTIONS_H

#include "runtime/cuda/kernels/elements.h"

typedef struct mf_chunk {
    uint32_t begin, end;  /* of its terms */
    uint32_t origin;      /* of its result's terms in input 0 */
    const mf_part *parts; /* its result's first; NULL in the first pass */
    bool is_whole;
} mf_chunk;

MF_ON_DEVICE mf_chunk mf_chunk_of(const mf_launch *launch, uint32_t thread)
{
    const mf_part *parts = (const mf_part *)launch->inputs[1];
    uint32_t result = thread % launch->results, begin = thread / launch->results * MF_CHUNK;
    mf_chunk chunk = {begin, launch->size - begin < MF_CHUNK ? launch->size : begin + MF_CHUNK,
                      mf_place(&launch->walks[0], result), parts != NULL ? parts + result : NULL,
                      launch->threads == launch->results};
    return chunk;
}

MF_ON_DEVICE mf_part mf_term(const mf_launch *launch, mf_chunk chunk, uint32_t term)
{
    if (chunk.parts != NULL)
        return chunk.parts[(size_t)term * launch->results];
    uint32_t place = chunk.origin + mf_place(&launch->walks[1], term);
    mf_part part = {launch->has_integers ? (double)mf_integers(launch, 0)[place]
                                         : (double)mf_floats(launch, 0)[place],
                    term};
    return part;
}

MF_ON_DEVICE mf_part mf_sum_chunk(const mf_launch *launch, mf_chunk chunk)
{
    mf_part sum = {0, 0};
    if (chunk.parts == NULL && !launch->has_integers && launch->walks[1].last == 0) {
        /* The common case, in a loop so plain that its loads overlap. */
        const float *terms = mf_floats(launch, 0) + chunk.origin;
        size_t stride = launch->walks[1].strides[0];
        MF_UNROLLED
        for (uint32_t i = chunk.begin; i < chunk.end; i++)
            sum.value += terms[i * stride];
        return sum;
    }
    for (uint32_t i = chunk.begin; i < chunk.end; i++) {
        mf_part term = mf_term(launch, chunk, i);
        if (!launch->has_integers)
            sum.value += term.value;
        else
            sum.bits += chunk.parts != NULL ? term.bits : (uint32_t)(int32_t)term.value;
    }
    return sum;
}

/* A sum of floats is divided by `bits`. */
MF_THREAD(Sum)
{
    mf_chunk chunk = mf_chunk_of(launch, i);
    mf_part sum = mf_sum_chunk(launch, chunk);
    if (!chunk.is_whole)
        ((mf_part *)launch->output)[i] = sum;
    else if (launch->has_integers)
        ((uint32_t *)launch->output)[i] = sum.bits;
    else
        ((float *)launch->output)[i] = (float)(sum.value / launch->bits);
}

/* Returns the chunk's greatest term, and the first of them if several are equal. A NaN is greater
 * than all. */
MF_ON_DEVICE mf_part mf_greatest_in(const mf_launch *launch, mf_chunk chunk)
{
    mf_part best = mf_term(launch, chunk, chunk.begin);
    for (uint32_t i = chunk.begin + 1; i < chunk.end && !isnan(best.value); i++) {
        mf_part candidate = mf_term(launch, chunk, i);
        if (!(candidate.value <= best.value))
            best = candidate;
    }
    return best;
}

MF_THREAD(Max)
{
    mf_chunk chunk = mf_chunk_of(launch, i);
    mf_part best = mf_greatest_in(launch, chunk);
    if (!chunk.is_whole)
        ((mf_part *)launch->output)[i] = best;
    else if (launch->has_integers)
        ((int32_t *)launch->output)[i] = (int32_t)best.value;
    else
        ((float *)launch->output)[i] = (float)best.value;
}

MF_THREAD(ArgMax)
{
    mf_chunk chunk = mf_chunk_of(launch, i);
    mf_part best = mf_greatest_in(launch, chunk);
    if (chunk.is_whole)
        ((uint32_t *)launch->output)[i] = best.bits;
    else
        ((mf_part *)launch->output)[i] = best;
}

#endif
