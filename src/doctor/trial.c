#include "src/doctor/trial.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "report/analysis/analysis.h"
#include "report/base/embed.h"
#include "src/collect/leftovers.h"
#include "src/terminal/status.h"

EMBED(trials_source, "src/doctor/trials.py");

enum {
    WRAPPER_WORDS = 6,
    OPEN_FOLDERS = 8
};

/* Returns 0, or why it could not start. */
static int execute(const char *const *words, const char *log, int *status)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, log, O_WRONLY | O_CREAT, 0600);
    posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    signal(SIGCHLD, SIG_DFL);
    pid_t child;
    int error = posix_spawnp(&child, words[0], &actions, NULL, (char *const *)words, environ);
    posix_spawn_file_actions_destroy(&actions);
    int ending = 0;
    if (error == 0 && waitpid(child, &ending, 0) < 0)
        error = errno;
    *status = WIFSIGNALED(ending) ? STATUS_SIGNAL_BASE + WTERMSIG(ending) : WEXITSTATUS(ending);
    return error;
}

static void read_last_line(const char *path, char *last, size_t size)
{
    FILE *file = fopen(path, "re");
    if (file == NULL)
        return;
    char *line = NULL;
    for (size_t capacity = 0; getline(&line, &capacity, file) > 0;)
        if (line[0] != '\n')
            snprintf(last, size, "%.*s", (int)strcspn(line, "\n"), line);
    free(line);
    fclose(file);
}

static bool read_capture(const char *path, report *seen, problem *trouble)
{
    store *capture = collect_leftovers(path, trouble) ? store_open(path, trouble) : NULL;
    bool ok = capture != NULL &&
              analyse(capture, &(analysis_options){.depth = DEPTH_REPORT}, seen, trouble);
    store_close(capture);
    return ok;
}

static int remove_entry(const char *path, const struct stat *file, int kind, struct FTW *walk)
{
    (void)file;
    (void)kind;
    (void)walk;
    return remove(path);
}

static bool run_in(const char *folder, const char *python, const char *name, bool is_watched,
                   trial *result, problem *trouble)
{
    pool paths = {0};
    const char *capture = pool_format(&paths, "%s/trial.db", folder);
    const char *answer = pool_format(&paths, "%s/answer", folder);
    const char *log = pool_format(&paths, "%s/log", folder);
    const char *words[] = {"/proc/self/exe", "run", "--quiet",     "-o", capture, "--",
                           python,           "-c",  trials_source, name, answer,  NULL};
    int error = execute(is_watched ? words : words + WRAPPER_WORDS, log, &result->status);
    read_last_line(answer, result->version, sizeof result->version);
    read_last_line(log, result->last_words, sizeof result->last_words);
    bool ok = error == 0 || fail(trouble,
                                 "cannot run %s: %s. Name the interpreter that your jobs "
                                 "use, as in 'graphbloat doctor venv/bin/python'.",
                                 python, strerror(error));
    if (ok && is_watched && result->status == 0)
        ok = read_capture(capture, &result->seen, trouble);
    pool_free(&paths);
    return ok;
}

bool trial_run(const char *python, const char *name, bool is_watched, trial *result,
               problem *trouble)
{
    *result = (trial){0};
    const char *scratch = getenv("TMPDIR");
    char folder[PATH_MAX];
    scratch = scratch != NULL && scratch[0] != '\0' ? scratch : "/tmp";
    snprintf(folder, sizeof folder, "%s/graphbloat-doctor-XXXXXX", scratch);
    if (mkdtemp(folder) == NULL)
        return fail(trouble,
                    "cannot make a folder in %s: %s. Set TMPDIR to one that you can write.",
                    scratch, strerror(errno));
    bool ok = run_in(folder, python, name, is_watched, result, trouble);
    nftw(folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
    return ok;
}
