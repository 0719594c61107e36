#include "src/launch/collector_process.h"

#include <signal.h>
#include <sys/param.h>

#include "probes/spool/phase.h"
#include "report/analysis/analysis.h"
#include "report/analysis/facts/thresholds.h"
#include "report/base/map.h"
#include "src/collect/collector.h"
#include "src/launch/descriptors.h"
#include "src/launch/multi_rank.h"
#include "src/process/unwatched.h"
#include "src/terminal/terminal.h"

enum {
    STEP_MS = 200,
    STEPS_PER_AGE = 8,
    STEP_AT_END_MS = 10,
    STRAGGLER_GRACE_MS = 2000, /* how long the owner waits for processes that outlive the job */
    UNWATCHED_SEARCH_MS = 500,
    ANALYSIS_MS = 500,
    FIRST_RETRY_MS = 200, /* after the capture could not be written; it doubles */
    LAST_RETRY_MS = 60 * 1000,
    REST_PER_ANALYSIS = 100, /* live analysis takes at most a hundredth of the time */
    MOST_JUDGED_BYTES = 80 * 1000 * 1000,
};

#define MILLISECOND UINT64_C(1000000)

typedef struct collector_process {
    const spool *events;
    store *capture;
    collector *state;
    const gate *warnings;     /* NULL for none */
    const char *gpu_obstacle; /* NULL once it is stored */
    char *unwatched;
    map harmless_programs;
    map busy_ticks;
    map warned_lines;
    int64_t judged_additions;
    uint64_t next_analysis_ns;
    uint64_t next_search_ns;
    uint64_t over_since_ns;
} collector_process;

static void warn_of_new_lines(collector_process *self)
{
    uint64_t begin_ns = gb_now_ns();
    if (begin_ns < self->next_analysis_ns ||
        collector_additions(self->state) == self->judged_additions)
        return;
    if (store_do(self->capture, "history_size") > MOST_JUDGED_BYTES) {
        self->next_analysis_ns = UINT64_MAX;
        return;
    }
    report result;
    problem ignored;
    if (!analyse(self->capture,
                 &(analysis_options){.gate = self->warnings, .depth = DEPTH_FINDINGS}, &result,
                 &ignored))
        return;
    each (found, result.findings) {
        uint64_t line = frame_line_key(found->location);
        bool is_urgent = found->is_error || found->kept_bytes >= MUCH_MEMORY;
        if (!is_urgent || map_get(&self->warned_lines, line) != 0 ||
            spool_job_is_over(self->events))
            continue;
        map_put(&self->warned_lines, line, true);
        if (is_secondary_rank())
            warn_in_a_line(&result, found);
        else
            render_warning(&result, found, &(render_target){stderr, wants_colour(stderr)});
        fflush(stderr);
    }
    report_free(&result);
    self->judged_additions = collector_additions(self->state);
    self->next_analysis_ns =
        begin_ns + ANALYSIS_MS * MILLISECOND + REST_PER_ANALYSIS * (gb_now_ns() - begin_ns);
}

static void search_for_unwatched(collector_process *self)
{
    if (self->unwatched != NULL)
        return;
    const gb_job_page *job = self->events->job;
    self->unwatched =
        job->is_block
            ? find_process_outside_block((int)job->owner.pid, self->events->path, &self->busy_ticks)
            : find_unwatched_process((int)job->owner.pid, &self->harmless_programs);
    if (self->unwatched != NULL)
        collector_doubt(self->state, self->unwatched);
    self->next_search_ns = gb_now_ns() + UNWATCHED_SEARCH_MS * MILLISECOND;
}

/* Releases the job's owner, which is waiting for the collector, and whoever is waiting for the
 * job's standard error to close. */
static void settle(collector_process *self)
{
    silence(STDERR_FILENO);
    gb_phase_enter(self->events->job, GB_JOB_SETTLED);
}

static void wait_for_stragglers(collector_process *self)
{
    if (self->over_since_ns == 0)
        self->over_since_ns = gb_now_ns();
    bool is_settled = self->events->job->phase == GB_JOB_SETTLED;
    if (!is_settled && gb_now_ns() - self->over_since_ns >= STRAGGLER_GRACE_MS * MILLISECOND)
        settle(self);
    usleep((is_settled ? STEP_MS : STEP_AT_END_MS) * 1000);
}

/* Returns the pause between two steps. It is short at first, so that a short job gets its memory
 * sampled too. */
