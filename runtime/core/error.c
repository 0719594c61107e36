#include "runtime/core/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct message {
    char text[1024];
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

bool mf_blame(const char *culprit)
{
    message cause = last;
    return mf_fail("%.300s: %s", culprit, cause.text);
}

void *mf_allocate(size_t count, size_t size)
{
    void *memory = calloc(count > 0 ? count : 1, size > 0 ? size : 1);
    if (memory == NULL)
        mf_fail("out of memory for %zu items of %zu bytes", count, size);
    return memory;
}

void *mf_reserve(void *items, size_t *capacity, size_t wanted, size_t size)
{
    if (items != NULL && wanted <= *capacity)
        return items;
    size_t enough = 2 * *capacity > wanted ? 2 * *capacity : wanted + 16;
    void *moved = reallocarray(items, enough, size);
    if (moved == NULL)
        mf_fail("out of memory for %zu items of %zu bytes", enough, size);
    else
        *capacity = enough;
    return moved;
}
