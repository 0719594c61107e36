#include "src/attach/channel.h"

#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "report/base/embed.h"
#include "report/base/memory.h"
#include "src/attach/inject.h"

EMBED(script_source, "src/attach/script.py");

enum {
    PATIENCE_S = 20
};

static void ignore_signal(int number)
{
    (void)number;
}

/* Ctrl-C and its like are let in only here, so none is lost and none cuts anything else short. */
static bool is_readable_within(int descriptor, int64_t milliseconds)
{
    static const int stops[] = {SIGINT, SIGTERM, SIGHUP};
    sigset_t held, allowed;
    sigemptyset(&held);
    sigemptyset(&allowed);
    for (size_t i = 0; i < COUNT_OF(stops); i++) {
        sigaddset(&held, stops[i]);
        sigaction(stops[i], &(struct sigaction){.sa_handler = ignore_signal}, NULL);
    }
    sigprocmask(SIG_BLOCK, &held, NULL);
    struct timespec timeout = {milliseconds / 1000, milliseconds % 1000 * 1000000};
    return ppoll(&(struct pollfd){descriptor, POLLIN, 0}, 1, milliseconds >= 0 ? &timeout : NULL,
                 &allowed) > 0;
}

/* A Python expression for the bytes, which needs no escape in gdb's string either. */
static const char *as_bytes(const char *text, pool *memory)
{
    char *digits = pool_adopt(memory, allocate(2 * strlen(text) + 1));
    for (size_t i = 0; text[i] != '\0'; i++)
        snprintf(digits + 2 * i, 3, "%02x", (unsigned char)text[i]);
    return pool_format(memory, "bytes.fromhex('%s')", digits);
}

static const char *script_for(const char *address, const char *probe, const char *capture,
                              pool *memory)
{
    const char *program =
        pool_format(memory, "%s\nmain(%s, %s, %s)\n", script_source, as_bytes(address, memory),
                    as_bytes(probe, memory), as_bytes(capture, memory));
    return pool_format(memory, "exec(%s, {})", as_bytes(program, memory));
}

/* The script answers with a line, which is empty if the block has begun. */
static int accept_job(int listener, int pid, problem *trouble)
{
    char answer[512] = "";
    int channel = is_readable_within(listener, PATIENCE_S * 1000L)
                      ? accept4(listener, NULL, NULL, SOCK_CLOEXEC)
                      : -1;
    if (channel >= 0 && is_readable_within(channel, PATIENCE_S * 1000L) &&
        read(channel, answer, sizeof answer - 1) > 0 && answer[0] == '\n')
        return channel;
    if (answer[0] != '\0')
        fail(trouble, "cannot watch process %d: %.*s", pid, (int)strcspn(answer, "\n"), answer);
    else
        fail(trouble,
             "process %d did not answer within %d seconds: its main thread is asleep, waiting, or "
             "in "
             "one long call. Try again while that runs Python.",
             pid, PATIENCE_S);
    close(channel);
    return -1;
}

/* The folder is in /tmp, since a socket's path must be short. A script that Python has yet to read
 * stays there, or Python would print a complaint. */
int channel_open(int pid, const char *probe, const char *capture, problem *trouble)
{
    char folder[] = "/tmp/graphbloat-XXXXXX", script[sizeof folder + 16];
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    int listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0), channel = -1;
    bool is_made = mkdtemp(folder) != NULL, is_sent = false;
    snprintf(address.sun_path, sizeof address.sun_path, "%s/socket", folder);
    snprintf(script, sizeof script, "%s/attach.py", folder);
    pool memory = {0};
    if (!is_made || bind(listener, (struct sockaddr *)&address, sizeof address) != 0 ||
        listen(listener, 1) != 0)
        fail(trouble, "cannot make a socket in /tmp: %m");
    else
        is_sent =
            inject(pid, script_for(address.sun_path, probe, capture, &memory), script, trouble);
    if (is_sent)
        channel = accept_job(listener, pid, trouble);
    if (!is_sent || channel >= 0)
        unlink(script);
    unlink(address.sun_path);
    rmdir(folder);
    close(listener);
    pool_free(&memory);
    return channel;
}

void channel_wait(int channel, int64_t milliseconds)
{
    is_readable_within(channel, milliseconds);
}

bool channel_close(int channel)
{
    shutdown(channel, SHUT_WR);
    bool has_answered = is_readable_within(channel, PATIENCE_S * 1000L);
    close(channel);
    return has_answered;
}
