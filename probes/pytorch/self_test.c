#include "probes/pytorch/self_test.h"

#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "probes/base/embed.h"
#include "probes/base/guest.h"
#include "probes/cpython/api.h"
#include "probes/loader/modules.h"
#include "probes/pytorch/node_table.h"
#include "probes/recorder/spawn.h"
#include "probes/spool/gpu.h"
#include "probes/spool/hash.h"
#include "probes/spool/job_config.h"

enum {
    MOST_WORDS = 256,
};

GB_EMBED(self_test_source, "probes/pytorch/self_test.py");

static const char miscounted[] = "graphbloat does not know this build, and miscounted a trial run";

GB_EXPORT uint64_t gb_pytorch_count(self_test_count which)
{
    LOCK_TABLE;
    uint64_t count = 0;
    for (const site_stats *site = table.all_sites; site != NULL; site = site->next)
        count += which == SELF_TEST_LIVE    ? site->record.live
                 : which == SELF_TEST_BYTES ? site->record.bytes
                                            : site->record.backpropagated;
    return count;
}

/* For self_test.py: how many nodes lie behind a tensor's own, on its longest path. */
GB_EXPORT int gb_pytorch_depth(const py_object *object)
{
    const torch_node *function = torch_grad_fn(torch_unwrap(object));
    LOCK_TABLE;
    const node *entry = node_table_find(function);
    return entry != NULL ? (int)entry->depth : -1;
}

static uint64_t hash_module(uint64_t hash, const void *address)
{
    gb_module module;
    struct stat file;
    if (address == NULL || !gb_module_at(address, &module))
        return hash;
    if (module.build_id[0] != '\0' || stat(module.path, &file) != 0)
        return gb_hash_text(hash, module.build_id);
    return gb_hash(gb_hash(gb_hash_text(hash, module.path), (uint64_t)file.st_size),
                   (uint64_t)file.st_mtime);
}

/* The self-test's entry in the environment, whose value is a key of the libraries that must agree.
 */
static char *build_entry(void)
{
    static char entry[sizeof GB_SELF_TEST_VARIABLE + 24];
    uint64_t hash = hash_module(0, gb_find_symbol(TORCH_SEQUENCE_NUMBER));
    hash = hash_module(hash_module(hash, gb_find_symbol("THPVariableClass")), self_test_source);
    snprintf(entry, sizeof entry, GB_SELF_TEST_VARIABLE "=%016" PRIx64, hash);
    return entry;
}

static const char *build_key(void)
{
    return build_entry() + sizeof GB_SELF_TEST_VARIABLE;
}

bool self_test_is_this_process(void)
{
    const char *wanted = getenv(GB_SELF_TEST_VARIABLE);
    if (wanted != NULL && strcmp(wanted, build_key()) != 0)
        _exit(
            EXIT_FAILURE); /* it found another PyTorch, and must not start a self-test of its own */
    return wanted != NULL;
}

/* The result is the name of an empty folder, which takes no descriptor to make. Returns false if
 * the user has no cache folder. */
static bool locate_result(char path[PATH_MAX], const char *result)
{
    const char *cache = getenv("XDG_CACHE_HOME");
    bool is_named = cache != NULL && cache[0] == '/';
    const char *base = is_named ? cache : getenv("HOME");
    return base != NULL && base[0] == '/' &&
           snprintf(path, PATH_MAX, "%s%s/graphbloat/pytorch-%s.%s", base,
                    is_named ? "" : "/.cache", build_key(), result) < PATH_MAX;
}

static bool is_remembered(const char *result)
{
    char path[PATH_MAX];
    return locate_result(path, result) && access(path, F_OK) == 0;
}

static void remember(const char *result)
{
    char path[PATH_MAX];
    if (!locate_result(path, result))
        return;
    for (char *slash = path; (slash = strchr(slash + 1, '/')) != NULL; *slash = '/') {
        *slash = '\0';
        mkdir(path, S_IRWXU);
    }
    mkdir(path, S_IRWXU);
}

static bool is_about_the_job(const char *entry)
{
    return strstr(entry, "GRAPHBLOAT_") == entry || strstr(entry, "LD_PRELOAD=") == entry ||
           strstr(entry, GB_INJECTION_VARIABLE "=") == entry;
}

