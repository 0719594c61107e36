/* The report for programs. docs/report.schema.json describes it. Fields are only ever added. */
#include "report/render/json/gpu.h"
#include "report/render/json/training.h"
#include "report/render/json/tree.h"
#include "report/render/render.h"
#include "report/render/wording/phrases.h"

enum {
    SCHEMA_VERSION = 1
};

static void add_locations(cJSON *object, const finding *found)
{
    add_frame(object, found->location);
    add_text(object, "source", found->location->source);
    if (found->loop != NULL)
        add_line(add_object(object, "loop"), found->loop);
    else
        add_text(object, "loop", NULL);
    cJSON *stack = add_array(object, "stack");
    each (location, found->stack)
        add_frame(add_object(stack, NULL), location);
    cJSON *related = add_array(object, "related");
    each (other, found->related) {
        cJSON *entry = add_frame(add_object(related, NULL), other->location);
        add_text(entry, "role", other->role);
        add_number(entry, "added", other->added);
    }
}

static void add_ranks(cJSON *object, const rank_set *ranks)
{
    if (ranks->count == 0) {
        add_text(object, "ranks", NULL);
        return;
    }
    cJSON *list = add_array(object, "ranks");
    each (range, *ranks)
        for (int64_t rank = range->first; rank <= range->last; rank++)
            add_number(list, NULL, rank);
}

static void add_holder(cJSON *object, const finding *found)
{
    if (found->holder.path != NULL) {
        cJSON *holder = add_object(object, "holder");
        add_text(holder, "path", found->holder.path);
        add_text(holder, "type", found->holder.type);
        add_number(holder, "items", found->holder.items);
    } else {
        add_text(object, "holder", NULL);
    }
    add_number(object, "kept_bytes", found->kept_bytes);
    if (found->kept_bytes != UNKNOWN && found->iterations > 0)
        add_real(object, "kept_bytes_per_iteration",
                 (double)found->kept_bytes / (double)found->iterations);
    else
        add_text(object, "kept_bytes_per_iteration", NULL);
}

static void add_finding(cJSON *list, const finding *found)
{
    cJSON *object = add_object(list, NULL);
    add_text(object, "id", found->id);
    add_text(object, "kind", finding_kind_name(found->kind));
    add_text(object, "severity", phrase_severity(found));
    add_text(object, "message", found->message);
    add_text(object, "runtime", found->runtime);
    add_text(object, "unit", found->unit);
    add_locations(object, found);
    add_ranks(object, &found->ranks);
    add_number(object, "added", found->added);
    add_number(object, "iterations", found->iterations);
    add_real(object, "per_iteration", found->per_iteration);
    add_number(object, "bytes", found->bytes);
    add_holder(object, found);
    cJSON *ops = add_object(object, "ops");
    each (op, found->ops)
        add_number(ops, op->op, op->count);
    add_number(object, "iterations_to_limit", found->iterations_to_limit);
    add_seconds(object, "lost_seconds", found->lost_ns);
    add_seconds(object, "first_run_seconds", found->first_latency_ns);
    add_seconds(object, "last_run_seconds", found->last_latency_ns);
    add_seconds(object, "build_seconds", found->build_ns);
    add_seconds(object, "call_seconds", found->call_ns);
    add_seconds(object, "gpu_idle_seconds", found->gpu_idle_ns);
    add_seconds(object, "gpu_watched_seconds", found->gpu_watched_ns);
    add_text(object, "cause", found->cause);
    add_text(object, "cause_code", found->cause_code);
    add_text(object, "fix", found->fix);
    add_text(object, "hint", found->hint);
    if (found->suppressed_by != NULL)
        add_text(object, "suppressed_by", found->suppressed_by);
}

static void add_job(cJSON *object, const job_summary *job)
{
    cJSON *command = add_array(object, "command");
    each (word, job->command)
        add_text(command, NULL, *word);
    add_number(object, "exit_status", job->exit_status);
    add_number(object, "signal", job->signal);
    add_seconds(object, "seconds", job->duration_ns);
    add_ranks(object, &job->ranks);
    add_number(object, "world_size", job->ranks.world_size > 0 ? job->ranks.world_size : UNKNOWN);
}

