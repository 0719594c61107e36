/* The Trace Event format, which Perfetto opens: a slice for each run, with its preparation inside
 * it, a track for each stream of a GPU, and counters for graph size and memory. Written an event at
 * a time, since there are many. */
#include <inttypes.h>

#include "report/base/map.h"
#include "report/render/json/tree.h"
#include "report/render/render.h"
#include "report/render/wording/phrases.h"

enum {
    JOB_TRACK = 1,
    FIRST_PROCESS_TRACK = 2, /* not process ids, which an exec would share */
    FIRST_GPU_THREAD = 500000,
};

static cJSON *event(const char *phase, const char *name, int64_t track, int64_t thread,
                    int64_t time_ns)
{
    cJSON *object = json_new();
    add_text(object, "ph", phase);
    add_text(object, "name", name);
    add_number(object, "pid", track);
    add_number(object, "tid", track * 1000000 + thread); /* unique across processes */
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
    cJSON *object = event("M", "process_name", track, 0, 0);
    add_text(add_object(object, "args"), "name", name);
    return object;
}

static cJSON *slice(const run_sample *run, const char *name, int64_t duration_ns)
{
    cJSON *object =
        event("X", name, FIRST_PROCESS_TRACK + run->process, run->thread, run->begin_ns);
    add_real(object, "dur", (double)duration_ns / 1e3);
    return object;
}

static void write_run(FILE *out, const run_sample *run, bool has_gpu)
{
    cJSON *whole = slice(run, run->label, run->prepare_ns + run->execute_ns);
    add_text(whole, "cat", "run");
    cJSON *details = add_object(whole, "args");
    add_number(details, "graph_size", run->graph_size);
    if (has_gpu)
        add_real(details, "gpu_busy_us", (double)run->gpu_ns / 1e3);
    write_event(out, whole);
    if (run->prepare_ns > 0)
        write_event(out, slice(run, "prepare", run->prepare_ns));
}

/* Returns the thread id under which a GPU stream is shown, and names it when it is first met. */
static int64_t thread_for_stream(FILE *out, phrase_context *words, map *threads,
                                 const gpu_sample *work)
{
    uint64_t key =
        key_pair(key_pair((uint64_t)work->process, (uint64_t)work->device), (uint64_t)work->stream);
    int64_t thread = map_get(threads, key);
    if (thread != 0)
        return thread;
    thread = FIRST_GPU_THREAD + (int64_t)threads->count;
    map_put(threads, key, thread);
    cJSON *name = event("M", "thread_name", FIRST_PROCESS_TRACK + work->process, thread, 0);
    add_text(add_object(name, "args"), "name",
             pool_format(&words->memory, "GPU %" PRId64 ", stream %" PRId64, work->device,
                         work->stream));
    write_event(out, name);
    return thread;
}

static void write_gpu_work(FILE *out, phrase_context *words, const gpu_profile *gpu)
{
    map threads = {0};
    each (work, gpu->samples) {
        cJSON *object = event("X", work->name, FIRST_PROCESS_TRACK + work->process,
                              thread_for_stream(out, words, &threads, work), work->begin_ns);
        add_real(object, "dur", (double)(work->end_ns - work->begin_ns) / 1e3);
        add_text(object, "cat", work->kind);
        if (work->bytes > 0)
            add_number(add_object(object, "args"), "bytes", work->bytes);
        write_event(out, object);
    }
    map_free(&threads);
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
                event("C", name, JOB_TRACK, 0, span->begin_ns + (int64_t)(i * step_ns));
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
    phrase_context words = {.result = result};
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
                                    pool_format(&words.memory, "%s (pid %s)", process->command,
                                                phrase_process(&words, process))));
    write_counters(out, &words, &figures->over_time.live, "live units");
    write_counters(out, &words, &figures->over_time.memory, "resident bytes");
    each (run, figures->samples)
        write_run(out, run, result->gpu.has_work);
    write_gpu_work(out, &words, &result->gpu);
    fputs("\n]}\n", out);
    pool_free(&words.memory);
}
