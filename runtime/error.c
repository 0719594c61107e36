#include "runtime/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct message {
    char text[512];
} message;

static _Thread_local message last;

const char *mf_error(void)
{
    return last.text;
}

bool mf_fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(last.text, sizeof last.text, format, arguments);
    va_end(arguments);
    return false;
}

bool mf_blame(const char *op)
{
    message cause = last;
    return mf_fail("%s: %s", op, cause.text);
}

void *mf_allocate(size_t count, size_t size)
{
    void *memory = calloc(count > 0 ? count : 1, size > 0 ? size : 1);
    if (memory == NULL)
        mf_fail("out of memory for %zu items of %zu bytes", count, size);
    return memory;
}
