#include "probes/loader/hook.h"

#include <stdio.h>
#include <unistd.h>

#include "probes/loader/modules.h"

static void *return_nothing(void)
{
    return NULL;
}

void *gb_find_original(void *_Atomic *cached, const char *symbol)
{
    GB_KEEP_ERRNO;
    void *function = gb_find_symbol(symbol);
    if (function != NULL) {
        *cached = function;
        return function;
    }
    dprintf(STDERR_FILENO, "graphbloat: %s was called, but no loaded library defines it\n", symbol);
    return return_nothing;
}
