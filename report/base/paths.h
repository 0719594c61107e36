/* File names. */
#ifndef REPORT_BASE_PATHS_H
#define REPORT_BASE_PATHS_H

#include <limits.h>
#include <stdio.h>
#include <string.h>

typedef struct path_name {
    char text[PATH_MAX + 64];
} path_name;

/* A name for the folder that holds `path`, which need not exist. */
static inline path_name folder_of(const char *path)
{
    path_name folder;
    snprintf(folder.text, sizeof folder.text, "%.*s.", (int)(basename(path) - path), path);
    return folder;
}

static inline path_name with_suffix(const char *path, const char *suffix)
{
    path_name name;
    snprintf(name.text, sizeof name.text, "%.*s%s", PATH_MAX, path, suffix);
    return name;
}

#endif