static long pause_ms(const collector_process *self)
{
    uint64_t age_ms = (gb_now_ns() - self->events->job->started_ns) / MILLISECOND;
    return age_ms / STEPS_PER_AGE < STEP_MS ? 1 + (long)(age_ms / STEPS_PER_AGE) : STEP_MS;
}

static progress take_step(collector_process *self, progress last)
{
    problem ignored;
    bool is_over = spool_job_is_over(self->events);
    if (!is_over && gb_now_ns() >= self->next_search_ns)
        search_for_unwatched(self);
    if (!is_over && self->warnings != NULL)
        warn_of_new_lines(self);
    if (last == COLLECT_WAITING && is_over)
        wait_for_stragglers(self);
    else if (last == COLLECT_WAITING)
        gb_phase_await(self->events->job, GB_JOB_ENDED, pause_ms(self));
    /* A block's processes outlive it, and it may have been shorter than the time between searches.
     */
    if (self->events->job->is_block && spool_job_is_over(self->events))
        search_for_unwatched(self);
    progress result = collector_step(self->state, &ignored);
    if (result != COLLECT_FAILED)
        self->gpu_obstacle = NULL;
    return result;
}

/* Opens the capture and collects until it is complete or a step fails. Returns COLLECT_COMPLETE or
 * COLLECT_FAILED. */
static progress collect_until_failure(collector_process *self, const char *capture)
{
    problem ignored;
    self->capture = store_open(capture, &ignored);
    self->state =
        self->capture != NULL ? collector_open(self->events, self->capture, &ignored) : NULL;
    self->judged_additions = 0;
    if (self->state != NULL && self->gpu_obstacle != NULL)
        collector_note_gpu(self->state, self->gpu_obstacle[0] != '\0' ? self->gpu_obstacle : NULL);
    if (self->state != NULL && self->unwatched != NULL)
        collector_doubt(self->state, self->unwatched);
    progress result = self->state != NULL ? COLLECT_BEHIND : COLLECT_FAILED;
    while (result == COLLECT_BEHIND || result == COLLECT_WAITING)
        result = take_step(self, result);
    collector_close(self->state);
    store_close(self->capture);
    return result;
}

/* The collector process's main loop. After a failure it tries again for as long as the job runs,
 * since a full disk may be cleared. After that the spool keeps the events, and the next command to
 * read the capture reports the cause. */
static void follow(const claim *published, const gate *warnings, const char *gpu_obstacle)
{
    collector_process self = {
        .events = &published->events, .warnings = warnings, .gpu_obstacle = gpu_obstacle};
    progress result = collect_until_failure(&self, published->capture);
    for (int delay_ms = FIRST_RETRY_MS; result == COLLECT_FAILED && !spool_job_is_over(self.events);
         delay_ms = MIN(2 * delay_ms, LAST_RETRY_MS)) {
        for (int waited = 0; waited < delay_ms && !spool_job_is_over(self.events);
             waited += STEP_MS)
            gb_phase_await(self.events->job, GB_JOB_ENDED, STEP_MS);
        result = collect_until_failure(&self, published->capture);
    }
    free(self.unwatched);
    map_free(&self.harmless_programs);
    map_free(&self.busy_ticks);
    map_free(&self.warned_lines);
    if (result == COLLECT_COMPLETE)
        settle(&self);
}

static void detach(const spool *events, bool keeps_standard_error)
{
    setsid();
    /* A batch system signals every process. The collector ends when the job does, so it blocks them
     * all. */
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
    close_all_but(events->folder, events->first.descriptor);
    silence(STDIN_FILENO);
    silence(STDOUT_FILENO);
    if (!keeps_standard_error)
        silence(STDERR_FILENO);
}

pid_t start_collector_process(claim *published, const gate *warnings, const char *gpu_obstacle)
{
    const gb_job_page *job = published->events.job;
    bool is_wrapper = job->owner.pid == (uint64_t)getpid();
    published->events.first = process_begin_watch(is_wrapper ? &job->worker : &job->owner);
    fflush(stderr);
    pid_t child = fork();
    if (child == 0) {
        detach(&published->events, warnings != NULL);
        follow(published, warnings, gpu_obstacle);
        _exit(0);
    }
    close(published->events.first.descriptor);
    published->events.first = (process_watch){0};
    close(published->events.folder);
    published->events.folder = -1;
    published->events.is_locked = false;
    return child;
}
