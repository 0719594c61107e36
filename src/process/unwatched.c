#include "src/process/unwatched.h"

#include <dirent.h>
#include <fnmatch.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "probes/spool/job_config.h"
#include "report/base/memory.h"
#include "report/base/strings.h"
#include "src/process/executable.h"
#include "src/process/process.h"
#include "src/runtimes/runtimes.h"

#define PROBE "libgraphbloat.so"

enum {
    LEAST_BUSY_TICKS = 2 /* an idle process may be charged one */
};

typedef ARRAY(int) pids;

static void add_children(int pid, pids *family)
{
    char path[300];
    snprintf(path, sizeof path, "/proc/%d/task", pid);
    DIR *threads = opendir(path);
    if (threads == NULL)
        return;
    for (const struct dirent *thread; (thread = readdir(threads)) != NULL;) {
        size_t size;
        snprintf(path, sizeof path, "task/%s/children", thread->d_name);
        char *list = process_file(pid, path, &size), *cursor = list;
        for (long child; (child = strtol(cursor, &cursor, 10)) > 0;)
            push(*family, (int)child);
        free(list);
    }
    closedir(threads);
}

static bool is_runtime_library(const char *name)
{
    for (const known_runtime *runtime = known_runtimes; runtime->name != NULL; runtime++)
        if (fnmatch(runtime->library, name, FNM_EXTMATCH) == 0)
            return true;
    return starts_with(name, "libminiflow");
}

/* Whether `maps`, the text of /proc/PID/maps, has a runtime mapped as code. A linker, or our own
 * collector, maps the same files only to read them. The text is overwritten. */
static bool runs_a_runtime(char *maps)
{
    for (const char *line; (line = strsep(&maps, "\n")) != NULL;)
        if (contains(line, " r-xp ") && is_runtime_library(basename(line)))
            return true;
    return false;
}

static bool has_text(const char *block, size_t size, const char *text)
{
    return memmem(block, size, text, strlen(text)) != NULL;
}

/* Whether the process has loaded a runtime but does not record into this job. Its environment is
 * checked first, since reading the maps of a large process holds up its threads. The environment
 * alone is not enough: a process that sets its title overwrites it and, with no wrapper, /proc does
 * not show the job configuration that the owner added to its own. */
static bool is_unwatched(int pid, int owner)
{
    size_t size, owner_size;
    char *environment = process_file(pid, "environ", &size), config_prefix[64];
    char *owner_environment = process_file(owner, "environ", &owner_size);
    snprintf(config_prefix, sizeof config_prefix, GB_JOB_CONFIG_VARIABLE "=%d:", owner);
    bool is_preloaded = has_text(environment, size, PROBE);
    bool is_ours = has_text(environment, size, config_prefix) ||
                   has_text(environment, size, GB_SELF_TEST_VARIABLE "=") ||
                   (size == owner_size && memcmp(environment, owner_environment, size) == 0);
    free(environment);
    free(owner_environment);
    if (is_preloaded && is_ours)
        return false;
    char *maps = process_file(pid, "maps", &size);
    bool result = (is_preloaded || !contains(maps, PROBE)) && runs_a_runtime(maps);
    free(maps);
    return result;
}

/* Whether the process is a static program with a runtime inside. Many static programs are only
 * tools or launchers, and those do not make a job inconclusive. */
static bool is_static_runtime(int pid, map *harmless)
{
    char path[64];
    struct stat file;
    snprintf(path, sizeof path, "/proc/%d/exe", pid);
    if (stat(path, &file) != 0 || map_get(harmless, key_pair(file.st_dev, file.st_ino)) != 0)
        return false;
    if (linkage_of(path) == LINKAGE_STATIC && embeds_a_runtime(path))
        return true;
    map_put(harmless, key_pair(file.st_dev, file.st_ino), true);
    return false;
}

static char *describe(int pid, const char *predicate)
{
    size_t size;
    char *name = process_file(pid, "comm", &size), *sentence;
    int length = asprintf(&sentence, "a process of the job (%.*s) %s", (int)strcspn(name, "\n"),
                          name, predicate);
    free(name);
    return checked(length >= 0 ? sentence : NULL);
}

char *find_unwatched_process(int pid, map *harmless)
{
    pids family = {0};
    char *sentence = NULL;
    push(family, pid);
    for (size_t i = 0; i < family.count && sentence == NULL; i++) {
        int member = family.items[i];
        if (member == getpid())
            continue;
        if (is_static_runtime(member, harmless))
            sentence = describe(member, "has a runtime but is statically linked, so LD_PRELOAD has "
                                        "no effect: link it dynamically");
        else if (member != getppid() && is_unwatched(member, pid)) /* our parent is the wrapper */
            sentence = describe(member, "loaded a runtime but is not recorded here: pass "
                                        "LD_PRELOAD and the GRAPHBLOAT_ variables on to it");
        add_children(member, &family);
    }
    free(family.items);
    return sentence;
}

static bool file_has(int pid, const char *name, const char *text)
{
    size_t size;
    char *contents = process_file(pid, name, &size);
    bool result = has_text(contents, size, text);
    free(contents);
    return result;
}

/* A data loader's worker, a compiler's, or our own self-test. */
static bool is_helper(int pid)
{
    return file_has(pid, "comm", "pt_data_worker") ||
           file_has(pid, "cmdline", "/torch/_inductor/compile_worker") ||
           file_has(pid, "environ", GB_SELF_TEST_VARIABLE "=");
}

static bool has_worked(int pid, map *busy_ticks)
{
    int64_t before = map_get(busy_ticks, (uint64_t)pid), now = process_busy_ticks(pid) + 1;
    map_put(busy_ticks, (uint64_t)pid, now);
    return before != 0 && now - before >= LEAST_BUSY_TICKS;
}

/* Every process of a block has its job page mapped. */
static bool runs_outside_block(int pid, const char *spool)
{
    size_t size;
    path_name folder;
    char *maps = process_file(pid, "maps", &size);
    bool result = realpath(spool, folder.text) != NULL &&
                  !contains(maps, with_suffix(folder.text, "/" GB_JOB_FILE "\n").text) &&
                  runs_a_runtime(maps);
    free(maps);
    return result;
}

char *find_process_outside_block(int pid, const char *spool, map *busy_ticks)
{
    pids family = {0};
    char *sentence = NULL;
    add_children(pid, &family);
    for (size_t i = 0; i < family.count && sentence == NULL; i++) {
        int member = family.items[i];
        if (member != getpid() && has_worked(member, busy_ticks) && !is_helper(member) &&
            runs_outside_block(member, spool))
            sentence = describe(member, "has a runtime and worked, but is not part of this watch: "
                                        "watch it too, or use 'graphbloat run'");
        add_children(member, &family);
    }
    free(family.items);
    return sentence;
}
