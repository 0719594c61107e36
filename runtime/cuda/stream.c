/* Puts copies and kernels on a session's stream, waits for them, and reports their faults. */
#include <string.h>

#include "runtime/cuda/gpu.h"

enum {
    MOST_STAGED = 16 << 20 /* bytes of a feed at once, which bounds the pinned inbox */
};

static size_t padded(size_t bytes)
{
    return (bytes + MF_ALIGNMENT - 1) / MF_ALIGNMENT * MF_ALIGNMENT;
}

bool mf_cuda_launch(mf_cuda *cuda, mf_kernel_id kernel, mf_launch *launch)
{
    if (launch->threads == 0)
        return true;
    launch->fault = cuda->may_have_fault ? cuda->fault : NULL;
    dim3 grid = {(launch->threads - 1) / MF_BLOCK_THREADS + 1, 1, 1};
    dim3 block = {MF_BLOCK_THREADS, 1, 1};
    void *arguments[] = {launch};
    return mf_cuda_did(
        cudaLaunchKernel(mf_kernel_entries[kernel], grid, block, arguments, 0, cuda->stream),
        "launch a kernel");
}

bool mf_cuda_wait(mf_device *device)
{
    mf_cuda *cuda = mf_cuda_of(device);
    if (!mf_cuda_did(cudaStreamSynchronize(cuda->stream), "finish its work"))
        return false;
    cuda->inbox_used = 0;
    cudaError_t release = cuda->failed_release;
    cuda->failed_release = cudaSuccess;
    return mf_cuda_did(release, "free memory");
}

static bool send(mf_cuda *cuda, void *to, const void *from, size_t bytes)
{
    size_t wanted = cuda->inbox_used + padded(bytes);
    if (wanted > cuda->inbox.capacity &&
        !(mf_cuda_wait(&cuda->device) &&
          mf_cuda_reserve_pinned(&cuda->inbox, wanted < MOST_STAGED ? wanted : MOST_STAGED)))
        return false;
    void *staged = memcpy(cuda->inbox.data + cuda->inbox_used, from, bytes);
    cuda->inbox_used += padded(bytes);
    return mf_cuda_did(cudaMemcpyAsync(to, staged, bytes, cudaMemcpyHostToDevice, cuda->stream),
                       "copy to the device");
}

bool mf_cuda_upload(mf_device *device, void *to, const void *from, size_t bytes)
{
    for (size_t done = 0; done < bytes; done += MOST_STAGED)
        if (!send(mf_cuda_of(device), (char *)to + done, (const char *)from + done,
                  bytes - done < MOST_STAGED ? bytes - done : MOST_STAGED))
            return false;
    return true;
}

/* Copies with a kernel, so that an earlier fault can stop the copy. */
bool mf_cuda_copy(mf_device *device, void *to, const void *from, size_t bytes)
{
    mf_launch launch = {.threads = (uint32_t)(bytes / MF_ELEMENT_SIZE),
                        .output = to,
                        .inputs = {(void *)from},
                        .walks = {{.strides = {1}}, {.strides = {1}}}};
    return mf_cuda_launch(mf_cuda_of(device), MF_KERNEL_Move, &launch);
}

static bool ask_for(mf_cuda *cuda, void *to, const void *from, size_t bytes)
{
    return bytes == 0 ||
           mf_cuda_did(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToHost, cuda->stream),
                       "copy from the device");
}

bool mf_cuda_check(const mf_call *call, int input, int classes)
{
    mf_cuda *cuda = mf_cuda_of(call->device);
    mf_launch launch = {.threads = (uint32_t)call->inputs[input]->count,
                        .size = (uint32_t)classes,
                        .call = call,
                        .inputs = {call->inputs[input]->data}};
    cuda->may_have_fault = true;
    return mf_cuda_launch(cuda, classes > 0 ? MF_KERNEL_CheckLabels : MF_KERNEL_CheckDivisors,
                          &launch);
}

bool mf_cuda_clear_fault(mf_cuda *cuda)
{
    return mf_cuda_did(cudaMemsetAsync(cuda->fault, 0, sizeof *cuda->fault, cuda->stream),
                       "clear memory");
}

/* Sets mf_error for a fault, in the same words as the CPU uses. Plans last as long as their
 * session, so the call is still there. */
static bool describe(mf_fault fault)
{
    const mf_call *call = fault.call;
    mf_text label = mf_cuda_label(call->node);
    if (call->output->type == MF_INT32)
        return mf_fail("%s: an integer is divided by zero", label.text);
    const mf_value *by_class = call->node->input_count > 1 ? call->inputs[0] : call->output;
    return mf_fail("%s: label %llu is %d, but there are %d classes", label.text,
                   (~fault.element >> 32) + 1, (int32_t)~fault.element,
                   mf_size_from_last(&by_class->shape, 0));
}

static bool wait_and_report(mf_cuda *cuda)
{
    if (!cuda->may_have_fault)
        return mf_cuda_wait(&cuda->device);
    if (!ask_for(cuda, cuda->seen_fault, cuda->fault, sizeof *cuda->fault) ||
        !mf_cuda_wait(&cuda->device))
        return false;
    mf_fault fault = *cuda->seen_fault;
    if (fault.call != NULL && !mf_cuda_clear_fault(cuda))
        return false;
    cuda->may_have_fault = false;
    return fault.call == NULL || describe(fault);
}

bool mf_cuda_settle(mf_device *device)
{
    return !mf_cuda_of(device)->may_have_fault || wait_and_report(mf_cuda_of(device));
}

/* A copy to memory that is not pinned may still be under way when its call returns, so this waits
 * whatever else fails. */
bool mf_cuda_download(mf_device *device, void *to, const void *from, size_t bytes)
{
    mf_cuda *cuda = mf_cuda_of(device);
    if (ask_for(cuda, to, from, bytes) && wait_and_report(cuda))
        return true;
    mf_cuda_wait(device);
    return false;
}

static size_t size_of(const mf_tensor *tensor)
{
    return mf_element_count(&tensor->shape) * MF_ELEMENT_SIZE;
}

/* Starts copying the results to the host. That may overwrite the last run's results, which may be
 * this run's feeds, but those are in the inbox by now. */
static bool ask_for_results(mf_cuda *cuda, mf_tensor *results, int count)
{
    size_t bytes = 1; /* so that an empty result has an address */
    for (int i = 0; i < count; i++)
        bytes += padded(size_of(&results[i]));
    if (!mf_cuda_reserve_pinned(&cuda->outbox, bytes))
        return false;
    char *unused = cuda->outbox.data;
    for (mf_tensor *result = results; result < results + count; result++) {
        if (!ask_for(cuda, unused, result->data, size_of(result)))
            return false;
        result->data = unused;
        unused += padded(size_of(result));
    }
    return true;
}

bool mf_cuda_finish(mf_device *device, mf_tensor *results, int count)
{
    mf_cuda *cuda = mf_cuda_of(device);
    bool has_asked = count == 0 || ask_for_results(cuda, results, count);
    return wait_and_report(cuda) && has_asked;
}
