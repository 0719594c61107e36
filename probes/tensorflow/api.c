#include "probes/tensorflow/api.h"

#include "probes/loader/hook.h"

static _Atomic bool was_called;

void *tf_resolve(void *_Atomic *cached, const char *name)
{
    void *function = gb_find_original(cached, name);
    if (*cached != NULL)
        was_called = true;
    return function;
}

bool tf_was_called(void)
{
    return was_called;
}
