/* The Trace Event format, which Perfetto opens: a slice for each run, with its preparation inside
 * it, a track for each stream of a GPU, and counters for graph size and memory. Written an event at
 * a time, since there are many. */
#include <inttypes.h>

#include "report/base/table.h"
#include "report/render/json/tree.h"
#include "report/render/render.h"
#include "report/render/wording/phrases.h"

enum {
    JOB_TRACK = 1,
    FIRST_PROCESS_TRACK = 2, /* not process ids, which an exec would share */
    MOST_LANES = 64,
};

/* A row of slices, which the format calls a thread. */
typedef struct lane {
    int64_t track;
    int64_t id;
    int64_t busy_until_ns;
} lane;

typedef struct trace_writer {
    FILE *out;
    phrase_context words;
    TABLE(lane) lanes;
} trace_writer;

static cJSON *event(const char *phase, const char *name, int64_t track, int64_t thread,
                    int64_t time_ns)
{
    cJSON *object = json_new();
    add_text(object, "ph", phase);
    add_text(object, "name", name);
    add_number(object, "pid", track);
    add_number(object, "tid", thread);
    add_real(object, "ts", (double)time_ns / 1e3);
    return object;
}

static void write_event(FILE *out, cJSON *object)
{
    fputs(",\n", out);
    json_write(object, false, out);
}

static cJSON *track_name(int64_t track, const char *name)
{
    cJSON *object = event("M", "process_name", track, track, 0);
    add_text(add_object(object, "args"), "name", name);
    return object;
}

/* Returns the process's lane of this name, and announces it when it is first met. Perfetto takes
 * ids as Linux has them: of 32 bits, and with one series for all processes and threads. */
static lane *lane_named(trace_writer *trace, int64_t process, const char *name)
{
    size_t known = trace->lanes.count;
    int64_t id =
        FIRST_PROCESS_TRACK + (int64_t)(trace->words.result->profile.processes.count + known);
    lane *row = table_get(trace->lanes, key_text((uint64_t)process, name),
                          {FIRST_PROCESS_TRACK + process, id, 0});
    if (trace->lanes.count > known) {
        cJSON *object = event("M", "thread_name", row->track, row->id, 0);
        add_text(add_object(object, "args"), "name", name);
        write_event(trace->out, object);
    }
    return row;
}

static cJSON *slice(const lane *row, const char *name, int64_t begin_ns, int64_t duration_ns)
{
    cJSON *object = event("X", name, row->track, row->id, begin_ns);
    add_real(object, "dur", (double)duration_ns / 1e3);
    return object;
}

static void write_run(trace_writer *trace, const run_sample *run)
{
    char name[32];
    snprintf(name, sizeof name, "thread %" PRId64, run->thread);
    const lane *row = lane_named(trace, run->process, name);
    cJSON *whole = slice(row, run->label, run->begin_ns, run->prepare_ns + run->execute_ns);
    add_text(whole, "cat", "run");
    cJSON *details = add_object(whole, "args");
    add_number(details, "graph_size", run->graph_size);
    if (trace->words.result->gpu.has_work)
        add_real(details, "gpu_busy_us", (double)run->gpu_ns / 1e3);
    write_event(trace->out, whole);
    if (run->prepare_ns > 0)
        write_event(trace->out, slice(row, "prepare", run->begin_ns, run->prepare_ns));
}

/* The slices of one lane must nest, or Perfetto drops them. But a stream's kernels may overlap, as
 * a graph's branches do, so a stream gets more lanes as it needs them. */
static lane *free_lane_for(trace_writer *trace, const gpu_sample *work)
{
    for (int number = 1;; number++) {
        char name[80];
        int length = snprintf(name, sizeof name, "GPU %" PRId64 ", stream %" PRId64, work->device,
                              work->stream);
        if (number > 1)
            snprintf(name + length, sizeof name - (size_t)length, " (%d)", number);
        lane *row = lane_named(trace, work->process, name);
        if (row->busy_until_ns <= work->begin_ns || number == MOST_LANES)
            return row;
    }
}

static void write_gpu_work(trace_writer *trace, const gpu_sample *work)
{
    lane *row = free_lane_for(trace, work);
    row->busy_until_ns = work->end_ns;
    cJSON *object = slice(row, work->name, work->begin_ns, work->end_ns - work->begin_ns);
    add_text(object, "cat", work->kind);
    if (work->bytes > 0)
        add_number(add_object(object, "args"), "bytes", work->bytes);
    write_event(trace->out, object);
}

static void write_counters(FILE *out, phrase_context *words, const series_list *list,
                           const char *name)
{
    const timeline *span = &words->result->profile.over_time;
    double step_ns = ((double)span->end_ns - (double)span->begin_ns) / TIMELINE_POINTS;
    each (line, *list)
        for (int i = 0; i < TIMELINE_POINTS; i++) {
            if (line->values[i] == UNKNOWN || (i > 0 && line->values[i] == line->values[i - 1]))
                continue;
            cJSON *counter =
                event("C", name, JOB_TRACK, JOB_TRACK, span->begin_ns + (int64_t)(i * step_ns));
            add_number(add_object(counter, "args"),
                       line->label != NULL ? line->label : phrase_location(words, line->location),
                       line->values[i]);
            write_event(out, counter);
        }
}

void render_trace(const report *result, const render_target *target)
{
    FILE *out = target->stream;
    const profile *figures = &result->profile;
    trace_writer trace = {.out = out, .words.result = result};
    phrase_context *words = &trace.words;
    cJSON *about = json_new();
    add_text(about, "verdict", verdict_name(result->verdict));
    add_number(about, "runs_per_slice", figures->runs_per_sample);
    if (result->gpu.has_work)
        add_number(about, "gpu_work_per_slice", result->gpu.work_per_sample);
    fputs("{\"displayTimeUnit\":\"ms\",\"otherData\":", out);
    json_write(about, false, out);
    fputs(",\"traceEvents\":[\n", out);
    const char *charted = figures->over_time.subject;
    json_write(track_name(JOB_TRACK, charted != NULL ? charted : "job"), false, out);
    each (process, figures->processes)
        write_event(out, track_name(FIRST_PROCESS_TRACK + (process - figures->processes.items),
                                    PHRASE("%s (pid %s)", process->command,
                                           phrase_process(words, process))));
    write_counters(out, words, &figures->over_time.live, "live units");
    write_counters(out, words, &figures->over_time.memory, "resident bytes");
    each (run, figures->samples)
        write_run(&trace, run);
    each (work, result->gpu.samples)
        write_gpu_work(&trace, work);
    fputs("\n]}\n", out);
    table_free(trace.lanes);
    pool_free(&words->memory);
}
