/* The CPU as a device: aligned memory, and each op's own kernel. */
#include "runtime/device.h"

#include <stdlib.h>

#include "runtime/graph.h"

static void *allocate(size_t bytes)
{
    void *memory = aligned_alloc(MF_ALIGNMENT, (bytes / MF_ALIGNMENT + 1) * MF_ALIGNMENT);
    if (memory == NULL)
        mf_fail("out of memory for %zu bytes of tensors", bytes);
    return memory;
}

static mf_kernel *kernel_for(const mf_node *node)
{
    return node->op->compute;
}

static bool finish(void)
{
    return true;
}

const mf_device mf_cpu = {allocate, free, kernel_for, finish};
