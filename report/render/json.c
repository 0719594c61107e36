/* The report for programs. docs/report.md lists the fields, which only ever gain company. */
#include <cjson/cJSON.h>

#include "report/render/render.h"
#include "report/render/unicode.h"

enum {
    SCHEMA_VERSION = 1
};

static cJSON *text_or_null(const char *text)
{
    if (text == NULL)
        return cJSON_CreateNull();
    char *valid = valid_utf8(text);
    cJSON *item = cJSON_CreateString(valid);
    free(valid);
    return item;
}

static cJSON *add(cJSON *object, const char *name, cJSON *item)
{
    checked(cJSON_AddItemToObject(object, name, item) ? item : NULL);
    return item;
}

static cJSON *append(cJSON *array, cJSON *item)
{
    cJSON_AddItemToArray(array, checked(item));
    return item;
}

static void add_text(cJSON *object, const char *name, const char *text)
{
    add(object, name, text_or_null(text));
}

static void add_number(cJSON *object, const char *name, int64_t number)
{
    add(object, name, number != UNKNOWN ? cJSON_CreateNumber((double)number) : cJSON_CreateNull());
}

static void add_seconds(cJSON *object, const char *name, int64_t nanoseconds)
{
    add(object, name,
        nanoseconds != UNKNOWN ? cJSON_CreateNumber((double)nanoseconds / 1e9)
                               : cJSON_CreateNull());
}

static void add_line(cJSON *object, const frame *place)
{
    add_text(object, "file", place->file);
    add_number(object, "line", place->line > 0 ? place->line : UNKNOWN);
}

static cJSON *add_frame(cJSON *object, const frame *place)
{
    add_line(object, place);
    add_text(object, "function", place->function);
    if (place->line == 0) {
        add_text(object, "module", place->module);
        add_number(object, "offset", place->offset);
    }
    return object;
}

static void add_ops(cJSON *object, const op_counts *ops)
{
    cJSON *counts = add(object, "ops", cJSON_CreateObject());
    each (op, *ops) {
        char *name = valid_utf8(op->op);
        add_number(counts, name, op->count);
        free(name);
    }
}

static void add_places(cJSON *object, const finding *found)
{
    add_frame(object, found->place);
    add_text(object, "source", found->place->source);
    cJSON *loop =
        add(object, "loop", found->loop != NULL ? cJSON_CreateObject() : cJSON_CreateNull());
    if (found->loop != NULL)
        add_line(loop, found->loop);
    cJSON *stack = add(object, "stack", cJSON_CreateArray());
    each (place, found->stack)
        add_frame(append(stack, cJSON_CreateObject()), place);
    cJSON *related = add(object, "related", cJSON_CreateArray());
    each (other, found->related)
        add_text(add_frame(append(related, cJSON_CreateObject()), other->place), "role",
                 other->role);
}

static void add_finding(cJSON *object, const finding *found)
{
    add_text(object, "id", found->id);
    add_text(object, "kind", finding_kind_name(found->kind));
    add_text(object, "severity", finding_is_error(found) ? "error" : "note");
    add_text(object, "message", found->message);
    add_text(object, "runtime", found->runtime);
    add_text(object, "unit", found->unit);
    add_places(object, found);
    add_number(object, "added", found->added);
    add_number(object, "iterations", found->iterations);
    add(object, "per_iteration", cJSON_CreateNumber(found->per_iteration));
    add_number(object, "bytes", found->bytes);
    add_ops(object, &found->ops);
    add_number(object, "iterations_to_limit", found->iterations_to_limit);
    add_seconds(object, "lost_seconds", found->lost_ns);
    add_seconds(object, "first_run_seconds", found->first_latency_ns);
    add_seconds(object, "last_run_seconds", found->last_latency_ns);
    add_text(object, "cause", found->cause);
    add_text(object, "fix", found->fix);
    add_text(object, "hint", found->hint);
}

static void add_job(cJSON *object, const job_summary *job)
{
    cJSON *command = add(object, "command", cJSON_CreateArray());
    each (word, job->command)
        append(command, text_or_null(*word));
    add_number(object, "exit_status", job->exit_status);
    add_number(object, "signal", job->signal);
    add_seconds(object, "seconds", job->duration_ns);
}

static void add_totals(cJSON *object, const totals *sums)
{
    add_number(object, "runs", sums->runs);
    add_seconds(object, "run_seconds", sums->run_ns);
    add_number(object, "nodes", sums->nodes);
    add_number(object, "traces", sums->traces);
    add_number(object, "compiles", sums->compiles);
    add_number(object, "autograd_nodes", sums->autograd_nodes);
    add_number(object, "dropped_events", sums->dropped_events);
}

void render_json(const report *result, const render_target *target)
{
    cJSON *root = checked(cJSON_CreateObject());
    add_number(root, "schema", SCHEMA_VERSION);
    add_text(root, "verdict", verdict_name(result->verdict));
    cJSON *reasons = add(root, "reasons", cJSON_CreateArray());
    each (doubt, result->reasons) {
        cJSON *object = append(reasons, cJSON_CreateObject());
        add_text(object, "code", doubt->code);
        add_text(object, "message", doubt->message);
    }
    add_job(add(root, "job", cJSON_CreateObject()), &result->job);
    add_totals(add(root, "totals", cJSON_CreateObject()), &result->totals);
    add(root, "suppressed", cJSON_CreateArray());
    cJSON *findings = add(root, "findings", cJSON_CreateArray());
    each (found, result->findings)
        add_finding(append(findings, cJSON_CreateObject()), found);

    char *text = checked(cJSON_Print(root));
    fprintf(target->stream, "%s\n", text);
    cJSON_free(text);
    cJSON_Delete(root);
}
