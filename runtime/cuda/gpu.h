/* The inside of the CUDA device. All of a session's work goes down one stream, in order, and the
 * host waits for it only when it needs an answer. A function that fails sets mf_error. */
#ifndef MF_CUDA_GPU_H
#define MF_CUDA_GPU_H

#include <cublas_v2.h>
#include <cuda_runtime_api.h>

#include "runtime/core/device.h"
#include "runtime/core/graph.h"
#include "runtime/cuda/kernels/launch.h"
#include "runtime/cuda/kernels/list.h"

typedef struct mf_buffer {
    char *data;
    size_t capacity;
} mf_buffer;

typedef struct mf_cuda {
    mf_device device; /* first, so that a call's device leads back here */
    int ordinal;
    cudaStream_t stream;
    cublasHandle_t blas;

    /* Pinned memory of the host, to and from which a copy need not wait. */
    mf_buffer inbox, outbox;
    size_t inbox_used; /* since the stream was last idle */

    mf_buffer scratch; /* on the device, between the passes of a reduction */
    void *constants;   /* on the device, as a tsearch tree */

    mf_fault *fault;      /* on the device */
    mf_fault *seen_fault; /* pinned */
    bool may_have_fault;  /* a check has been launched since we last looked */

    cudaError_t failed_release; /* which the next wait reports */
} mf_cuda;

static inline mf_cuda *mf_cuda_of(mf_device *device)
{
    return (mf_cuda *)device;
}

/* From device.c. These turn a status into mf_error, where `deed` completes "CUDA could not". */
bool mf_cuda_did(cudaError_t status, const char *deed);
bool mf_cublas_did(cublasStatus_t status, const char *deed);
mf_text mf_cuda_label(const mf_node *node);

/* False in a forked child, and once the process is exiting. CUDA must then be left alone. */
bool mf_cuda_is_alive(void);

/* memory.c */
void *mf_cuda_allocate(mf_device *device, size_t bytes);
void mf_cuda_release(mf_device *device, void *memory);
void *mf_cuda_constant(mf_device *device, const mf_node *node);
void mf_cuda_release_all(mf_cuda *cuda);

/* These two lose the contents if they must grow. The stream must be done with a pinned buffer. */
bool mf_cuda_reserve_pinned(mf_buffer *buffer, size_t bytes);
bool mf_cuda_reserve_scratch(mf_cuda *cuda, size_t bytes);

/* stream.c */
bool mf_cuda_upload(mf_device *device, void *to, const void *from, size_t bytes);
bool mf_cuda_copy(mf_device *device, void *to, const void *from, size_t bytes);
bool mf_cuda_download(mf_device *device, void *to, const void *from, size_t bytes);
bool mf_cuda_wait(mf_device *device);
bool mf_cuda_settle(mf_device *device);
bool mf_cuda_finish(mf_device *device, mf_tensor *results, int count);
bool mf_cuda_clear_fault(mf_cuda *cuda);

/* Fills in the launch's `fault`. Does nothing for no threads. */
bool mf_cuda_launch(mf_cuda *cuda, mf_kernel_id kernel, mf_launch *launch);

/* Checks an input of the call: for zeros if `classes` is 0, else for labels out of range. */
bool mf_cuda_check(const mf_call *call, int input, int classes);

/* ops.c */
mf_kernel *mf_cuda_kernel_for(const mf_node *node);

/* A launch with the call's inputs, output and reals, and a thread for each element of the output.
 */
mf_launch mf_launch_for(const mf_call *call);
bool mf_cuda_fill(const mf_call *call, uint32_t bits);

/* walks.c */
mf_kernel mf_cuda_transpose, mf_cuda_slice, mf_cuda_slice_gradient, mf_cuda_concat,
    mf_cuda_concat_gradient, mf_cuda_spread, mf_cuda_sum, mf_cuda_mean, mf_cuda_max, mf_cuda_argmax,
    mf_cuda_sum_like;

/* Finds, for each element of `whole`, that of `part` which is broadcast to it. */
mf_walk mf_broadcast_walk(const mf_shape *whole, const mf_shape *part);

#endif
