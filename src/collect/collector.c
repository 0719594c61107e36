#include "src/collect/collector.h"

#include <stdio.h>
#include <sys/wait.h>

#include "probes/spool/phase.h"
#include "probes/spool/rank.h"
#include "report/base/strings.h"
#include "src/collect/ingest/ingest.h"
#include "src/process/process.h"

enum {
    RECORDS_PER_STEP = 200 * 1000, /* for each stream; readers wait while a step commits */
    MEMORY_CHANGE_ONE_IN = 200,    /* a smaller change is not worth a row */
    MEMORY_ROWS_PER_AGE = 1000,
    LATE_STREAM_WAITS = 25,
    LATE_STREAM_WAIT_US = 10 * 1000,
};

typedef struct source {
    stream records;
    recorded_process writer;
    uint64_t dropped;       /* as last stored */
    int64_t resident_bytes; /* likewise */
    int64_t peak_bytes;
    uint64_t sampled_ns;
    bool is_finished;
} source;

struct collector {
    const spool *from;
    store *capture;
    pool memory;
    ingester rows;
    ARRAY(source) sources;
    map opened; /* the names of all the streams that have been opened */
    const char *pending_doubt;
    bool has_pending_gpu_note;
    const char *gpu_problem;
    bool has_stored_end;
    size_t stored_ranks; /* of those that the job's page lists */
};

collector *collector_open(const spool *from, store *capture, problem *trouble)
{
    collector *state = allocate(sizeof *state);
    *state = (collector){.from = from, .capture = capture};
    const char *directory = NULL;
    store_begin_writing(capture);
    for (rows row = store_query(capture, "job"); rows_next(&row);)
        if ((uint64_t)row_integer(&row, "ticket") == from->job->started_ns)
            directory = pool_copy(&state->memory, row_text(&row, "directory"));
    ingester_init(&state->rows, capture, from->job->started_ns, directory);
    if (directory != NULL)
        store_do(capture, "unseal");
    if (store_commit(capture, trouble) &&
        (directory != NULL ||
         fail(trouble, "%s belongs to another job than its capture", from->path)))
        return state;
    collector_close(state);
    return NULL;
}

static void note_missing(collector *state, const char *message)
{
    store_do(state->capture, "add_doubt", TEXT("data-missing"), TEXT(message));
}

static void save_position(collector *state, const source *one)
{
    store_do(state->capture, "save_stream", TEXT(one->records.name), INTEGER(one->writer.process),
             INTEGER(one->records.segment), INTEGER(one->records.offset));
    ingester_save_process(&state->rows, &one->writer, one->dropped);
}

/* Stores a rank. `process` is 0 for a rank that is only known to have started. */
static void store_rank(collector *state, int64_t process, uint64_t word)
{
    gb_rank rank = {.word = word};
    const char *launcher = gb_launcher_name(rank.launcher);
    if (launcher != NULL && !state->from->job->is_block) /* a block is judged alone */
        store_do(state->capture, "add_rank", nonzero(process), TEXT(launcher), INTEGER(rank.number),
                 nonzero(rank.world_size));
}

static void resume_or_begin(collector *state, source *one)
{
    const gb_stream_page *page = one->records.page;
    const gb_job_page *job = state->from->job;
    one->writer.started_at_ns = !job->is_block                 ? page->started_at_ns
                                : job->sources_read_at_ns != 0 ? job->sources_read_at_ns
                                                               : INT64_MAX;
    snprintf(one->writer.directory, sizeof one->writer.directory, "%.*s",
             (int)sizeof page->directory, page->directory);
    for (rows row = store_query(state->capture, "find_stream", TEXT(one->records.name));
         rows_next(&row);) {
        one->writer.process = row_integer(&row, "process");
        one->records.segment = (uint32_t)row_integer(&row, "segment");
        one->records.offset = (size_t)row_integer(&row, "offset") & -(size_t)GB_RECORD_ALIGNMENT;
        one->writer.runs = row_integer(&row, "runs");
        one->writer.births = row_integer(&row, "births");
        one->writer.last_event_ns = row_integer(&row, "last_event_ns");
    }
    if (one->writer.process != 0)
        return;
    char command[sizeof page->command + 1];
    snprintf(command, sizeof command, "%.*s", (int)sizeof page->command, page->command);
    one->writer.process = store_do(state->capture, "add_process", INTEGER(page->pid),
                                   INTEGER(page->parent_pid), TEXT(command));
    store_rank(state, one->writer.process, page->rank);
    save_position(state, one);
}

