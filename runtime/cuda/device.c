/* Opens and closes the CUDA device, and puts its failures into words. */
#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "runtime/cuda/gpu.h"

static const mf_host *_Atomic host;
static atomic_int living_process;

/* The message that mf_error returns lies in libminiflow.so. */
bool mf_fail(const char *format, ...)
{
    char text[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    return host->fail("%s", text);
}

mf_text mf_cuda_label(const mf_node *node)
{
    return host->label(node);
}

bool mf_cuda_did(cudaError_t status, const char *deed)
{
    if (status == cudaSuccess)
        return true;
    (void)cudaGetLastError(); /* or the program's own CUDA code would find our failure */
    return mf_fail("CUDA could not %s: %s (%s)", deed, cudaGetErrorString(status),
                   cudaGetErrorName(status));
}

bool mf_cublas_did(cublasStatus_t status, const char *deed)
{
    return status == CUBLAS_STATUS_SUCCESS ||
           mf_fail("cuBLAS could not %s: %s", deed, cublasGetStatusString(status));
}

bool mf_cuda_is_alive(void)
{
    return living_process == getpid();
}

static void note_exit(void)
{
    living_process = 0;
}

/* Arranges to learn when the process exits. Exit handlers run from the last to the first, so ours
 * runs before those of CUDA and cuBLAS, which have started by now. A session that is freed later
 * leaves its memory to the driver. */
static void watch_for_exit(void)
{
    living_process = getpid();
    atexit(note_exit);
}

static bool find_device(void)
{
    int count = 0, driver = 0;
    cudaError_t status = cudaGetDeviceCount(&count);
    if (status == cudaSuccess && count > 0)
        return true;
    bool has_driver = cudaDriverGetVersion(&driver) != cudaSuccess || driver > 0;
    (void)cudaGetLastError();
    return mf_fail("there is no CUDA driver or device: %s",
                   !has_driver             ? "NVIDIA's driver is not installed"
                   : status != cudaSuccess ? cudaGetErrorString(status)
                                           : "the driver sees no GPU");
}

/* Checks that the session's GPU is the thread's current one. It never changes which is current,
 * since that is the program's choice. */
static bool is_at_hand(mf_device *device)
{
    int current = 0, ours = mf_cuda_of(device)->ordinal;
    if (!mf_cuda_is_alive())
        return mf_fail(
            "a CUDA session cannot be used in a forked child, or once CUDA has shut down");
    if (!mf_cuda_did(cudaGetDevice(&current), "tell the current device"))
        return false;
    return current == ours ||
           mf_fail("the session is on CUDA device %d, but this thread is on %d; call cudaSetDevice",
                   ours, current);
}

/* Frees the device. A failure cannot be reported from here, and what is not freed goes with the
 * process. */
static void close_device(mf_device *device)
{
    mf_cuda *cuda = mf_cuda_of(device);
    bool is_alive = mf_cuda_is_alive(), ok = true;
    if (is_alive && cuda->stream != NULL)
        ok &= cudaStreamSynchronize(cuda->stream) == cudaSuccess;
    if (is_alive && cuda->blas != NULL)
        ok &= cublasDestroy(cuda->blas) == CUBLAS_STATUS_SUCCESS;
    mf_cuda_release_all(cuda);
    if (is_alive && cuda->stream != NULL)
        ok &= cudaStreamDestroy(cuda->stream) == cudaSuccess;
    if (!ok)
        (void)cudaGetLastError();
    free(cuda);
}

/* The stream does not wait for the program's other CUDA work. cuBLAS's default mode keeps all the
 * bits of a float32: TF32 must be asked for. */
static bool start(mf_cuda *cuda)
{
    cudaStream_t stream = NULL;
    cublasHandle_t blas = NULL;
    if (!mf_cuda_did(cudaGetDevice(&cuda->ordinal), "tell the current device") ||
        !mf_cuda_did(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "make a stream"))
        return false;
    cuda->stream = stream;
    bool has_blas = mf_cublas_did(cublasCreate(&blas), "start");
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_for_exit);
    if (!has_blas)
        return false;
    cuda->blas = blas;
    return mf_cublas_did(cublasSetStream(blas, stream), "take our stream") &&
           mf_cublas_did(cublasSetMathMode(blas, CUBLAS_DEFAULT_MATH), "set its precision");
}

static bool prepare_for_faults(mf_cuda *cuda)
{
    mf_buffer seen = {0};
    if (!mf_cuda_reserve_pinned(&seen, sizeof(mf_fault)))
        return false;
    cuda->seen_fault = (mf_fault *)seen.data;
    cuda->fault = mf_cuda_allocate(&cuda->device, sizeof(mf_fault));
    return cuda->fault != NULL && mf_cuda_clear_fault(cuda);
}

__attribute__((visibility("default"))) mf_device_opener MF_DEVICE_OPENER;

mf_device *MF_DEVICE_OPENER(const mf_host *opener)
{
    host = opener;
    if (!find_device())
        return NULL;
    mf_cuda *cuda = calloc(1, sizeof *cuda);
    if (cuda == NULL) {
        mf_fail("out of memory for a CUDA session");
        return NULL;
    }
    cuda->device = (mf_device){.allocate = mf_cuda_allocate,
                               .release = mf_cuda_release,
                               .constant = mf_cuda_constant,
                               .kernel_for = mf_cuda_kernel_for,
                               .upload = mf_cuda_upload,
                               .copy = mf_cuda_copy,
                               .download = mf_cuda_download,
                               .close = close_device,
                               .is_asynchronous = true,
                               .is_at_hand = is_at_hand,
                               .wait = mf_cuda_wait,
                               .settle = mf_cuda_settle,
                               .finish = mf_cuda_finish};
    if (start(cuda) && prepare_for_faults(cuda))
        return &cuda->device;
    close_device(&cuda->device);
    return NULL;
}
