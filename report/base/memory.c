#include "report/base/memory.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
    FIRST_CAPACITY = 2,
    EXIT_NO_MEMORY = 2
};

void *checked(void *pointer)
{
    if (pointer != NULL)
        return pointer;
    fputs("graphbloat: out of memory\n", stderr);
    _exit(EXIT_NO_MEMORY);
}

void *allocate(size_t size)
{
    return checked(calloc(1, size > 0 ? size : 1));
}

/* The capacity is not stored: an array is full when its count is a power of two. */
void *array_make_room(void *items, size_t count, size_t item_size)
{
    if (items != NULL && (count < FIRST_CAPACITY || (count & (count - 1)) != 0))
        return items;
    return checked(reallocarray(items, count > 0 ? 2 * count : FIRST_CAPACITY, item_size));
}

int order_integers(const void *left, const void *right)
{
    return ORDER(*(const int64_t *)left, *(const int64_t *)right);
}

void *pool_adopt(pool *owner, void *pointer)
{
    return *push(*owner, pointer);
}

const char *pool_copy(pool *owner, const char *text)
{
    return text != NULL ? pool_adopt(owner, checked(strdup(text))) : NULL;
}

const char *pool_format(pool *owner, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text;
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return pool_adopt(owner, checked(length >= 0 ? text : NULL));
}

void pool_free(pool *owner)
{
    each (pointer, *owner)
        free(*pointer);
    free(owner->items);
    *owner = (pool){0};
}
