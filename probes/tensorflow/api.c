#include "probes/tensorflow/api.h"

#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

#include "probes/loader/modules.h"

static _Atomic bool was_called;

static void *return_nothing(void)
{
    return NULL;
}

void *tf_resolve(void *_Atomic *cached, const char *name)
{
    void *function = gb_find_symbol(name);
    if (function == NULL) {
        GB_KEEP_ERRNO;
        dprintf(STDERR_FILENO, "graphbloat: %s was called, but no loaded library defines it\n",
                name);
        return return_nothing;
    }
    was_called = true;
    *cached = function;
    return function;
}

bool tf_was_called(void)
{
    return was_called;
}
