#include "src/cli/captures.h"

#include <dirent.h>
#include <fnmatch.h>
#include <sys/stat.h>

#include "probes/spool/job_config.h"
#include "src/terminal/terminal.h"

static int is_of_a_rank(const struct dirent *entry)
{
    return fnmatch("graphbloat.+([0-9]).db", entry->d_name, FNM_EXTMATCH) == 0;
}

static capture_names captures_of_ranks(pool *memory)
{
    capture_names names = {0};
    struct dirent **entries = NULL;
    int count = scandir(".", &entries, is_of_a_rank, versionsort);
    for (int i = 0; i < count; i++) {
        push(names, pool_copy(memory, entries[i]->d_name));
        free(entries[i]);
    }
    free(entries);
    return names;
}

static bool is_newer(const char *path, const struct stat *other)
{
    struct stat file;
    return stat(path, &file) == 0 && file.st_mtime > other->st_mtime;
}

capture_names default_captures(pool *memory)
{
    capture_names names = captures_of_ranks(memory);
    struct stat plain;
    if (names.count > 0 && lstat(GB_DEFAULT_CAPTURE, &plain) != 0)
        return names;
    if (names.count > 0 && is_newer(names.items[0], &plain))
        say("warning: reading " GB_DEFAULT_CAPTURE ", though %s is newer. For the ranks' captures, "
            "name them: graphbloat.*.db",
            names.items[0]);
    names.count = 0;
    push(names, GB_DEFAULT_CAPTURE);
    return names;
}
