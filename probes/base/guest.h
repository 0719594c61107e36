/* Attributes and scope guards that keep the probe from changing the process that it is in. */
#ifndef GB_BASE_GUEST_H
#define GB_BASE_GUEST_H

#include <errno.h>
#include <pthread.h>
#include <signal.h>

/* Everything else is hidden. */
#define GB_EXPORT __attribute__((visibility("default")))

/* The probe is loaded at start-up, so its thread-local variables need no allocation. */
#define GB_THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

/* For a variable that every process touches: it goes on a page that the loader has touched already.
 */
#define GB_EARLY __attribute__((section(".data")))

/* A hook that runs at every op finds the processor's caches and predictors full of the framework's
 * code. So it pays for each jump that it takes and each page that it touches, far more than for
 * its instructions. */
#define GB_FLAT __attribute__((flatten, noinline)) /* all that it calls is inlined */
#define GB_HOT GB_FLAT __attribute__((hot))        /* and it lies beside the other hot ones */
#define GB_HOT_DATA __attribute__((section(".data.hot")))
#define GB_NOINLINE __attribute__((noinline))
#define GB_COLD GB_NOINLINE __attribute__((cold)) /* the way to it is moved aside too */
#define gb_likely(condition) __builtin_expect(!!(condition), true)
#define gb_unlikely(condition) __builtin_expect(!!(condition), false)

static inline void gb_restore_errno(const int *saved)
{
    errno = *saved;
}

/* Puts errno back when the enclosing block ends. */
#define GB_KEEP_ERRNO __attribute__((cleanup(gb_restore_errno), unused)) int kept_errno = errno

static inline int gb_disable_cancellation(void)
{
    int state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state);
    return state;
}

static inline void gb_restore_cancellation(const int *state)
{
    pthread_setcancelstate(*state, NULL);
}

/* Keeps the system calls of the enclosing block from becoming points where a thread can end. */
#define GB_NO_CANCELLATION                                                            \
    __attribute__((cleanup(gb_restore_cancellation), unused)) int kept_cancellation = \
        gb_disable_cancellation()

/* A fault's signal is left alone: if it were blocked, the kernel would kill the process. */
static inline sigset_t gb_block_signals(void)
{
    static const int faults[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGSYS};
    sigset_t blocked, before;
    sigfillset(&blocked);
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++)
        sigdelset(&blocked, faults[i]);
    pthread_sigmask(SIG_BLOCK, &blocked, &before);
    return before;
}

static inline void gb_restore_signals(const sigset_t *mask)
{
    pthread_sigmask(SIG_SETMASK, mask, NULL);
}

/* Holds the job's signal handlers back until the enclosing block ends. Put it before a lock: a
 * handler that exits runs our exit hooks, which would wait for a lock of their own thread. */
#define GB_NO_SIGNALS \
    __attribute__((cleanup(gb_restore_signals), unused)) sigset_t kept_signals = gb_block_signals()

#endif
