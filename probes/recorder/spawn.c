/* A child made by clone with no exit signal is invisible to wait(), but exec makes it visible
 * again. So such a child is only a helper: it starts the command, waits for it, and exits. The
 * command leaves a detached collector behind. Like vfork, all this borrows our memory. */
#include "probes/recorder/spawn.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "probes/base/guest.h"
#include "probes/base/strings.h"
#include "probes/spool/job_config.h"

enum {
    STACK_SIZE = 64 * 1024,
    MOST_CLOSED = 64 * 1024, /* one by one, on a kernel that has no close_range */
};

typedef struct spawn_request {
    const gb_command *task;
    int error;
    int wait_status;
} spawn_request;

GB_EARLY static const char *library_name; /* as it was loaded */
static char start_directory[PATH_MAX];
static char command[2 * PATH_MAX];

void gb_spawn_prepare(void)
{
    Dl_info self;
    if (dladdr(command, &self) != 0 &&
        (self.dli_fname[0] == '/' || getcwd(start_directory, sizeof start_directory) != NULL))
        library_name = self.dli_fname;
}

/* Turns PREFIX/lib/libgraphbloat.so, which may be a link, into PREFIX/bin/graphbloat. */
static void locate_command(void)
{
    static bool located;
    char library[PATH_MAX];
    if (located || library_name == NULL)
        return;
    snprintf(command, sizeof command, "%s/%s", start_directory, library_name);
    if (realpath(command, library) == NULL)
        return;
    *strrchr(library, '/') = '\0';
    snprintf(command, sizeof command, "%s/../bin/graphbloat", library);
    located = true;
}

const char *gb_command_path(void)
{
    locate_command();
    return command;
}

/* The helper has a copy of the job's descriptors, so the job keeps its own. */
static void drop_descriptors(void)
{
    if (syscall(SYS_close_range, 0, ~0U, 0) != 0)
        for (int descriptor = MIN(getdtablesize(), MOST_CLOSED); descriptor-- > 0;)
            syscall(SYS_close, descriptor);
    for (int descriptor = 0; descriptor <= STDERR_FILENO; descriptor++)
        syscall(SYS_openat, AT_FDCWD, "/dev/null", O_RDWR);
}

static int run_helper(void *argument)
{
    spawn_request *request = argument;
    const gb_command *task = request->task;
    struct sigaction reap = {.sa_handler = SIG_DFL};
    sigaction(SIGCHLD, &reap, NULL);
    if (task->is_silent)
        drop_descriptors();
    pid_t child;
    request->error = posix_spawn(&child, task->program, NULL, NULL, task->words, task->environment);
    if (request->error == 0)
        syscall(SYS_wait4, child, &request->wait_status, 0, NULL);
    return 0;
}

int gb_spawn_hidden(const gb_command *task, int *wait_status)
{
    char *stack = mmap(NULL, STACK_SIZE, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
    if (stack == MAP_FAILED)
        return errno;
    spawn_request request = {.task = task};
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pid_t helper = clone(run_helper, stack + STACK_SIZE, CLONE_VM | CLONE_VFORK, &request);
    if (helper < 0)
        request.error = errno;
    else
        waitpid(helper, NULL, __WCLONE);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    munmap(stack, STACK_SIZE);
    *wait_status = request.wait_status;
    return request.error;
}

/* The job's environment may name libraries that suit only the job, so little of it is passed on. */
static bool is_for_collector(const char *entry)
{
    return starts_with(entry, "TMPDIR=") ||
           (starts_with(entry, "GRAPHBLOAT_") && !starts_with(entry, GB_JOB_CONFIG_VARIABLE));
}

bool gb_spawn_collector(char *config_entry, bool follows)
{
    char *environment[8] = {config_entry};
    size_t count = 1;
    for (char **entry = environ; entry != NULL && *entry != NULL; entry++)
        if (is_for_collector(*entry) && count + 1 < sizeof environment / sizeof *environment)
            environment[count++] = *entry;
    locate_command();

    char requester[16];
    snprintf(requester, sizeof requester, "%d", getpid());
    char *words[] = {"graphbloat", "--start-collector", requester, follows ? "follow" : "prepare",
                     NULL};
    int wait_status = 0;
    int error = gb_spawn_hidden(&(gb_command){command, words, environment, false}, &wait_status);
    if (error != 0)
        dprintf(STDERR_FILENO, "graphbloat: not recording: cannot start %s: %s\n", command,
                strerror(error));
    return error == 0 && wait_status == 0;
}
