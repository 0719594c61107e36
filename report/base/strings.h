/* The string comparisons that C lacks. Each returns false for a NULL text. */
#ifndef REPORT_BASE_STRINGS_H
#define REPORT_BASE_STRINGS_H

#include <stdbool.h>
#include <string.h>

static inline bool equals(const char *text, const char *other)
{
    return text != NULL && other != NULL && strcmp(text, other) == 0;
}

static inline bool starts_with(const char *text, const char *prefix)
{
    return text != NULL && strncmp(text, prefix, strlen(prefix)) == 0;
}

static inline bool ends_with(const char *text, const char *suffix)
{
    return text != NULL && strlen(text) >= strlen(suffix) &&
           strcmp(text + strlen(text) - strlen(suffix), suffix) == 0;
}

static inline bool contains(const char *text, const char *part)
{
    return text != NULL && strstr(text, part) != NULL;
}

#endif
