/* What the probe's code uses to leave no mark on its host. */
#ifndef GB_RECORDER_GUEST_H
#define GB_RECORDER_GUEST_H

#include <errno.h>
#include <pthread.h>

/* Everything else is hidden. */
#define GB_EXPORT __attribute__((visibility("default")))

/* The probe is loaded at start-up, so its thread-local variables need no allocation. */
#define GB_THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

/* For a variable that every process touches: it goes on a page that the loader has touched already.
 */
#define GB_EARLY __attribute__((section(".data")))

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

#endif
