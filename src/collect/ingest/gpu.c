/* Stores what GPUs did, and how well they were seen. */
#include "src/collect/ingest/event.h"
#include "src/collect/symbols/demangle.h"

static int64_t task_of(const event *it, gb_gpu_work_kind kind, const char *name)
{
    static const char *const kinds[] = {
        [GB_GPU_KERNEL] = "kernel", [GB_GPU_COPY] = "copy", [GB_GPU_MEMSET] = "memset"};
    uint64_t key = key_text(key_pair(GB_RECORD_GPU_WORK, kind), name);
    int64_t task = keys_find(&it->state->keys, ANY_PROCESS, key);
    if (task != 0)
        return task;
    pool memory = {0};
    task = store_do(it->capture, "add_gpu_task", TEXT(kinds[kind]), TEXT(demangle(name, &memory)));
    pool_free(&memory);
    return keys_add(&it->state->keys, ANY_PROCESS, key, task);
}

static void add_watch(const event *it, uint64_t dropped, value obstacle)
{
    tally_keep_all(&it->state->runs);
    store_do(it->capture, "add_gpu_watch", INTEGER(it->from->process), INTEGER(dropped), obstacle);
}

/* The times come from the driver, so a record with impossible ones is counted as dropped and does
 * not make the job inconclusive. */
bool on_gpu_work(const event *it)
{
    const gb_gpu_work_record *work = it->body;
    if (work->kind >= GB_GPU_WORK_KINDS)
        return false;
    if (work->begin_ns < it->state->started_ns || work->end_ns < work->begin_ns ||
        work->end_ns > INT64_MAX) {
        add_watch(it, 1, NOTHING);
        return true;
    }
    int64_t graph = row_of(it, work->graph);
    store_do(it->capture, "add_gpu_work", INTEGER(it->from->process),
             INTEGER(task_of(it, work->kind, it->texts[0])), nonzero(work->thread),
             INTEGER(work->device), INTEGER(work->stream),
             work->launch_ns != 0 ? since_start(it, work->launch_ns) : NOTHING,
             since_start(it, work->begin_ns), since_start(it, work->end_ns), INTEGER(work->bytes),
             nonzero(graph), graph != 0 ? nonzero((int64_t)work->position) : NOTHING);
    return true;
}

bool on_gpu_health(const event *it)
{
    const gb_gpu_health_record *health = it->body;
    add_watch(it, health->dropped, text_or_nothing(it->texts[0]));
    return true;
}
