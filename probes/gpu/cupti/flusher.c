#include "probes/gpu/cupti/flusher.h"

#include <semaphore.h>
#include <signal.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "probes/base/guest.h"
#include "probes/gpu/cupti/activity.h"
#include "probes/gpu/cupti/calls.h"
#include "probes/gpu/cupti/library.h"

enum {
    PERIOD_NS = 250 * 1000 * 1000,
    SECOND_NS = 1000 * 1000 * 1000,
    EXIT_WAIT_MS = 3000,
};

static sem_t wake_up;
static pid_t owner;
static _Atomic uint32_t final_flushes_asked, final_flushes_done;
static _Atomic bool has_new_work; /* since the last of those was asked for */

/* By the wall clock, as sem_clockwait needs glibc 2.30. Setting it back only puts off one flush. */
static void rest(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    long until_ns = now.tv_nsec + PERIOD_NS;
    struct timespec until = {now.tv_sec + until_ns / SECOND_NS, until_ns % SECOND_NS};
    sem_timedwait(&wake_up, &until);
}

/* Once the exit has begun, CUPTI is being taken apart, and is called only on request. Nor is it
 * called during a capture, which the wrong call on any thread would spoil. */
static void *keep_flushing(void *unused)
{
    for (;;) {
        rest();
        uint32_t asked = final_flushes_asked;
        if (gb_is_watching && asked > final_flushes_done)
            gb_activity_flush_all();
        else if (gb_is_watching && asked == 0 && !gb_is_capturing())
            gb_activity_flush();
        final_flushes_done = asked;
    }
    return unused;
}

/* May run in a signal handler, in a vfork child, or under one of the driver's locks. So the other
 * thread does the work, and this one waits for a while only. A second call comes after CUDA's own
 * exit handlers, and leaves CUPTI alone if it can. */
void gb_flusher_finish(void)
{
    if (!gb_is_watching || getpid() != owner)
        return;
    if (!atomic_exchange(&has_new_work, false) && final_flushes_done > 0)
        return;
    GB_KEEP_ERRNO;
    uint32_t request = ++final_flushes_asked;
    sem_post(&wake_up);
    for (int waited = 0; final_flushes_done < request && waited < EXIT_WAIT_MS; waited++)
        nanosleep(&(struct timespec){.tv_nsec = 1000L * 1000}, NULL);
    if (final_flushes_done >= request)
        return;
    gb_is_watching = false;
    gb_host->record_health(0, "CUPTI did not hand over its last records before the job's exit");
}

bool gb_flusher_start(void)
{
    owner = getpid();
    if (sem_init(&wake_up, false, 0) != 0 || atexit(gb_flusher_finish) != 0)
        return false;
    gb_host->at_immediate_exit(gb_flusher_finish);

    sigset_t all, original; /* the job's signals are for the job's threads */
    pthread_t thread;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &original);
    bool has_started = pthread_create(&thread, NULL, keep_flushing, NULL) == 0;
    pthread_sigmask(SIG_SETMASK, &original, NULL);
    if (has_started)
        pthread_detach(thread);
    return has_started;
}

void gb_flusher_note_launch(void)
{
    static _Atomic bool has_launched;
    if (!has_new_work)
        has_new_work = true;
    if (!has_launched && !atomic_exchange(&has_launched, true))
        has_launched = atexit(gb_flusher_finish) == 0;
}