static void open_new_streams(collector *state)
{
    file_names names = spool_streams(state->from);
    each (name, names) {
        source one = {0};
        uint64_t key = key_text(0, *name);
        if (map_get(&state->opened, key) == 0 && stream_open(&one.records, state->from, *name)) {
            map_put(&state->opened, key, true);
            resume_or_begin(state, push(state->sources, one));
        }
        free(*name);
    }
    free(names.items);
}

/* Stores the process's resident memory if it has changed enough. Memory that goes up and down is
 * stored less often as the job ages, but a new peak always is. */
static void sample_memory(collector *state, source *one)
{
    int64_t bytes = process_resident_bytes((int)one->records.page->pid);
    uint64_t age_ns = gb_now_ns() - state->from->job->started_ns;
    if (bytes == 0 || llabs(bytes - one->resident_bytes) * MEMORY_CHANGE_ONE_IN < bytes ||
        (bytes <= one->peak_bytes && (age_ns - one->sampled_ns) * MEMORY_ROWS_PER_AGE < age_ns))
        return;
    one->resident_bytes = bytes;
    one->peak_bytes = bytes > one->peak_bytes ? bytes : one->peak_bytes;
    one->sampled_ns = age_ns;
    store_do(state->capture, "add_memory", INTEGER(one->writer.process), INTEGER(age_ns),
             INTEGER(bytes));
}

/* Stores a bounded number of the stream's records, and returns whether more are waiting. */
static bool read_stream(collector *state, source *one)
{
    const gb_job_page *job = state->from->job;
    bool has_block_ended = job->is_block && job->phase != GB_JOB_RUNNING;
    bool is_live = !has_block_ended && stream_is_live(&one->records), is_whole = true;
    if (is_live)
        sample_memory(state, one);
    int count = 0;
    for (record next; count < RECORDS_PER_STEP && stream_next(&one->records, is_live, &next);
         count++)
        is_whole &= ingest(&state->rows, &one->writer, &next);
    one->is_finished = !is_live && count < RECORDS_PER_STEP;

    uint64_t dropped = one->records.page->dropped;
    if (one->records.has_gaps || (!is_whole && dropped == 0))
        note_missing(state, "part of the spool was damaged or deleted before it was stored");
    if (count > 0 || dropped != one->dropped || one->is_finished) {
        one->dropped = dropped;
        save_position(state, one);
    }
    return count == RECORDS_PER_STEP;
}

static void store_end(collector *state)
{
    const gb_job_page *job = state->from->job;
    if (job->ended_ns == 0 || state->has_stored_end)
        return;
    int signal = WIFSIGNALED(job->wait_status) ? WTERMSIG(job->wait_status) : 0;
    store_do(state->capture, "end_job", INTEGER(job->ended_ns - job->started_ns),
             INTEGER(signal != 0 ? 128 + signal : WEXITSTATUS(job->wait_status)), nonzero(signal));
    state->has_stored_end = true;
}

static void store_notes(collector *state)
{
    if (state->pending_doubt != NULL)
        store_do(state->capture, "add_doubt", TEXT("unobserved"), TEXT(state->pending_doubt));
    if (state->has_pending_gpu_note)
        store_do(state->capture, "add_gpu_watch", NOTHING, INTEGER(0), TEXT(state->gpu_problem));
    const _Atomic uint64_t *ranks = state->from->job->ranks;
    while (state->stored_ranks < GB_MAX_LISTED_RANKS && ranks[state->stored_ranks] != 0)
        store_rank(state, 0, ranks[state->stored_ranks++]);
    state->pending_doubt = NULL;
    state->has_pending_gpu_note = false;
}

