/* Kernels for classifiers, with `size` classes; for optimizers; and to check their inputs. */
#ifndef MF_CUDA_KERNELS_TRAINING_H
#define MF_CUDA_KERNELS_TRAINING_H

#include "runtime/cuda/kernels/elements.h"

/* A row of logits. The greatest is taken from each, so that no exponential overflows. */
typedef struct mf_row {
    const float *logits;
    float greatest, total;
} mf_row;

MF_ON_DEVICE mf_row mf_read_row(const mf_launch *launch, uint32_t index)
{
    const float *logits = mf_floats(launch, 0) + (size_t)index * launch->size;
    float greatest = logits[0];
    MF_UNROLLED
    for (uint32_t i = 1; i < launch->size; i++)
        greatest = logits[i] > greatest ? logits[i] : greatest;
    double total = 0;
    MF_UNROLLED
    for (uint32_t i = 0; i < launch->size; i++)
        total += expf(logits[i] - greatest);
    mf_row row = {logits, greatest, (float)total};
    return row;
}

MF_ON_DEVICE float mf_chance(mf_row row, uint32_t label)
{
    return expf(row.logits[label] - row.greatest) / row.total;
}

MF_ON_DEVICE float mf_log_chance(mf_row row, uint32_t label)
{
    return row.logits[label] - row.greatest - logf(row.total);
}

/* These four have a thread for each row. */
MF_THREAD(Softmax)
{
    mf_row row = mf_read_row(launch, i);
    for (uint32_t j = 0; j < launch->size; j++)
        ((float *)launch->output)[i * launch->size + j] = mf_chance(row, j);
}

MF_THREAD(LogSoftmax)
{
    mf_row row = mf_read_row(launch, i);
    for (uint32_t j = 0; j < launch->size; j++)
        ((float *)launch->output)[i * launch->size + j] = mf_log_chance(row, j);
}

MF_THREAD(SoftmaxCrossEntropy)
{
    uint32_t label = (uint32_t)mf_integers(launch, 1)[i];
    ((float *)launch->output)[i] = 0 - mf_log_chance(mf_read_row(launch, i), label);
}

MF_THREAD(SoftmaxCrossEntropyGrad)
{
    mf_row row = mf_read_row(launch, i);
    uint32_t label = (uint32_t)mf_integers(launch, 1)[i];
    float upstream = mf_floats(launch, 2)[i];
    for (uint32_t j = 0; j < launch->size; j++)
        ((float *)launch->output)[i * launch->size + j] =
            (mf_chance(row, j) - (float)(j == label)) * upstream;
}

MF_THREAD(OneHot)
{
    uint32_t label = (uint32_t)mf_integers(launch, 0)[i / launch->size];
    ((float *)launch->output)[i] = (float)(label == i % launch->size);
}

/* The inputs of an update, as in runtime/ops/state/optimizers.c. It has a thread for each
 * weight. */
enum {
    MF_WEIGHTS,
    MF_GRADIENT,
    MF_RATE,
    MF_FIRST_SLOT,
    MF_SECOND_SLOT,
    MF_STEP
};

MF_THREAD(ApplyGradientDescent)
{
    mf_floats(launch, MF_WEIGHTS)[i] -=
        *mf_floats(launch, MF_RATE) * mf_floats(launch, MF_GRADIENT)[i];
}

MF_THREAD(ApplyMomentum)
{
    float rate = *mf_floats(launch, MF_RATE), *velocity = mf_floats(launch, MF_FIRST_SLOT) + i;
    *velocity = launch->reals[0] * *velocity + mf_floats(launch, MF_GRADIENT)[i];
    mf_floats(launch, MF_WEIGHTS)[i] -= rate * *velocity;
}

MF_THREAD(ApplyRMSProp)
{
    float rate = *mf_floats(launch, MF_RATE), gradient = mf_floats(launch, MF_GRADIENT)[i];
    float decay = launch->reals[0], epsilon = launch->reals[2];
    float *square = mf_floats(launch, MF_FIRST_SLOT) + i;
    *square += (1 - decay) * (gradient * gradient - *square);
    mf_floats(launch, MF_WEIGHTS)[i] -= rate * gradient / sqrtf(*square + epsilon);
}

MF_THREAD(ApplyAdam)
{
    float beta1 = launch->reals[0], beta2 = launch->reals[1], epsilon = launch->reals[2];
    float step = *mf_floats(launch, MF_STEP), gradient = mf_floats(launch, MF_GRADIENT)[i];
    float rate =
        *mf_floats(launch, MF_RATE) * sqrtf(1 - powf(beta2, step)) / (1 - powf(beta1, step));
    float *mean = mf_floats(launch, MF_FIRST_SLOT) + i;
    float *square = mf_floats(launch, MF_SECOND_SLOT) + i;
    *mean += (1 - beta1) * (gradient - *mean);
    *square += (1 - beta2) * (gradient * gradient - *square);
    mf_floats(launch, MF_WEIGHTS)[i] -= rate * *mean / (sqrtf(*square) + epsilon);
}

/* Threads that race here all write the same call. */
MF_ON_DEVICE void mf_raise_fault(const mf_launch *launch, uint32_t index, int32_t value)
{
    launch->fault->call = launch->call;
    atomicMax(&launch->fault->element, ~((unsigned long long)index << 32 | (uint32_t)value));
}

MF_THREAD(CheckLabels)
{
    int32_t label = mf_integers(launch, 0)[i];
    if (label < 0 || (uint32_t)label >= launch->size)
        mf_raise_fault(launch, i, label);
}

MF_THREAD(CheckDivisors)
{
    if (mf_integers(launch, 0)[i] == 0)
        mf_raise_fault(launch, i, 0);
}

/* After a fault no kernel runs, but for the rest of the check that found it. */
MF_ON_DEVICE bool mf_is_stopped(const mf_launch *launch)
{
    const void *culprit = launch->fault != NULL ? launch->fault->call : NULL;
    return culprit != NULL && culprit != launch->call;
}

#endif
