#include "report/analysis/analysis.h"

#include <inttypes.h>
#include <sys/param.h>

#include "report/analysis/autograd/autograd.h"
#include "report/analysis/findings.h"
#include "report/analysis/nodes/nodes.h"
#include "report/analysis/profile/profile.h"
#include "report/analysis/retracing/retracing.h"
#include "report/analysis/tensors/tensors.h"
#include "report/analysis/training/training.h"
#include "report/base/strings.h"
#include "report/store/births.h"

static int64_t known_or_not(rows *row, const char *column)
{
    return row_has(row, column) ? row_integer(row, column) : UNKNOWN;
}

static void read_job(analysis_context *context, report *result)
{
    store *capture = context->capture;
    job_summary *job = &result->job;
    job->exit_status = job->signal = job->duration_ns = UNKNOWN;
    for (rows row = store_query(capture, "job"); rows_next(&row);) {
        job->directory = pool_copy(&result->memory, row_text(&row, "directory"));
        job->duration_ns = known_or_not(&row, "duration_ns");
        job->exit_status = known_or_not(&row, "exit_status");
        job->signal = known_or_not(&row, "signal");
        job->is_complete = row_integer(&row, "is_complete") != 0;
        job->was_stopped = row_has(&row, "stop_site");
        context->stop_site = row_integer(&row, "stop_site");
        context->has_ended = job->is_complete && job->exit_status == 0;
    }
    context->state = context->has_ended ? JOB_ENDED
                     : job->is_complete ? JOB_CUT_SHORT
                                        : JOB_RUNNING;
    for (rows row = store_query(capture, "job_period"); rows_next(&row);) {
        job->start_key = row_integer(&row, "ticket");
        job->began_s = row_integer(&row, "began");
        job->ended_s = row_integer(&row, "ended");
    }
    for (rows row = store_query(capture, "job_command"); rows_next(&row);)
        push(job->command, pool_copy(&result->memory, row_text(&row, "value")));
}

/* Sums the job's totals. A version 1 capture has no `traces` graphs, so its traces are counted from
 * the function bodies that it recorded. */
static void read_totals(const analysis_context *context, totals *sums)
{
    int64_t function_bodies = 0;
    for (rows row = store_query(context->capture, "totals"); rows_next(&row);) {
        sums->runs = row_integer(&row, "runs");
        sums->dropped_events = row_integer(&row, "dropped_events");
        sums->run_ns = row_integer(&row, "run_ns");
        sums->build_ns = row_integer(&row, "build_ns");
        function_bodies = row_integer(&row, "function_bodies");
    }
    each (graph, context->past.graphs) {
        sums->nodes += equals(graph->unit, "nodes") ? graph->added : 0;
        sums->traces += equals(graph->unit, "traces") ? graph->added : 0;
        sums->compiles += equals(graph->unit, "compiles") ? graph->added : 0;
        sums->autograd_nodes += equals(graph->unit, AUTOGRAD_UNIT) ? graph->added : 0;
    }
    for (rows row = store_query(context->capture, "tensor_peaks"); rows_next(&row);)
        sums->peak_tensor_bytes = MAX(sums->peak_tensor_bytes, row_integer(&row, "bytes"));
    if (sums->traces == 0)
        sums->traces = function_bodies;
}

static void read_runtimes(store *capture, report *result)
{
    for (rows row = store_query(capture, "runtimes_at_work"); rows_next(&row);)
        report_add_runtime(result, row_text(&row, "runtime"));
}

static void doubt_the_ending(report *result)
{
    const job_summary *job = &result->job;
    pool *memory = &result->memory;
    if (!job->is_complete)
        push(result->reasons, {"unfinished", "the capture is not complete: a process of the job is "
                                             "still running, or its spool is not at hand"});
    if (job->was_stopped)
        push(result->reasons, {"job-failed", "the job was ended early, by --finalize"});
    else if (job->signal != UNKNOWN)
        push(result->reasons,
             {"job-killed", pool_format(memory, "the job was killed by signal %" PRId64 " (%s)",
                                        job->signal, strsignal((int)job->signal))});
    else if (job->exit_status > 0)
        push(result->reasons,
             {"job-failed",
              pool_format(memory, "the job failed with exit status %" PRId64, job->exit_status)});
    else if (job->exit_status == UNKNOWN && job->is_complete)
        push(result->reasons,
             {"job-killed", "the job ended with no exit status, as when it crashes or is killed"});
}

