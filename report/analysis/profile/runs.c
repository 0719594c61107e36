/* Builds the parts of the profile that need every run: signatures, processes, latencies and
 * samples. */
#include <inttypes.h>

#include "report/analysis/facts/thresholds.h"
#include "report/analysis/profile/timeline.h"
#include "report/base/figures.h"

enum {
    CHARTED = 4
};

/* The number of runs that took one length of time. */
typedef struct latency {
    int64_t time_ns;
    int64_t runs;
} latency;

typedef struct group {
    signature_profile row;
    int64_t one_offs;         /* how many signatures it stands for, if they are barely used */
    size_t chart;             /* its series, counted from 1, or 0 */
    TABLE(latency) latencies; /* by time, until they are sorted */
} group;

typedef struct signature {
    size_t group;
    int64_t process;
    const char *label;
} signature;

typedef struct run_profiler {
    analysis_context *context;
    report *result;
    TABLE(group) groups;
    TABLE(signature) signatures;
    map process_numbers; /* from an id to an index plus one */
    int64_t seen;        /* runs */
} run_profiler;

static process_profile *process_of(const run_profiler *state, const graph_history *graph)
{
    int64_t number = graph != NULL ? map_get(&state->process_numbers, (uint64_t)graph->process) : 0;
    return number != 0 ? &state->result->profile.processes.items[number - 1] : NULL;
}

static void list_processes(run_profiler *state)
{
    profile *figures = &state->result->profile;
    pool *memory = &state->result->memory;
    for (rows row = store_query(state->context->capture, "process_profiles"); rows_next(&row);) {
        const process_profile *process = push(
            figures->processes,
            {
                .pid = row_integer(&row, "pid"),
                .rank = rank_of(state->context, row_integer(&row, "id")),
                .command = pool_copy(memory, row_text(&row, "command")),
                .runs = row_integer(&row, "runs"),
                .dropped_events = row_integer(&row, "dropped_events"),
                .peak_resident_bytes = row_has(&row, "peak") ? row_integer(&row, "peak") : UNKNOWN,
            });
        int64_t id = row_integer(&row, "id");
        map_put(&state->process_numbers, (uint64_t)id, (int64_t)figures->processes.count);
        if (process->peak_resident_bytes != UNKNOWN && figures->over_time.memory.count < CHARTED)
            timeline_add_memory(&figures->over_time, state->context->capture, id,
                                row_integer(&row, "last_event_ns"),
                                pool_format(memory, "process %" PRId64, process->pid));
    }
    each (graph, state->context->past.graphs)
        if (process_of(state, graph) != NULL)
            process_of(state, graph)->added += graph->added;
}

static void group_signatures(run_profiler *state)
{
    for (rows row = store_query(state->context->capture, "signatures"); rows_next(&row);) {
        process_profile *process =
            process_of(state, table_find(state->context->past.graphs, row_integer(&row, "graph")));
        if (process == NULL)
            continue;
        const frame *location = site_location(&state->context->sites, row_integer(&row, "site"));
        const char *label = pool_copy(&state->result->memory, row_text(&row, "label"));
        int64_t runs = row_integer(&row, "runs");
        bool is_one_off = runs <= BARELY_USED_RUNS;
        group *same =
            table_get(state->groups, key_text(frame_line_key(location), is_one_off ? NULL : label),
                      {.row = {.label = label, .location = location}});
        same->one_offs += is_one_off;
        same->row.runs += runs;
        same->row.prepare_ns += row_integer(&row, "prepare_ns");
        same->row.total_ns += row_integer(&row, "total_ns");
        process->run_ns += row_integer(&row, "total_ns");
        table_get(state->signatures, row_integer(&row, "id"),
                  {(size_t)(same - state->groups.items),
                   process - state->result->profile.processes.items, label});
    }
    each (same, state->groups)
        if (same->one_offs > 1)
            same->row.label =
                pool_format(&state->result->memory, "%s one-off signatures, such as %s",
                            figure_count(same->one_offs).text, same->row.label);
}

static void choose_charted(run_profiler *state)
{
    timeline *span = &state->result->profile.over_time;
    for (size_t chart = 1; chart <= CHARTED && chart <= state->groups.count; chart++) {
        group *costliest = NULL;
        each (same, state->groups)
            if (same->chart == 0 &&
                (costliest == NULL || same->row.total_ns > costliest->row.total_ns))
                costliest = same;
        if (costliest == NULL)
            return;
        costliest->chart = chart;
        series_add(&span->prepare, costliest->row.label, costliest->row.location);
        series_add(&span->execute, costliest->row.label, costliest->row.location);
        series_add(&span->gpu, costliest->row.label, costliest->row.location);
    }
}

