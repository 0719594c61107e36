#include "src/collect/leftovers.h"

#include <unistd.h>

#include "report/store/journal.h"
#include "src/collect/draft.h"

enum {
    TIMEOUT_MS = 60 * 1000,
    POLL_MS = 10,
    STEPS_WHILE_RUNNING = 50, /* a running job may write faster than we read */
};

/* A test's block has only a spool, which the probe makes, since a collector takes time to start. */
static bool make_missing_capture(const gb_job_page *job, const char *capture, problem *trouble)
{
    if (!job->is_block || job->worker.pid != 0 || access(capture, F_OK) == 0)
        return true;
    int owner = (int)job->owner.pid;
    pool memory = {0};
    bool ok = write_draft(capture, job->started_ns, process_command(owner, &memory),
                          process_directory(owner).text, trouble);
    pool_free(&memory);
    return ok;
}

progress collect_spool(const spool *locked, const char *capture, problem *trouble)
{
    if (!make_missing_capture(locked->job, capture, trouble))
        return COLLECT_FAILED;
    /* A draft remains if a command was killed before it had given the capture its name. */
    path_name draft = draft_name(capture, locked->job->started_ns);
    if (is_capture_of(draft.text, locked->job->started_ns)) {
        if (!publish_draft(draft.text, capture, trouble))
            return COLLECT_FAILED;
    } else if (access(draft.text, F_OK) == 0) {
        unlink_capture(draft.text);
        spool_remove(locked);
        return COLLECT_COMPLETE;
    }
    store *opened = store_open(capture, trouble);
    collector *state = opened != NULL ? collector_open(locked, opened, trouble) : NULL;
    progress result = state != NULL ? COLLECT_BEHIND : COLLECT_FAILED;
    for (int steps = 0; result == COLLECT_BEHIND; steps++)
        result = steps < STEPS_WHILE_RUNNING || spool_job_is_over(locked)
                     ? collector_step(state, trouble)
                     : COLLECT_WAITING;
    collector_close(state);
    store_close(opened);
    return result;
}

/* Whether another collector has the spool of a job that has ended, and so is about to finish. */
static bool is_being_finished(const spool *found)
{
    return !found->is_locked && found->job != NULL && found->job->phase != GB_JOB_SETTLED &&
           spool_job_is_over(found);
}

bool collect_leftovers(const char *capture, problem *trouble)
{
    spool found;
    for (int waited = 0;; waited += POLL_MS) {
        if (!spool_open(&found, capture, false, trouble))
            return false;
        if (!is_being_finished(&found) || waited >= TIMEOUT_MS)
            break;
        spool_close(&found);
        usleep(POLL_MS * 1000);
    }
    if (found.is_locked && found.job == NULL)
        spool_remove_if_empty(&found); /* its collector died as it removed it */
    bool ok = !found.is_locked || found.job == NULL ||
              collect_spool(&found, capture, trouble) != COLLECT_FAILED;
    spool_close(&found);
    return ok;
}
