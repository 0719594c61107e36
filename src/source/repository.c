#include "src/source/repository.h"

#include <unistd.h>

#include "report/base/paths.h"
#include "report/base/strings.h"

/* The length of the longest part of `path` that is a repository's top folder, or 0. */
static size_t repository_length(const char *path)
{
    for (size_t length = strlen(path); length > 0; length--) {
        path_name marker;
        snprintf(marker.text, sizeof marker.text, "%.*s/.git", (int)length, path);
        if ((path[length] == '/' || path[length] == '\0') && access(marker.text, F_OK) == 0)
            return length;
    }
    return 0;
}

static const char *within(const char *file, const char *folder, size_t length)
{
    return length > 1 && strncmp(file, folder, length) == 0 && file[length] == '/'
               ? file + length + 1
               : NULL;
}

const char *short_name(const char *file, const char *job_directory)
{
    if (!starts_with(file, "/"))
        return NULL;
    const char *name = within(file, job_directory, repository_length(job_directory));
    if (name == NULL)
        name = within(file, file, repository_length(file));
    return name != NULL ? name : within(file, job_directory, strlen(job_directory));
}
