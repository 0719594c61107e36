#include "probes/tensorflow/trace.h"

#include <stdio.h>

#include "probes/recorder/defined_keys.h"
#include "probes/spool/hash.h"
#include "probes/stacks/python.h"
#include "probes/tensorflow/arguments.h"
#include "probes/tensorflow/caller.h"
#include "probes/tensorflow/graph.h"
#include "probes/tensorflow/lineage.h"

enum {
    MOST_WRAPPERS = 32
};

gb_builder tf_tracer = {.runtime = "tensorflow", .unit = "traces"};

/* Traces with no work between them are one occasion: the program has not come round again. For
 * functions, as in a list of signatures, any op of the same thread is work. Building a pipeline
 * takes ops of its own, so for datasets only a call or an iteration is. */
static _Atomic uint64_t occasions, pipeline;
static GB_THREAD_LOCAL uint64_t warm_up;

typedef struct draft {
    gb_build build;
    gb_site site;
    tf_cause_texts texts;
} draft;

/* What is traced, under all its decorators. */
typedef struct subject {
    py_object *callable;
    const char *file; /* "" unless it is written in Python */
    const char *name;
    bool is_method; /* and decorated as one, so that each object has its own traces */
} subject;

static bool reads_dataset(const char *op)
{
    return strstr(op, "Iterator") != NULL || strcmp(op, "ReduceDataset") == 0 ||
           strcmp(op, "DatasetToSingleElement") == 0;
}

void tf_trace_note_work(const char *name, bool is_function)
{
    gb_record_use("tensorflow");
    warm_up = 0;
    if (pipeline != 0 && (is_function || reads_dataset(name)))
        pipeline = 0;
}

static uint64_t current_occasion(bool of_dataset)
{
    uint64_t occasion = of_dataset ? atomic_load(&pipeline) : warm_up;
    occasion = occasion != 0 ? occasion : ++occasions;
    if (of_dataset)
        pipeline = occasion;
    else
        warm_up = occasion;
    return occasion;
}

static py_object *inside_of(py_object *callable)
{
    if (py_is(callable, "method"))
        return py_get(callable, "__func__");
    return py_get(callable, py_is(callable, "functools.partial") ? "func" : "__wrapped__");
}

static subject unwrap(py_object *callable)
{
    subject found = {.callable = callable};
    py_object *inner;
    for (int i = 0; i < MOST_WRAPPERS && (inner = inside_of(found.callable)) != NULL; i++) {
        found.is_method |= py_is(found.callable, "method") &&
                           py_is(py_get(found.callable, "__self__"), "TfMethodTarget");
        found.callable = inner;
    }
    py_object *code = py_code(found.callable);
    const char *file = py_text(py_get(code, "co_filename"));
    const char *name = py_text(py_get(code, "co_name"));
    found.file = file != NULL ? file : "";
    found.name = name != NULL ? name : py_type_name(found.callable);
    return found;
}

static uint64_t code_key(const subject *traced)
{
    int64_t line = py_integer(py_get(py_code(traced->callable), "co_firstlineno"));
    return gb_hash_text(gb_hash_text((uint64_t)line, traced->file), traced->name);
}

/* Returns the code of the cause. */
static const char *why_function_is_new(const subject *traced, const tf_caller *caller,
                                       tf_lineage *lineage)
{
    py_object *model =
        tf_is_keras_file(traced->file) ? py_closed_over(traced->callable, "self") : NULL;
    bool is_same_model = tf_lineage_swap_owner(lineage, model);
    if (caller->is_reducing)
        return "eager-dataset-reduce";
    if (caller->dataset_function != NULL)
        return "new-dataset";
    if (model != NULL)
        return is_same_model ? "model-recompiled" : "new-model";
    if (strstr(traced->file, "/saved_model/function_deserialization.py") != NULL)
        return "model-reloaded";
    if (strstr(traced->file, "/ops/parallel_for/") != NULL)
        return "eager-vectorization";
    return traced->is_method ? "new-instance" : "new-function";
}

/* Returns false if TensorFlow's frames are not as we know them. */
static bool describe_timed(draft *made, const tf_caller *caller)
{
    gb_build *build = &made->build;
    py_object *traces = py_get(caller->options, "function_cache._primary");
    py_object *concretes = py_values(traces);
    const char *first = py_text(py_get(py_at(concretes, 0), "_inference_function._name"));
    py_object *callable = caller->dataset_function != NULL
                              ? caller->dataset_function
                              : py_get(caller->options, "python_function");
    if (first == NULL || callable == NULL)
        return false;
    subject traced = unwrap(callable);
    /* TensorFlow calls whatever has no __name__ "function". */
    if (caller->dataset_function != NULL || strcmp(build->function, "function") == 0)
        build->function = traced.name;
    build->occasion = current_occasion(caller->dataset_function != NULL);
    build->code = gb_hash_text(code_key(&traced), build->function);
    build->cache = gb_hash_text(0, first); /* a trace's name is never used again */
    tf_lineage *lineage = tf_lineage_of(made->site, build->code);
    if (lineage == NULL)
        return false;
    size_t count = py_count(concretes);
    if (count > 1) {
        tf_explain_retrace(py_keys(traces), build, &made->texts);
    } else {
        const char *code = why_function_is_new(&traced, caller, lineage);
        if (lineage->functions++ > 0) {
            build->change = GB_CHANGE_FUNCTION;
            build->cause = (gb_cause){.code = code, .function = build->function};
        }
    }
    build->held = tf_lineage_add(lineage, py_get(py_at(concretes, count - 1), "_func_graph"));
    return true;
}

static void doubt_the_owner(const char *function)
{
    char message[512];
    snprintf(message, sizeof message,
             "'%s' is traced again, and this TensorFlow does not show whether one function object "
             "keeps the traces",
             function);
    gb_record_inconclusive(GB_REASON_UNOBSERVED, message);
}

/* All that the C API tells is the name, so each trace stands for a function of its own. */
static void describe_by_name(draft *made, tf_route route)
{
    static _Atomic uint64_t caches;
    gb_build *build = &made->build;
    build->code = gb_hash_text(0, build->function);
    build->cache = ++caches;
    uint64_t key = gb_key(gb_hash(made->site, build->code));
    bool is_repeat = gb_is_defined(key);
    gb_mark_defined(key);
    if (!is_repeat)
        return;
    build->change = route == TF_LOADED ? GB_CHANGE_FUNCTION : GB_CHANGE_OTHER;
    if (route == TF_LOADED)
        build->cause.code = "model-reloaded";
    if (route == TF_TIMED || route == TF_UNEXPLAINED)
        doubt_the_owner(build->function);
}

uint64_t tf_trace_record(const tf_trace *trace)
{
    GB_KEEP_ERRNO;
    PY_SCOPE(scope);
    draft made = {.build = {.function = trace->name, .time_ns = trace->time_ns}};
    tf_caller caller = py_scope_open(&scope) ? tf_caller_read() : (tf_caller){0};
    made.site = caller.frame != NULL ? gb_python_site_of(caller.frame) : tf_site_here();
    if (caller.is_internal)
        made.build.role = GB_ROLE_INTERNAL;
    else if (caller.frame == NULL)
        describe_by_name(&made, TF_UNTIMED);
    else if (trace->route != TF_TIMED || !describe_timed(&made, &caller))
        describe_by_name(&made, trace->route);
    return gb_record_build(&tf_tracer, made.site, &made.build);
}
