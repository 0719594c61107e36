/* The job's clock, and the handshake between its owner and the collector. Async-signal-safe. */
#ifndef GB_SPOOL_PHASE_H
#define GB_SPOOL_PHASE_H

#include <limits.h>
#include <linux/futex.h>
#include <stdbool.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "probes/spool/format.h"

static inline uint64_t gb_now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static inline void gb_phase_enter(gb_job_page *job, gb_job_phase phase)
{
    job->phase = phase;
    syscall(SYS_futex, &job->phase, FUTEX_WAKE, INT_MAX, NULL);
}

/* Waits up to `milliseconds`, under a thousand, for the job to reach `phase`. */
static inline bool gb_phase_await(gb_job_page *job, gb_job_phase phase, long milliseconds)
{
    uint32_t current = job->phase;
    struct timespec timeout = {.tv_nsec = milliseconds * 1000000};
    if (current < phase)
        syscall(SYS_futex, &job->phase, FUTEX_WAIT, current, &timeout);
    return job->phase >= phase;
}

/* Tells the collector how the job ended. Only the owner calls it. */
static inline void gb_phase_end_job(gb_job_page *job, int wait_status)
{
    job->wait_status = wait_status;
    job->ended_ns = gb_now_ns();
    gb_phase_enter(job, GB_JOB_ENDED);
}

#endif
