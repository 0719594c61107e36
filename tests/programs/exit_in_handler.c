/* Has a signal arrive while the probe is inside a function of libc. The handler records one more
 * event and exits with status 7.
 *
 * usage: exit_in_handler posix_fallocate|realpath */
#include <dlfcn.h>
#include <fcntl.h>
#include <miniflow.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    DEADLOCK_SECONDS = 10
};

static const char *interrupted = "";

static void *interrupt_and_find(const char *function)
{
    if (strcmp(function, interrupted) == 0) {
        interrupted = "";
        raise(SIGTERM);
    }
    return dlsym(RTLD_NEXT, function);
}

/* The probe calls it to begin a segment of its log. */
int posix_fallocate(int file, off_t offset, off_t size)
{
    return ((__typeof__(&posix_fallocate))interrupt_and_find(__func__))(file, offset, size);
}

/* The probe calls it while it lists the libraries. */
char *realpath(const char *path, char *resolved)
{
    return ((__typeof__(&realpath))interrupt_and_find(__func__))(path, resolved);
}

static void finish(int signal_number)
{
    (void)signal_number;
    mf_graph_new(); /* NOLINT(bugprone-signal-handler): jobs do such things */
    _exit(7);
}

int main(int argc, char **argv)
{
    alarm(DEADLOCK_SECONDS);
    signal(SIGTERM, finish);
    interrupted = argv[argc - 1];
    mf_graph_free(mf_graph_new());
    return 0;
}
