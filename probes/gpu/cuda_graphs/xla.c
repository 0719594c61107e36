#include "probes/gpu/cuda_graphs/xla.h"

#include <string.h>

#include "probes/loader/modules.h"
#include "probes/stacks/unwinder.h"

enum {
    DEPTH = 32 /* enough to pass our frames, CUPTI's, the driver's and the runtime's */
};

typedef struct stack {
    void *addresses[DEPTH];
    size_t count;
} stack;

static int is_xla(struct dl_phdr_info *module, size_t size, void *unused)
{
    (void)size, (void)unused;
    return strstr(module->dlpi_name, "/xla_cuda_plugin.so") != NULL ||
           strstr(module->dlpi_name, "/libtensorflow") != NULL;
}

static int is_xla_on(struct dl_phdr_info *module, size_t size, void *context)
{
    const stack *calls = context;
    if (!is_xla(module, size, NULL))
        return false;
    for (size_t i = 0; i < calls->count; i++)
        if (gb_module_contains(module, calls->addresses[i]))
            return true;
    return false;
}

bool gb_is_called_by_xla(void)
{
    if (!gb_modules_visit(is_xla, NULL))
        return false;
    stack calls;
    calls.count = gb_unwind(calls.addresses, DEPTH);
    return gb_modules_visit(is_xla_on, &calls);
}
