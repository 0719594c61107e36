/* Kernels with a thread for each element of the output. */
#ifndef MF_CUDA_KERNELS_ELEMENTS_H
#define MF_CUDA_KERNELS_ELEMENTS_H

#include "runtime/cuda/kernels/launch.h"
#include "runtime/cuda/kernels/list.h"

#define MF_THREAD(name) MF_ON_DEVICE void mf_thread_##name(const mf_launch *launch, uint32_t i)

#define MF_UNARY(name, formula)                 \
    MF_THREAD(name)                             \
    {                                           \
        float x = mf_floats(launch, 0)[i];      \
        ((float *)launch->output)[i] = formula; \
    }

/* The two walks broadcast the two inputs. Integers are worked on in 64 bits, as on the CPU. */
#define MF_PAIR(elements, number, result, formula)                      \
    {                                                                   \
        number a = elements(launch, 0)[mf_place(&launch->walks[0], i)]; \
        number b = elements(launch, 1)[mf_place(&launch->walks[1], i)]; \
        ((result *)launch->output)[i] = (result)(formula);              \
    }

#define MF_BINARY(name, result_of_floats, formula)               \
    MF_THREAD(name)                                              \
    {                                                            \
        if (launch->has_integers)                                \
            MF_PAIR(mf_integers, int64_t, int32_t, formula)      \
        else                                                     \
            MF_PAIR(mf_floats, float, result_of_floats, formula) \
    }

#define MF_ARITHMETIC(name, formula) MF_BINARY(name, float, formula)
#define MF_COMPARISON(name, formula) MF_BINARY(name, int32_t, formula)
#define MF_REAL(name, formula) MF_THREAD(name) MF_PAIR(mf_floats, float, float, formula)

MF_UNARY_KERNELS(MF_UNARY)
MF_ARITHMETIC_KERNELS(MF_ARITHMETIC)
MF_COMPARISON_KERNELS(MF_COMPARISON)
MF_REAL_KERNELS(MF_REAL)

MF_ON_DEVICE int32_t mf_saturate(float x)
{
    const float limit = 2147483648.0F;
    return isnan(x) ? 0 : x >= limit ? INT32_MAX : x <= -limit ? INT32_MIN : (int32_t)x;
}

/* Converts each element to the other type. */
MF_THREAD(Cast)
{
    if (launch->has_integers)
        ((float *)launch->output)[i] = (float)mf_integers(launch, 0)[i];
    else
        ((int32_t *)launch->output)[i] = mf_saturate(mf_floats(launch, 0)[i]);
}

MF_THREAD(Fill)
{
    ((uint32_t *)launch->output)[i] = launch->bits;
}

/* Copies each element from its place in the first walk to its place in the second. */
MF_THREAD(Move)
{
    ((int32_t *)launch->output)[mf_place(&launch->walks[1], i)] =
        mf_integers(launch, 0)[mf_place(&launch->walks[0], i)];
}

MF_THREAD(Spread)
{
    ((float *)launch->output)[i] =
        mf_floats(launch, 0)[mf_place(&launch->walks[0], i)] / launch->reals[0];
}

MF_ON_DEVICE uint64_t mf_scramble(uint64_t bits)
{
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return bits ^ bits >> 31;
}

/* The CPU's sequence for the seed in `bits`, `ahead` numbers after the next one. */
MF_ON_DEVICE float mf_draw(const mf_launch *launch, uint64_t ahead)
{
    uint64_t position = (launch->drawn + ahead + 1) * UINT64_C(0x9e3779b97f4a7c15);
    return (float)(mf_scramble(mf_scramble(launch->bits) + position) >> 40) / (1 << 24);
}

MF_THREAD(RandomUniform)
{
    float low = launch->reals[0], high = launch->reals[1];
    ((float *)launch->output)[i] = low + (high - low) * mf_draw(launch, i);
}

MF_THREAD(RandomNormal)
{
    float radius = sqrtf(-2 * logf(1 - mf_draw(launch, 2 * (uint64_t)i)));
    float angle = 2 * (float)M_PI * mf_draw(launch, 2 * (uint64_t)i + 1);
    ((float *)launch->output)[i] = launch->reals[0] + launch->reals[1] * radius * cosf(angle);
}

#endif