static void doubt_the_view(store *capture, const analysis_options *asked, report *result)
{
    const totals *sums = &result->totals;
    pool *memory = &result->memory;
    for (rows row = store_query(capture, "doubts"); rows_next(&row);)
        push(result->reasons, {pool_copy(memory, row_text(&row, "code")),
                               pool_copy(memory, row_text(&row, "message"))});
    if (asked->depth >= DEPTH_REPORT && result->job.is_complete &&
        !store_do(capture, "has_digest", INTEGER(store_digest(capture))))
        push(result->reasons,
             {"data-missing", "the capture has been damaged or changed since it was completed"});
    if (sums->dropped_events > 0)
        push(result->reasons,
             {"events-dropped",
              pool_format(memory,
                          "%" PRId64 " events were dropped, because the spool could not grow: "
                          "see to free space and 'ulimit -f', or set GRAPHBLOAT_SPOOL",
                          sums->dropped_events)});
}

/* Adds a reason if no runtime did any work. An eager runtime counts as working even if it built
 * nothing, or built only what it never called. */
static void doubt_the_work(const analysis_context *context, report *result)
{
    const totals *sums = &result->totals;
    bool has_eager_work = store_do(context->capture, "count_uses") > 0;
    if (sums->runs > 0 || (has_eager_work && sums->nodes == 0))
        doubt_idle_ranks(context, result);
    else if (sums->nodes + sums->traces + sums->compiles > 0)
        push(result->reasons, {"never-ran", "graphs were built, but none ever ran"});
    else
        push(result->reasons,
             {"no-runtime", "no supported runtime did any work: graphbloat watches "
                            "TensorFlow, PyTorch, JAX and miniflow"});
}

static void find_all(analysis_context *context, depth how_deep, report *result)
{
    find_additions(context, result);
    find_churn(context, result);
    find_rebuilding(context, result);
    tensor_facts tensors = tensor_facts_load(context->capture, &result->memory);
    find_kept_graphs(context, &tensors, result);
    find_kept_tensors(context, &tensors, result);
    tensor_facts_free(&tensors);
    if (how_deep >= DEPTH_REPORT) {
        find_memory_growth(context, result);
        find_lack_of_memory(context, result);
        find_graph_breaks(context, result);
        find_session_use(context, result);
        find_run_overhead(context, result);
        find_outside_loop(context, result);
    }
    identify_findings(result);
    suppress_findings(&context->rules->ignored, result);
    if (how_deep >= DEPTH_REPORT) {
        check_budgets(context, result);
        check_memory_budgets(context, result);
        identify_findings(result);
    }
    arrange_findings(result);
}

/* Fills in the profiles. A job with GPU work has all its runs read at any report depth, because
 * every format shows the GPU's time beside the runs' time. */
static void make_profiles(analysis_context *context, depth how_deep, report *result)
{
    judge_gpu_view(context, result);
    if (how_deep < DEPTH_REPORT)
        return;
    profile_lines(context, result);
    profile_steps(context->capture, &result->training);
    profile_peak(context, &result->training);
    profile_modules(context->capture, &result->training, &result->memory);
    if (how_deep >= DEPTH_RUNS)
        profile_stacks(context, &result->training);
    total_gpu_work(context, result);
    if (result->gpu.has_work)
        time_gpu_work(context, result);
    if (how_deep >= DEPTH_RUNS || result->gpu.has_work)
        profile_runs(context, result);
}

bool analyse(store *capture, const analysis_options *asked, report *result, problem *trouble)
{
    *result = (report){0};
    analysis_context context = {
        .capture = capture,
        .rules = asked->gate != NULL ? asked->gate : &default_gate,
        .sites = {.capture = capture, .memory = &result->memory},
    };
    store_begin_reading(capture);
    if (asked->depth >= DEPTH_REPORT)
        store_verify(capture);
    if (asked->depth >= DEPTH_REPORT && store_do(capture, "has_positions"))
        births_unpack(capture);
    read_job(&context, result);
    read_ranks(&context, result);
    history_load(&context.past, capture, &result->memory);
    read_autograd_nodes(&context);
    read_totals(&context, &result->totals);
    if (asked->depth >= DEPTH_REPORT)
        read_runtimes(capture, result);

    find_all(&context, asked->depth, result);
    doubt_the_ending(result);
    doubt_the_view(capture, asked, result);
    doubt_the_work(&context, result);
    result->verdict = verdict_of(result);
    make_profiles(&context, asked->depth, result);

    history_free(&context.past);
    map_free(&context.gpu_ns_by_run);
    table_free(context.sites.views);
    table_free(context.ranks);
    if (store_commit(capture, trouble))
        return true;
    report_free(result);
    return false;
}
