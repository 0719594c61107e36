/* The functions through which PyTorch's allocators make and report storage. They count from the
 * first tensor on, since they rest on no layout that the self-test would have to check. */
#include "probes/base/guest.h"
#include "probes/loader/hook.h"
#include "probes/pytorch/arming.h"
#include "probes/pytorch/node_table.h"

typedef uint16_t torch_device;

/* Returns whether to count the allocation. */
GB_COLD static bool prepare_before_arming(void)
{
    GB_KEEP_ERRNO;
    if (torch_arming == TORCH_REFUSED)
        return false;
    if (torch_arming == TORCH_UNSEEN && py_load() == PY_ABSENT)
        torch_consider_arming(true); /* a C++ program may work, and never make a node */
    node_table_prepare_for_fork();
    return true;
}

static void note_allocation(const void *address, uint64_t bytes)
{
    if (gb_likely(address != NULL && bytes != 0) && (torch_is_armed() || prepare_before_arming()))
        storages_add(address, bytes);
}

static void note_free(const void *address)
{
    if (address != NULL && torch_arming != TORCH_REFUSED)
        storages_remove(address);
}

static void note_failure(const uint64_t *bytes)
{
    if (*bytes > 0 && torch_is_armed())
        storages_add_failure(*bytes);
}

/* It fails by throwing. */
GB_HOT_HOOK(void *, allocate, "_ZN3c109alloc_cpuEm", size_t bytes)
{
    __attribute__((cleanup(note_failure))) uint64_t lacking = bytes;
    void *address = real_allocate()(bytes);
    lacking = 0; /* NOLINT(clang-analyzer-deadcode.DeadStores): the cleanup reads it */
    note_allocation(address, bytes);
    return address;
}

GB_HOT_HOOK(void, deallocate, "_ZN3c108free_cpuEPv", void *address)
{
    note_free(address);
    real_deallocate()(address);
}

/* CUDA's caching allocator, shared memory and mapped files. A negative size is a free. */
GB_HOT_HOOK(void, report_usage, "_ZN3c1027reportMemoryUsageToProfilerEPvlmmNS_6DeviceE",
            void *address, int64_t bytes, size_t allocated, size_t reserved, torch_device device)
{
    if (bytes < 0)
        note_free(address);
    else
        note_allocation(address, (uint64_t)bytes);
    real_report_usage()(address, bytes, allocated, reserved, device);
}

GB_HOOK(void, report_failure, "_ZN3c1027reportOutOfMemoryToProfilerElmmNS_6DeviceE", int64_t bytes,
        size_t allocated, size_t reserved, torch_device device)
{
    note_failure(&(uint64_t){(uint64_t)bytes});
    real_report_failure()(bytes, allocated, reserved, device);
}
