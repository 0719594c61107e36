#include "src/launch/signal_sentinel.h"

#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "src/launch/descriptors.h"

/* How long the sentinel waits for its copy of a signal. `timeout` signals its child and then the
 * group, and a scheduler signals one process after another. */
enum {
    LAG_NS = 50 * 1000 * 1000
};

void sentinel_start(signal_sentinel *group)
{
    int ends[2];
    *group = (signal_sentinel){-1, -1};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return;
    *group = (signal_sentinel){fork(), ends[0]};
    if (group->pid == 0) {
        dup2(ends[1], STDIN_FILENO);
        silence(STDOUT_FILENO);
        silence(STDERR_FILENO);
        close_all_but(-1, -1);
        execl("/proc/self/exe", SENTINEL_NAME, NULL);
        _exit(1);
    }
    close(ends[1]);
}

static bool take_signal(int number, long timeout_ns)
{
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    return sigtimedwait(&only, NULL, &(struct timespec){.tv_nsec = timeout_ns}) == number;
}

bool sentinel_saw(const signal_sentinel *group, int number)
{
    char message = (char)number;
    bool saw = send(group->channel, &message, 1, MSG_NOSIGNAL) == 1 &&
               read(group->channel, &message, 1) == 1 && message != 0;
    if (saw) /* the group's signal may have reached us after one that was sent to us alone */
        take_signal(number, 0);
    return saw;
}

void sentinel_stop(signal_sentinel *group)
{
    close(group->channel);
    if (group->pid > 0) {
        kill(group->pid, SIGKILL);
        waitpid(group->pid, NULL, 0);
    }
}

int sentinel_main(void)
{
    for (char message; read(STDIN_FILENO, &message, 1) == 1;) {
        message = take_signal(message, LAG_NS) ? 1 : 0;
        if (write(STDIN_FILENO, &message, 1) != 1)
            break;
    }
    return 0;
}