static void count_latency(profile *figures, group *same, latency some)
{
    int bin = some.time_ns > 1 ? 63 - __builtin_clzll((uint64_t)some.time_ns) : 0;
    figures->histogram[bin < HISTOGRAM_BINS ? bin : HISTOGRAM_BINS - 1] += some.runs;
    table_get(same->latencies, some.time_ns, {some.time_ns, 0})->runs += some.runs;
}

static void chart_run(timeline *span, const group *same, const run_sample *run)
{
    if (same->chart == 0)
        return;
    series_note(&span->execute.items[same->chart - 1], span, run->begin_ns, run->execute_ns);
    if (run->prepare_ns > 0)
        series_note(&span->prepare.items[same->chart - 1], span, run->begin_ns, run->prepare_ns);
    if (run->gpu_ns > 0)
        series_note(&span->gpu.items[same->chart - 1], span, run->begin_ns, run->gpu_ns);
}

/* Keeps the slowest run of every `runs_per_sample`. `run` stands for `count` runs, of which it is
 * the slowest. */
static void sample_run(run_profiler *state, const run_sample *run, int64_t count)
{
    profile *figures = &state->result->profile;
    if (figures->samples.count == 0 || state->seen >= figures->runs_per_sample) {
        push(figures->samples, *run);
        state->seen = 0;
    }
    state->seen += count;
    run_sample *slowest = &figures->samples.items[figures->samples.count - 1];
    if (run->prepare_ns + run->execute_ns > slowest->prepare_ns + slowest->execute_ns)
        *slowest = *run;
}

static run_sample run_in(rows *row, const signature *ran)
{
    run_sample run = {.label = ran->label, .process = ran->process};
    run.thread = row_integer(row, "thread");
    run.begin_ns = row_integer(row, "begin_ns");
    run.prepare_ns = row_integer(row, "prepare_ns");
    run.execute_ns = row_integer(row, "execute_ns");
    run.graph_size = row_integer(row, "graph_size");
    return run;
}

static void read_runs(run_profiler *state)
{
    profile *figures = &state->result->profile;
    for (rows row = store_query(state->context->capture, "runs"); rows_next(&row);) {
        int64_t id = row_integer(&row, "id");
        const signature *ran = table_find(state->signatures, row_integer(&row, "signature"));
        if (ran == NULL)
            continue;
        group *same = &state->groups.items[ran->group];
        run_sample run = run_in(&row, ran);
        run.gpu_ns = map_get(&state->context->gpu_ns_by_run, (uint64_t)id);
        same->row.gpu_ns += run.gpu_ns;
        count_latency(figures, same, (latency){run.prepare_ns + run.execute_ns, 1});
        chart_run(&figures->over_time, same, &run);
        sample_run(state, &run, 1);
    }
}

/* Reads the runs that the collector summed into blocks. A block is charted and sampled by its
 * slowest run. */
static void read_blocks(run_profiler *state)
{
    profile *figures = &state->result->profile;
    for (rows row = store_query(state->context->capture, "run_blocks"); rows_next(&row);) {
        const signature *ran = table_find(state->signatures, row_integer(&row, "signature"));
        if (ran == NULL)
            continue;
        run_sample run = run_in(&row, ran);
        chart_run(&figures->over_time, &state->groups.items[ran->group], &run);
        sample_run(state, &run, row_integer(&row, "runs"));
    }
    for (rows row = store_query(state->context->capture, "block_latencies"); rows_next(&row);) {
        const signature *ran = table_find(state->signatures, row_integer(&row, "signature"));
        if (ran != NULL)
            count_latency(figures, &state->groups.items[ran->group],
                          (latency){row_integer(&row, "latency_ns"), row_integer(&row, "runs")});
    }
}

static int by_time(const void *left, const void *right)
{
    return ORDER(((const latency *)left)->time_ns, ((const latency *)right)->time_ns);
}

/* Returns a percentile of the group's sorted latencies, by the nearest-rank method. */
static int64_t percentile(const group *same, int64_t percent)
{
    double reached = 0, wanted = (double)same->row.runs * (double)percent;
    each (some, same->latencies)
        if ((reached += 100 * (double)some->runs) >= wanted)
            return some->time_ns;
    return UNKNOWN;
}

void profile_runs(analysis_context *context, report *result)
{
    run_profiler state = {.context = context, .result = result};
    timeline_begin(context, result);
    list_processes(&state);
    group_signatures(&state);
    choose_charted(&state);
    result->profile.runs_per_sample = one_in(result->totals.runs);
    read_runs(&state);
    read_blocks(&state);
    each (same, state.groups) {
        sort(same->latencies, by_time);
        same->row.median_ns = percentile(same, 50);
        same->row.p99_ns = percentile(same, 99);
        push(result->profile.signatures, same->row);
        table_free(same->latencies);
    }
    sort_profile(&result->profile);
    table_free(state.groups);
    table_free(state.signatures);
    map_free(&state.process_numbers);
}
