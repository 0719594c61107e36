#include "src/attach/inject.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "report/base/strings.h"
#include "src/process/process.h"

#define REFUSED                                                                                    \
    "the system does not let you attach to process %d. Another debugger may have it, or it takes " \
    "kernel.yama.ptrace_scope=0, or in a container the capability SYS_PTRACE. Otherwise start "    \
    "the "                                                                                         \
    "job with 'graphbloat run'."

/* It prints nothing unless it has done it, or was refused. */
static const char remote_exec[] =
    "import sys\n"
    "try: sys.remote_exec(int(sys.argv[1]), sys.argv[2]); print('sent')\n"
    "except PermissionError: print('ptrace: refused')\n";

static bool proc_file_contains(int pid, const char *name, const char *text)
{
    size_t size;
    char *contents = process_file(pid, name, &size);
    bool does = contains(contents, text);
    free(contents);
    return does;
}

/* A program that only embeds Python must not be run again. */
static bool is_the_interpreter(const char *link)
{
    char *program = realpath(link, NULL);
    bool is = program != NULL && starts_with(basename(program), "python");
    free(program);
    return is;
}

bool check_attachable(int pid, problem *trouble)
{
    char folder[32], program[40];
    struct stat status;
    snprintf(folder, sizeof folder, "/proc/%d", pid);
    snprintf(program, sizeof program, "%s/exe", folder);
    if (process_identify(pid).pid == 0 || stat(folder, &status) != 0)
        return fail(trouble, "there is no process %d", pid);
    if (status.st_uid != geteuid())
        return fail(trouble, "process %d is another user's: attach as that user", pid);
    if (proc_file_contains(pid, "status", "State:\tT"))
        return fail(trouble, "process %d is stopped: let it go on first", pid);
    return is_the_interpreter(program) || proc_file_contains(pid, "maps", "/libpython") ||
           fail(trouble, "process %d is not Python: start it with 'graphbloat run' instead", pid);
}

/* Returns the command's output, or NULL if it cannot be started. It gets a process group of its
 * own, since Ctrl-C must not stop gdb in the middle of a call in the job. */
static const char *output_of(const char *const *words, pool *memory)
{
    FILE *log = tmpfile();
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    pid_t child;
    if (log == NULL)
        return NULL;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, fileno(log), STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, fileno(log), STDERR_FILENO);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    int error =
        posix_spawnp(&child, words[0], &actions, &attributes, (char *const *)words, environ);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    while (error == 0 && waitpid(child, NULL, 0) < 0 && errno == EINTR)
        continue;
    char *text = NULL;
    rewind(log);
    bool has_text = getdelim(&text, &(size_t){0}, '\0', log) > 0;
    pool_adopt(memory, text);
    fclose(log);
    return error != 0 ? NULL : has_text ? text : "";
}

/* The job may be stopped anywhere, in malloc too. So the script goes in a mapping of its own, and
 * Python is only asked to run it later. */
static const char *inject_with_gdb(int pid, const char *script, pool *memory)
{
    size_t size = strlen(script) + 1;
    const char *words[] = {
        "gdb",
        "-nx",
        "-batch",
        "-readnever",
        "-iex",
        "set auto-load off",
        "-iex",
        "set debuginfod enabled off",
        "-iex",
        "set auto-solib-add off",
        "-p",
        pool_format(memory, "%d", pid),
        "-ex",
        "sharedlibrary libpython\\|/libc[.-]",
        "-ex",
        "set language c",
        "-ex",
        "handle all nostop noprint pass",
        "-ex",
        "set unwindonsignal on",
        "-ex",
        pool_format(memory,
                    "set $text = ((long (*)(long, long, int, int, int, long))mmap)"
                    "(0, %zu, 3, 0x22, -1, 0)",
                    size),
        "-ex",
        pool_format(memory, "set {char[%zu]}$text = \"%s\"", size, script),
        "-ex",
        ("printf \"sent %d\\n\", ((int (*)(void *, long))Py_AddPendingCall)"
         "(&PyRun_SimpleString, $text + 0 * *(char *)$text)"),
        NULL,
    };
    return output_of(words, memory);
}

static bool write_script(const char *script, const char *path, problem *trouble)
{
    FILE *file = fopen(path, "wxe");
    bool is_written = file != NULL && fputs(script, file) >= 0;
    return (file != NULL && fclose(file) == 0 && is_written) ||
           fail(trouble, "cannot write %s: %m", path);
}

static bool judge_answer(int pid, const char *answer, problem *trouble)
{
    if (answer == NULL)
        return fail(trouble, "attaching needs gdb, or a job on Python 3.14 or later: install gdb");
    if (equals(answer, "sent\n") || contains(answer, "sent 0\n"))
        return true;
    if (contains(answer, "ptrace:"))
        return fail(trouble, REFUSED, pid);
    return fail(trouble, "gdb could not reach the Python of process %d. It ended with: %s", pid,
                answer + (strlen(answer) > 200 ? strlen(answer) - 200 : 0));
}

bool inject(int pid, const char *script, const char *path, problem *trouble)
{
    if (!write_script(script, path, trouble))
        return false;
    pool memory = {0};
    const char *program = pool_format(&memory, "/proc/%d/exe", pid), *answer = NULL;
    const char *words[] = {pool_adopt(&memory, realpath(program, NULL)),
                           "-I",
                           "-S",
                           "-c",
                           remote_exec,
                           pool_format(&memory, "%d", pid),
                           path,
                           NULL};
    if (is_the_interpreter(program))
        answer = output_of(words, &memory);
    if (!equals(answer, "sent\n") && !equals(answer, "ptrace: refused\n")) {
        unlink(path);
        answer = inject_with_gdb(pid, script, &memory);
    }
    bool ok = judge_answer(pid, answer, trouble);
    pool_free(&memory);
    return ok;
}