static void discard_stored(collector *state)
{
    size_t kept = 0;
    each (one, state->sources) {
        if (one->is_finished) {
            stream_discard_all(&one->records);
            stream_close(&one->records);
        } else {
            stream_discard_read(&one->records);
            state->sources.items[kept++] = *one;
        }
    }
    state->sources.count = kept;
}

static progress drain(collector *state, problem *trouble)
{
    store_begin_writing(state->capture);
    open_new_streams(state);
    bool is_behind = false;
    each (one, state->sources)
        is_behind |= read_stream(state, one);
    ingester_save(&state->rows);
    store_notes(state);
    store_end(state);
    if (!store_commit(state->capture, trouble))
        return COLLECT_FAILED;
    discard_stored(state);
    return is_behind ? COLLECT_BEHIND : COLLECT_WAITING;
}

static bool lacks_streams(collector *state)
{
    return store_do(state->capture, "count_streams") < state->from->job->joined;
}

static bool store_losses(collector *state, problem *trouble)
{
    store_begin_writing(state->capture);
    if (spool_was_deleted(state->from))
        note_missing(state, SPOOL_WAS_DELETED);
    else if (lacks_streams(state))
        note_missing(state, "a process of the job could not write to the spool: see to free space, "
                            "permissions and 'ulimit -f', or set GRAPHBLOAT_SPOOL");
    return store_commit(state->capture, trouble);
}

/* Kubeflow gives each pod a RANK and a WORLD_SIZE, and torchrun then gives its workers others. The
 * pod's rank is no rank of the job if it only launched those. */
static void forget_outer_rank(collector *state)
{
    gb_rank outer = {.word = state->from->job->outer_rank};
    const char *launcher = gb_launcher_name(outer.launcher);
    if (launcher != NULL)
        store_do(state->capture, "forget_outer_rank", TEXT(launcher), INTEGER(outer.number),
                 nonzero(outer.world_size));
}

static progress complete(collector *state, problem *trouble)
{
    if (!store_losses(state, trouble))
        return COLLECT_FAILED;
    /* The capture is about to forget its streams, so the spool's count of them is cleared first. If
     * this collector then dies, the next one does not take them for lost. */
    uint32_t joined = atomic_exchange(&state->from->job->joined, 0);
    store_make_durable(state->capture);
    store_begin_writing(state->capture);
    forget_outer_rank(state);
    store_do(state->capture, "forget_streams");
    store_do(state->capture, "forget_keys");
    store_do(state->capture, "forget_sources");
    store_seal(state->capture);
    if (!store_commit(state->capture, trouble)) {
        state->from->job->joined += joined;
        return COLLECT_FAILED;
    }
    spool_remove(state->from);
    return COLLECT_COMPLETE;
}

progress collector_step(collector *state, problem *trouble)
{
    bool is_over = spool_job_is_over(state->from);
    if (is_over)
        spool_note_death(state->from);
    progress result = drain(state, trouble);
    if (result != COLLECT_WAITING || !is_over || state->sources.count > 0)
        return result;

    /* A process that has joined the job may be about to make its stream, so wait briefly for it. */
    state->from->job->closing = true;
    for (int i = 0; i < LATE_STREAM_WAITS && result == COLLECT_WAITING && lacks_streams(state);
         i++) {
        usleep(LATE_STREAM_WAIT_US);
        result = drain(state, trouble);
    }
    if (result == COLLECT_WAITING && state->sources.count == 0)
        return complete(state, trouble);
    state->from->job->closing = false;
    return result;
}

void collector_doubt(collector *state, const char *message)
{
    state->pending_doubt = pool_copy(&state->memory, message);
}

void collector_note_gpu(collector *state, const char *obstacle)
{
    tally_keep_all(&state->rows.runs);
    state->has_pending_gpu_note = true;
    state->gpu_problem = pool_copy(&state->memory, obstacle);
}

int64_t collector_additions(const collector *state)
{
    return state->rows.additions;
}

void collector_close(collector *state)
{
    if (state == NULL)
        return;
    each (one, state->sources)
        stream_close(&one->records);
    free(state->sources.items);
    map_free(&state->opened);
    ingester_free(&state->rows);
    pool_free(&state->memory);
    free(state);
}
