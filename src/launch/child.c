#include "src/launch/child.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "probes/spool/gpu.h"
#include "report/base/memory.h"
#include "report/base/strings.h"
#include "src/terminal/status.h"

#define PROBE "libgraphbloat.so"

/* Beside bin. The wheel has another. */
#ifndef PROBE_FOLDER
#define PROBE_FOLDER "lib"
#endif

/* Returns the signals that the wrapper waits for: its own SIGCHLD, and all others to pass them to
 * the job. The job-control signals are left out, since they act on the whole group. */
static sigset_t awaited_signals(void)
{
    static const int job_control[] = {SIGTSTP, SIGTTIN, SIGTTOU, SIGCONT};
    sigset_t set;
    sigfillset(&set);
    for (size_t i = 0; i < COUNT_OF(job_control); i++)
        sigdelset(&set, job_control[i]);
    return set;
}

bool find_probe(char path[PATH_MAX], problem *trouble)
{
    char self[PATH_MAX], expected[PATH_MAX + 32];
    if (realpath("/proc/self/exe", self) == NULL)
        return fail(trouble, "cannot find the graphbloat command's own file: %m");
    *strrchr(self, '/') = '\0';
    snprintf(expected, sizeof expected, "%s/../" PROBE_FOLDER "/" PROBE, self);
    return realpath(expected, path) != NULL ||
           fail(trouble, "cannot find the probe at %s: %m", expected);
}

static void append_to_variable(const char *name, const char *entry)
{
    const char *old = getenv(name);
    pool memory = {0};
    setenv(name, old != NULL && old[0] != '\0' ? pool_format(&memory, "%s:%s", old, entry) : entry,
           true);
    pool_free(&memory);
}

/* Adds the probe to LD_PRELOAD. It goes last, since an allocator or a sanitizer may need to be
 * first. */
static void preload(char *probe)
{
    if (strchr(probe, ' ') == NULL) {
        append_to_variable("LD_PRELOAD", probe);
        return;
    }
    /* LD_PRELOAD splits at spaces, and LD_LIBRARY_PATH does not. */
    *strrchr(probe, '/') = '\0';
    append_to_variable("LD_LIBRARY_PATH", probe);
    append_to_variable("LD_PRELOAD", PROBE);
}

static void pass_on(const gb_job_config *config, char *probe)
{
    static gb_job_config_entry entry;
    gb_job_config_format(config, &entry);
    putenv(entry.text);
    if (config->watches_gpu)
        setenv(GB_INJECTION_VARIABLE, probe, true);
    preload(probe);
}

/* Forks and executes the command. Returns errno from the exec, or 0 if it worked. */
static int spawn(child *job, char *const *command, char *probe, const gb_job_config *config)
{
    int channel[2], error = 0;
    if (pipe2(channel, O_CLOEXEC) != 0)
        return errno;
    sighandler_t original_handler = signal(SIGCHLD, SIG_DFL);
    job->pid = fork();
    if (job->pid == 0) {
        if (config != NULL)
            pass_on(config, probe);
        signal(SIGCHLD, original_handler);
        sigprocmask(SIG_SETMASK, &job->original_mask, NULL);
        execvp(command[0], command);
        error = errno;
        _exit(write(channel[1], &error, sizeof error) < 0 ? STATUS_CANNOT_EXECUTE : 0);
    }
    error = job->pid < 0 ? errno : 0;
    close(channel[1]);
    if (job->pid > 0 && read(channel[0], &error, sizeof error) > 0)
        waitpid(job->pid, NULL, 0);
    close(channel[0]);
    return error;
}

int child_start(child *job, char *const *command, const gb_job_config *config, problem *trouble)
{
    char probe[PATH_MAX];
    if (!find_probe(probe, trouble))
        return STATUS_RUN_FAILED;
    sigset_t awaited = awaited_signals();
    sigprocmask(SIG_BLOCK, &awaited, &job->original_mask);
    sentinel_start(&job->group);
    job->pid = -1;
    int error = spawn(job, command, probe, config);
    if (error == 0)
        return 0;
    sentinel_stop(&job->group);
    bool is_unknown = error == ENOENT && !contains(command[0], "/");
    bool lacks_interpreter = error == ENOENT && access(command[0], F_OK) == 0 && !is_unknown;
    fail(trouble, "cannot run %s: %s", command[0],
         is_unknown          ? "command not found"
         : lacks_interpreter ? "its interpreter was not found"
                             : strerror(error));
    return job->pid < 0      ? STATUS_RUN_FAILED
           : error == ENOENT ? STATUS_NOT_FOUND
                             : STATUS_CANNOT_EXECUTE;
}

static bool has_ended(pid_t pid)
{
    siginfo_t ending = {0};
    return waitid(P_PID, (id_t)pid, &ending, WEXITED | WNOHANG | WNOWAIT) != 0 ||
           ending.si_pid != 0;
}

bool child_outlives(child *job, pid_t other)
{
    sigset_t awaited = awaited_signals();
    while (!has_ended(job->pid)) {
        if (other > 0 && has_ended(other))
            return true;
        int number = sigwaitinfo(&awaited, NULL);
        if (number < 0 || number == SIGCHLD)
            continue;
        if (!sentinel_saw(&job->group, number) || getpgid(job->pid) != getpgrp())
            kill(job->pid, number);
    }
    return false;
}

int child_wait(child *job)
{
    sigset_t awaited = awaited_signals();
    int status = 0;
    child_outlives(job, -1);
    waitpid(job->pid, &status, 0);
    sentinel_stop(&job->group);
    /* Discard the pending signals, which were meant for the job. A new one ends the report as
     * usual. */
    while (sigtimedwait(&awaited, NULL, &(struct timespec){0}) > 0)
        continue;
    sigprocmask(SIG_SETMASK, &job->original_mask, NULL);
    return status;
}
