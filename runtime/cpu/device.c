/* The CPU as a device: aligned memory, and each op's own kernel. */
#include "runtime/core/device.h"

#include <stdlib.h>
#include <string.h>

#include "runtime/core/graph.h"

static void *allocate(mf_device *device, size_t bytes)
{
    (void)device;
    void *memory = aligned_alloc(MF_ALIGNMENT, (bytes / MF_ALIGNMENT + 1) * MF_ALIGNMENT);
    if (memory == NULL)
        mf_fail("out of memory for %zu bytes of tensors", bytes);
    return memory;
}

static void release(mf_device *device, void *memory)
{
    (void)device;
    free(memory);
}

static void *constant(mf_device *device, const mf_node *node)
{
    (void)device;
    return node->value.data;
}

static mf_kernel *kernel_for(const mf_node *node)
{
    return node->op->compute;
}

static bool copy(mf_device *device, void *to, const void *from, size_t bytes)
{
    (void)device;
    memmove(to, from, bytes);
    return true;
}

static void stay_open(mf_device *device)
{
    (void)device;
}

mf_device mf_cpu = {.allocate = allocate,
                    .release = release,
                    .constant = constant,
                    .kernel_for = kernel_for,
                    .upload = copy,
                    .copy = copy,
                    .download = copy,
                    .close = stay_open};