static void add_totals(cJSON *object, const totals *sums)
{
    add_number(object, "runs", sums->runs);
    add_seconds(object, "run_seconds", sums->run_ns);
    add_seconds(object, "build_seconds", sums->build_ns);
    add_number(object, "nodes", sums->nodes);
    add_number(object, "traces", sums->traces);
    add_number(object, "compiles", sums->compiles);
    add_number(object, "autograd_nodes", sums->autograd_nodes);
    add_number(object, "peak_tensor_bytes",
               sums->peak_tensor_bytes > 0 ? sums->peak_tensor_bytes : UNKNOWN);
    add_number(object, "dropped_events", sums->dropped_events);
}

static void add_summary(cJSON *object, const report *result)
{
    add_text(object, "verdict", verdict_name(result->verdict));
    cJSON *reasons = add_array(object, "reasons");
    each (doubt, result->reasons) {
        cJSON *entry = add_object(reasons, NULL);
        add_text(entry, "code", doubt->code);
        add_text(entry, "message", doubt->message);
    }
    add_job(add_object(object, "job"), &result->job);
    add_totals(add_object(object, "totals"), &result->totals);
    cJSON *runtimes = add_array(object, "runtimes");
    each (runtime, result->runtimes)
        add_text(runtimes, NULL, *runtime);
    add_training(object, &result->training);
}

static cJSON *add_op_time(cJSON *list, op_time spent)
{
    cJSON *entry = add_object(list, NULL);
    add_number(entry, "calls", spent.calls);
    add_seconds(entry, "seconds", spent.time_ns);
    return entry;
}

static void add_op_times(cJSON *object, const profile *figures)
{
    cJSON *ops = add_array(object, "ops"), *lines = add_array(object, "lines");
    each (op, figures->ops)
        if (op->executed.calls > 0)
            add_text(add_op_time(ops, op->executed), "op", op->op);
    each (line, figures->lines)
        if (line->executed.calls > 0)
            add_frame(add_op_time(lines, line->executed), line->location);
}

void render_json(const report *result, const render_target *target)
{
    cJSON *root = json_new();
    add_number(root, "schema", SCHEMA_VERSION);
    add_summary(root, result);
    cJSON *warnings = add_array(root, "warnings"), *suppressed = add_array(root, "suppressed");
    cJSON *list = add_array(root, "findings");
    each (warning, result->warnings)
        add_text(warnings, NULL, *warning);
    each (found, result->suppressed)
        add_finding(suppressed, found);
    each (found, result->findings)
        add_finding(list, found);
    if (result->profile.has_op_times)
        add_op_times(add_object(root, "op_times"), &result->profile);
    else
        add_text(root, "op_times", NULL);
    add_gpu(root, result);
    json_write(root, true, target->stream);
}

static void add_side(cJSON *object, const line_profile *line)
{
    add_number(object, "added", line->added);
    add_number(object, "runs", line->runs);
    add_seconds(object, "run_seconds", line->run_ns);
}

void render_json_diff(const comparison *changes, const render_target *target)
{
    cJSON *root = json_new();
    add_number(root, "schema", SCHEMA_VERSION);
    add_summary(add_object(root, "old"), changes->before);
    add_summary(add_object(root, "new"), changes->after);
    cJSON *appeared = add_array(root, "new_findings"), *fixed = add_array(root, "fixed_findings");
    cJSON *lines = add_array(root, "lines");
    each (found, changes->appeared)
        add_finding(appeared, *found);
    each (found, changes->fixed)
        add_finding(fixed, *found);
    each (change, changes->lines) {
        cJSON *entry = add_frame(add_object(lines, NULL), change->location);
        add_text(entry, "source", change->location->source);
        add_side(add_object(entry, "old"), &change->before);
        add_side(add_object(entry, "new"), &change->after);
    }
    json_write(root, true, target->stream);
}