/* The job's, but with this library preloaded for certain, and a capture that cannot be made. */
static char **make_environment(void)
{
    static char preload[2 * PATH_MAX];
    gb_module self;
    size_t count = 0, kept = 0;
    while (environ != NULL && environ[count] != NULL)
        count++;
    char **entries =
        gb_module_at(self_test_source, &self) ? calloc(count + 4, sizeof *entries) : NULL;
    if (entries == NULL)
        return NULL;
    const char *others = getenv("LD_PRELOAD");
    snprintf(preload, sizeof preload, "LD_PRELOAD=%s:%s", others != NULL ? others : "", self.path);
    entries[kept++] = preload;
    entries[kept++] = build_entry();
    entries[kept++] = "GRAPHBLOAT_OUTPUT=/dev/null/self_test";
    for (size_t i = 0; i < count; i++)
        if (!is_about_the_job(environ[i]))
            entries[kept++] = environ[i];
    return entries;
}

/* Appends the text as a path would have it, if it is text. `owners` keeps it alive. */
static size_t add_word(char **words, py_object **owners, size_t count, py_object *text)
{
    owners[count] = text != NULL ? py.PyUnicode_EncodeFSDefault(text) : NULL;
    py.PyErr_Clear();
    if (owners[count] == NULL)
        return count;
    words[count] = (char *)py.PyBytes_AsString(owners[count]);
    return count + 1;
}

/* Returns the wait status, or -1 if it could not start. In a program that embeds Python,
 * sys.executable is that program, which must not be run again. */
static int run_self_test(void)
{
    char *words[MOST_WORDS + 1] = {"", "-B", "-c", (char *)self_test_source};
    py_object *owners[MOST_WORDS] = {0}, *path = py.PySys_GetObject("path");
    add_word(words, owners, 0, py.PySys_GetObject("executable"));
    size_t count = 4;
    for (ssize_t i = 0; path != NULL && i < py.PyList_Size(path) && count < MOST_WORDS; i++)
        count = add_word(words, owners, count, py.PyList_GetItem(path, i));
    char **environment = make_environment();
    int wait_status = -1;
    if (environment == NULL || strncmp(basename(words[0]), "python", strlen("python")) != 0 ||
        gb_spawn_hidden(&(gb_command){words[0], words, environment, true}, &wait_status) != 0)
        wait_status = -1;
    free(environment);
    for (size_t i = 0; i < count; i++)
        py.Py_DecRef(owners[i]);
    return wait_status;
}

/* The command lends it a process, since the program must not be run again. */
static int run_native_trial(void)
{
    gb_module library;
    char *words[] = {"graphbloat", "--try-libtorch", library.path, NULL};
    char **environment = make_environment();
    int wait_status = -1;
    if (environment == NULL || !gb_module_at(gb_find_symbol(TORCH_SEQUENCE_NUMBER), &library) ||
        gb_spawn_hidden(&(gb_command){gb_command_path(), words, environment, true}, &wait_status) !=
            0)
        wait_status = -1;
    free(environment);
    return wait_status;
}

static bool has_crashed(int wait_status)
{
    int signal = WIFSIGNALED(wait_status) ? WTERMSIG(wait_status) : 0;
    return signal == SIGSEGV || signal == SIGBUS || signal == SIGILL;
}

/* A trial that did not get as far as counting says nothing of the build, and is not remembered. */
const char *self_test_failure(bool is_native)
{
    if (is_remembered("failed"))
        return miscounted;
    if (is_remembered("passed"))
        return NULL;
    int wait_status = is_native ? run_native_trial() : run_self_test();
    if (wait_status == -1 && is_native)
        return "this build needs a trial run first, and the graphbloat command cannot be started";
    if (wait_status == -1)
        return "this build needs a trial run first, and sys.executable is no Python to start it "
               "with";
    int status = WIFEXITED(wait_status) ? WEXITSTATUS(wait_status) : -1;
    if (status != SELF_TEST_AGREED && status != SELF_TEST_DISAGREED && !has_crashed(wait_status))
        return "this build needs a trial run first, which did not get to its end";
    remember(status == SELF_TEST_AGREED ? "passed" : "failed");
    return status == SELF_TEST_AGREED ? NULL : miscounted;
}
