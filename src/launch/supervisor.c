#include "src/launch/supervisor.h"

#include <sys/wait.h>

#include "probes/spool/phase.h"

enum {
    POLL_MS = 100,
    LOCK_ATTEMPTS = 50, /* another command may hold the lock for a moment */
    MOST_REPLACEMENTS = 5,
};

/* Starts a collector in place of one that died, since a long job's spool would otherwise fill the
 * disk. The new one gives no warnings, because it does not know which have been given. Returns its
 * id, or -1. */
static pid_t start_replacement(const claim *published)
{
    problem ignored;
    claim again = {.capture = published->capture};
    for (int attempt = 0; attempt < LOCK_ATTEMPTS; attempt++) {
        if (!spool_open(&again.events, again.capture, false, &ignored))
            return -1;
        if (again.events.is_locked || again.events.job == NULL)
            break;
        spool_close(&again.events);
        usleep(POLL_MS * 1000);
    }
    bool is_ours = again.events.is_locked && again.events.job != NULL &&
                   again.events.job->started_ns == published->events.job->started_ns;
    pid_t replacement = is_ours ? start_collector_process(&again, NULL, NULL) : -1;
    spool_close(&again.events);
    return replacement;
}

int supervise(child *job, claim *published, const gate *warnings, const char *gpu_obstacle)
{
    gb_job_page *page = published->events.job;
    page->worker = process_identify(job->pid);
    pid_t collector_pid = start_collector_process(published, warnings, gpu_obstacle);
    for (int i = 0; i < MOST_REPLACEMENTS && child_outlives(job, collector_pid); i++) {
        waitpid(collector_pid, NULL, 0);
        collector_pid = start_replacement(published);
    }
    int wait_status = child_wait(job);
    gb_phase_end_job(page, wait_status);
    while (collector_pid > 0 && !gb_phase_await(page, GB_JOB_SETTLED, POLL_MS))
        if (waitpid(collector_pid, NULL, WNOHANG) != 0)
            break;
    spool_close(&published->events);
    return wait_status;
}
