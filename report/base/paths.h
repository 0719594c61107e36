/* Builds file names by value, with no allocation. */
#ifndef REPORT_BASE_PATHS_H
#define REPORT_BASE_PATHS_H

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

typedef struct path_name {
    char text[PATH_MAX + 64];
} path_name;

/* Returns a name for the folder that holds `path`, which need not exist. */
static inline path_name folder_of(const char *path)
{
    path_name folder;
    snprintf(folder.text, sizeof folder.text, "%.*s.", (int)(basename(path) - path), path);
    return folder;
}

/* Returns `path` relative to `folder` if it lies under it, and else unchanged. `folder` may be
 * NULL. */
static inline const char *path_from(const char *folder, const char *path)
{
    size_t length = folder != NULL ? strlen(folder) : 0;
    bool is_under = length > 1 && strncmp(path, folder, length) == 0 && path[length] == '/';
    return is_under ? path + length + 1 : path;
}

static inline path_name with_suffix(const char *path, const char *suffix)
{
    path_name name;
    snprintf(name.text, sizeof name.text, "%.*s%s", PATH_MAX, path, suffix);
    return name;
}

#endif
