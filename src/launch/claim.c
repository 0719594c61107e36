#include "src/launch/claim.h"

#include <unistd.h>

#include "probes/spool/rank.h"
#include "report/store/journal.h"
#include "src/collect/draft.h"
#include "src/collect/leftovers.h"
#include "src/process/process.h"

enum {
    TIMEOUT_MS = 10 * 1000,
    POLL_MS = 10
};

static bool has_draft(const claim *taken)
{
    return taken->draft.text[0] != '\0';
}

static void discard_draft(const claim *taken)
{
    if (has_draft(taken))
        unlink_capture(taken->draft.text);
}

/* Completes the capture of an earlier job whose collector is gone. Returns false if it still runs.
 */
static bool finish_earlier_job(const spool *earlier, const char *capture)
{
    problem ignored;
    progress result = collect_spool(earlier, capture, &ignored);
    if (result == COLLECT_FAILED && spool_job_is_over(earlier)) {
        spool_remove(earlier); /* its capture is gone or damaged, so it cannot be used */
        return true;
    }
    return result == COLLECT_COMPLETE;
}

static claim_outcome lock_spool(spool *events, const gb_job_config *config, problem *trouble)
{
    for (int waited = 0; waited < TIMEOUT_MS; waited += POLL_MS) {
        if (!spool_open(events, config->capture, true, trouble))
            return events->lacks_room ? CLAIM_NO_ROOM : CLAIM_REFUSED;
        const gb_job_page *job = events->job;
        bool is_ours = job != NULL && job->started_ns == config->started_ns;
        if (events->is_locked && (job == NULL || is_ours))
            return CLAIM_GRANTED;
        bool is_shared = is_ours && !job->closing;
        bool is_in_use =
            job != NULL && !is_ours &&
            (events->is_locked ? !finish_earlier_job(events, config->capture)
                               : !spool_job_is_over(events) || job->phase == GB_JOB_SETTLED);
        spool_close(events);
        if (is_shared)
            return CLAIM_SHARED;
        if (is_in_use)
            break;
        usleep(POLL_MS * 1000);
    }
    fail(trouble, "cannot write %s: a running job is using it. Choose another name%s.",
         config->capture, gb_own_rank().word != 0 ? ", with %r in it for the rank" : "");
    return CLAIM_REFUSED;
}

/* Lets a process that outlives the rest of its job add to the job's capture. If that capture was
 * never completed, its spool has been lost, and it is marked as missing data. */
static bool rejoin(const claim *taken, problem *trouble)
{
    store *capture = store_open(taken->capture, trouble);
    bool is_complete = false;
    if (capture == NULL)
        return false;
    for (rows row = store_query(capture, "job"); rows_next(&row);)
        is_complete = row_integer(&row, "is_complete") != 0;
    store_close(capture);
    return is_complete || claim_doubt(taken, "data-missing", SPOOL_WAS_DELETED, trouble);
}

static claim_outcome begin_job(claim *taken, const gb_job_config *config, char *const *command,
                               const char *directory, int worker, problem *trouble)
{
    gb_job_page page = {
        .magic = GB_SPOOL_MAGIC,
        .started_ns = config->started_ns,
        .owner = process_identify(config->owner),
        .worker = process_identify(worker),
        .outer_rank = config->outer_rank,
        .ranks = {gb_own_rank().word},
        .is_block = config->is_block,
    };
    bool is_new_spool = taken->events.job == NULL;
    if (!is_new_spool) { /* its collector died while closing */
        taken->events.job->worker = page.worker;
        taken->events.job->closing = false;
    } else if (!spool_begin_job(&taken->events, &page, trouble)) {
        return taken->events.lacks_room ? CLAIM_NO_ROOM : CLAIM_REFUSED;
    }
    if (is_capture_of(taken->capture, config->started_ns))
        return !is_new_spool || rejoin(taken, trouble) ? CLAIM_GRANTED : CLAIM_NO_ROOM;
    taken->draft = draft_name(taken->capture, config->started_ns);
    bool is_written = write_draft(taken->capture, config->started_ns, command, directory, trouble);
    return is_written ? CLAIM_GRANTED : CLAIM_NO_ROOM;
}

/* Cleans up when there is no room to record. An earlier capture is retired, so that it cannot pass
 * for this job's, and a note keeps a process that starts recording later from passing for the whole
 * job. */
static void give_up_recording(claim *taken, const gb_job_config *config, int worker)
{
    problem ignored;
    if (!is_capture_of(taken->capture, config->started_ns))
        retire_capture(taken->capture, &ignored);
    discard_draft(taken);
    if (worker != config->owner)
        spool_leave_note(&taken->events, config->started_ns);
    else
        spool_remove(&taken->events);
}

claim_outcome claim_capture(claim *taken, const gb_job_config *config, char *const *command,
                            const char *directory, int worker, problem *trouble)
{
    *taken = (claim){.capture = config->capture, .events.folder = -1};
    if (!name_is_available(taken->capture, trouble))
        return CLAIM_REFUSED;
    claim_outcome outcome = lock_spool(&taken->events, config, trouble);
    if (outcome == CLAIM_GRANTED)
        outcome = begin_job(taken, config, command, directory, worker, trouble);
    if (outcome == CLAIM_NO_ROOM)
        give_up_recording(taken, config, worker);
    if (outcome != CLAIM_GRANTED)
        spool_close(&taken->events);
    return outcome;
}

bool claim_doubt(const claim *taken, const char *code, const char *message, problem *trouble)
{
    store *capture = store_open(has_draft(taken) ? taken->draft.text : taken->capture, trouble);
    if (capture == NULL)
        return false;
    store_begin_writing(capture);
    store_do(capture, "add_doubt", TEXT(code), TEXT(message));
    bool ok = store_commit(capture, trouble);
    store_close(capture);
    return ok;
}

bool claim_publish(claim *taken, problem *trouble)
{
    return !has_draft(taken) || publish_draft(taken->draft.text, taken->capture, trouble);
}

void claim_abandon(claim *taken)
{
    discard_draft(taken);
    spool_remove(&taken->events);
    spool_close(&taken->events);
}
