/* The string tests that C lacks. */
#ifndef GB_BASE_STRINGS_H
#define GB_BASE_STRINGS_H

#include <stdbool.h>
#include <string.h>

/* NULL starts with nothing. */
static inline bool starts_with(const char *text, const char *prefix)
{
    return text != NULL && strncmp(text, prefix, strlen(prefix)) == 0;
}

#endif
