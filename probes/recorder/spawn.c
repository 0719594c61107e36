/* A child made by clone with no exit signal is invisible to wait(), but exec makes it visible
 * again. So such a child only goes between: it starts the command, waits for it, and exits. The
 * command leaves a detached collector behind. Like vfork, all this borrows our memory. */
#include "probes/recorder/spawn.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "probes/spool/ticket.h"

typedef struct errand {
    char **environment;
    char requester[16]; /* our process id */
    bool follows;
    int error;
    int wait_status;
} errand;

static char command[2 * PATH_MAX];

void gb_spawn_prepare(void)
{
    Dl_info self;
    char directory[PATH_MAX] = "";
    if (dladdr(command, &self) == 0)
        return;
    if (self.dli_fname[0] != '/' && getcwd(directory, sizeof directory) == NULL)
        return;
    snprintf(command, sizeof command, "%s/%s", directory, self.dli_fname);
}

/* Turns PREFIX/lib/libgraphbloat.so, which may be a link, into PREFIX/bin/graphbloat. */
static void locate_command(void)
{
    static bool located;
    char library[PATH_MAX];
    if (located || realpath(command, library) == NULL)
        return;
    *strrchr(library, '/') = '\0';
    snprintf(command, sizeof command, "%s/../bin/graphbloat", library);
    located = true;
}

static int go_between(void *argument)
{
    errand *task = argument;
    struct sigaction reap = {.sa_handler = SIG_DFL};
    sigaction(SIGCHLD, &reap, NULL);
    pid_t child;
    char *words[] = {"graphbloat", "--attach", task->requester,
                     task->follows ? "follow" : "prepare", NULL};
    task->error = posix_spawn(&child, command, NULL, NULL, words, task->environment);
    if (task->error == 0)
        syscall(SYS_wait4, child, &task->wait_status, 0, NULL);
    return 0;
}

/* The job's environment may name libraries that suit only the job, so little of it is passed on. */
static bool is_for_collector(const char *entry)
{
    return strncmp(entry, "TMPDIR=", strlen("TMPDIR=")) == 0 ||
           (strncmp(entry, "GRAPHBLOAT_", strlen("GRAPHBLOAT_")) == 0 &&
            strncmp(entry, GB_TICKET_VARIABLE, strlen(GB_TICKET_VARIABLE)) != 0);
}

bool gb_spawn_collector(char *ticket_entry, bool follows)
{
    static _Alignas(16) char stack[64 * 1024];
    char *environment[8] = {ticket_entry};
    size_t count = 1;
    for (char **entry = environ; entry != NULL && *entry != NULL; entry++)
        if (is_for_collector(*entry) && count + 1 < sizeof environment / sizeof *environment)
            environment[count++] = *entry;
    locate_command();

    errand task = {.environment = environment, .follows = follows};
    snprintf(task.requester, sizeof task.requester, "%d", getpid());
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pid_t helper = clone(go_between, stack + sizeof stack, CLONE_VM | CLONE_VFORK, &task);
    if (helper < 0)
        task.error = errno;
    else
        waitpid(helper, NULL, __WCLONE);
    pthread_sigmask(SIG_SETMASK, &before, NULL);

    if (task.error != 0)
        dprintf(STDERR_FILENO, "graphbloat: not recording: cannot start %s: %s\n", command,
                strerror(task.error));
    return task.error == 0 && task.wait_status == 0;
}
