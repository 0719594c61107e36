/* Measures how long the GPUs were busy: in all, for each run, and during each finding's loop. It
 * makes one pass over the work in the order in which it began, and work that overlaps counts
 * once. */
#include <sys/param.h>

#include "report/analysis/profile/profile.h"
#include "report/analysis/profile/run_index.h"

typedef struct coverage {
    int64_t total_ns;
    int64_t until_ns;
} coverage;

typedef struct finding_time {
    finding *found;
    int64_t busy_ns;
} finding_time;

typedef struct process_time {
    bool has_work;
    bool is_whole; /* none of its GPU work is known to be missing */
    int64_t begin_ns;
    coverage busy;
    ARRAY(finding_time) finding_times;
} process_time;

typedef struct run_time {
    int64_t run;
    coverage busy;
} run_time;

typedef struct gpu_timer {
    analysis_context *context;
    report *result;
    run_index runs;
    TABLE(process_time) processes;
    TABLE(run_time) run_times;
    TABLE(gpu_sample) tasks; /* only their kinds and names */
    int64_t seen;
} gpu_timer;

/* Adds the work's time to `busy`. Returns when the part of it that overlaps no earlier work
 * begins. */
static int64_t cover(coverage *busy, const gpu_sample *work)
{
    int64_t from_ns = MIN(MAX(work->begin_ns, busy->until_ns), work->end_ns);
    busy->total_ns += work->end_ns - from_ns;
    busy->until_ns = MAX(busy->until_ns, work->end_ns);
    return from_ns;
}

static void add_findings(gpu_timer *state, findings *list)
{
    each (found, *list) {
        process_time *process = table_find(state->processes, found->during.process);
        if (process != NULL && found->iterations > 1)
            push(process->finding_times, {found, 0});
    }
}

static void prepare(gpu_timer *state)
{
    store *capture = state->context->capture;
    pool *memory = &state->result->memory;
    for (rows row = store_query(capture, "gpu_processes"); rows_next(&row);)
        table_get(state->processes, row_integer(&row, "id"),
                  {.is_whole = row_integer(&row, "is_whole") != 0});
    for (rows row = store_query(capture, "gpu_tasks"); rows_next(&row);)
        table_get(state->tasks, row_integer(&row, "id"),
                  {.kind = pool_copy(memory, row_text(&row, "kind")),
                   .name = pool_copy(memory, row_text(&row, "name"))});
    add_findings(state, &state->result->findings);
    add_findings(state, &state->result->suppressed);
    run_index_load(&state->runs, capture);
}

static void sample(gpu_timer *state, const gpu_sample *work)
{
    gpu_profile *gpu = &state->result->gpu;
    if (state->seen++ % gpu->work_per_sample == 0)
        push(gpu->samples, *work);
    gpu_sample *longest = &gpu->samples.items[gpu->samples.count - 1];
    if (work->end_ns - work->begin_ns > longest->end_ns - longest->begin_ns)
        *longest = *work;
}

static void add_to_process(process_time *process, const gpu_sample *work)
{
    if (!process->has_work)
        process->begin_ns = work->begin_ns;
    process->has_work = true;
    int64_t from_ns = cover(&process->busy, work);
    each (timed, process->finding_times) {
        const time_range *during = &timed->found->during;
        int64_t begin_ns = MAX(from_ns, during->begin_ns),
                end_ns = MIN(work->end_ns, during->end_ns);
        timed->busy_ns += end_ns > begin_ns ? end_ns - begin_ns : 0;
    }
}

static void take_work(gpu_timer *state, rows *row)
{
    int64_t process_id = row_integer(row, "process");
    process_time *process = table_find(state->processes, process_id);
    const gpu_sample *task = table_find(state->tasks, row_integer(row, "task"));
    if (process == NULL || task == NULL)
        return;
    int64_t thread = row_integer(row, "thread"), launch_ns = row_integer(row, "launch_ns");
    gpu_sample work = {task->kind, task->name, .process = process - state->processes.items};
    work.device = row_integer(row, "device");
    work.stream = row_integer(row, "stream");
    work.begin_ns = row_integer(row, "begin_ns");
    work.end_ns = row_integer(row, "end_ns");
    work.bytes = row_integer(row, "bytes");
    add_to_process(process, &work);
    sample(state, &work);
    int64_t run = run_index_find(&state->runs, process_id, thread, launch_ns);
    if (run != 0)
        cover(&table_get(state->run_times, run, {.run = run})->busy, &work);
}

/* Sets the process's totals, and the idle time of its findings. Lost work would look like idle
 * time, so a process that lost any gets no figure. The time before the first work is left out for
 * the same reason and, if the job was cut short, so is the time after the last. */
static void conclude(const gpu_timer *state, const process_time *process)
{
    gpu_profile *gpu = &state->result->gpu;
    gpu->span_ns += process->busy.until_ns - process->begin_ns;
    gpu->busy_ns += process->busy.total_ns;
    each (timed, process->finding_times) {
        finding *found = timed->found;
        int64_t begin_ns = MAX(found->during.begin_ns, process->begin_ns);
        int64_t end_ns = state->context->has_ended
                             ? found->during.end_ns
                             : MIN(found->during.end_ns, process->busy.until_ns);
        if (!process->is_whole || end_ns <= begin_ns)
            continue;
        found->gpu_watched_ns = end_ns - begin_ns;
        found->gpu_idle_ns = found->gpu_watched_ns - timed->busy_ns;
    }
}

void time_gpu_work(analysis_context *context, report *result)
{
    gpu_profile *gpu = &result->gpu;
    gpu->work_per_sample = one_in(gpu->kernels.count + gpu->copies.count + gpu->memsets.count);
    gpu_timer state = {.context = context, .result = result};
    prepare(&state);
    for (rows row = store_query(context->capture, "gpu_work"); rows_next(&row);)
        take_work(&state, &row);
    each (process, state.processes) {
        if (process->has_work)
            conclude(&state, process);
        free(process->finding_times.items);
    }
    each (spent, state.run_times)
        if (spent->busy.total_ns > 0)
            map_put(&context->gpu_ns_by_run, (uint64_t)spent->run, spent->busy.total_ns);
    run_index_free(&state.runs);
    table_free(state.processes);
    table_free(state.run_times);
    table_free(state.tasks);
}
