#include "probes/tensorflow/functions.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

#include "probes/base/handles.h"
#include "probes/base/strings.h"
#include "probes/loader/modules.h"
#include "probes/spool/hash.h"
#include "probes/spool/phase.h"
#include "probes/tensorflow/graph.h"
#include "probes/tensorflow/late_start.h"
#include "probes/tensorflow/trace.h"

#define TRACE_TIMER "/tensorflow/core/tf_function/graph_building_time_usecs"

/* The starts of the names that Python gives to a trace and to its form for a gradient tape. */
#define INFERENCE "__inference_"
#define FORWARD "__forward_"

typedef struct function {
    uint64_t same_as; /* for a taped form, the key of its trace; else 0 */
    _Atomic bool is_recorded;
    _Atomic uint64_t number;
    tf_trace trace;
} function;

typedef const char *op_name_function(const void *op, TF_Status *status);

static gb_handles functions; /* by the keys of their names */

static void *_Atomic timer, *_Atomic timer_cell;
static _Atomic bool has_timed;

static GB_THREAD_LOCAL struct {
    bool is_starting;  /* the next graph is an outermost trace's */
    uint64_t finished; /* the key of one that awaits the timer */
    uint64_t uncalled; /* the number of one that no call has followed yet */
} tracing;

static uint64_t key_of(const char *name)
{
    return gb_key(gb_hash_text(0, name));
}

static function *find(uint64_t key)
{
    return gb_handles_get(&functions, (void *)key);
}

/* Going back over a taped call is a part of that call. */
static bool is_gradient(const char *name)
{
    return strstr(name, "___backward_") != NULL;
}

/* "__inference_step_12" is a trace of "step". */
static void name_trace(tf_trace *trace, const char *name)
{
    size_t length = strlen(name);
    if (starts_with(name, INFERENCE)) {
        name += strlen(INFERENCE);
        const char *serial = strrchr(name, '_');
        length = serial != NULL && isdigit(serial[1]) ? (size_t)(serial - name) : strlen(name);
    }
    snprintf(trace->name, sizeof trace->name, "%.*s", (int)length, name);
}

tf_body tf_body_begin(void)
{
    tf_body body = {.opened_ns = gb_now_ns(), .is_outermost = tracing.is_starting};
    tracing.is_starting = false;
    return body;
}

void tf_function_note(tf_body *body, TF_Function *real)
{
    GB_KEEP_ERRNO;
    const char *name = TF_REAL(TF_FunctionName)(real);
    bool is_taped = starts_with(name, FORWARD);
    if (is_gradient(name) || (is_taped && body->function == 0))
        return;
    uint64_t key = key_of(name);
    function *made = calloc(1, sizeof *made);
    if (made == NULL) {
        tf_report_no_memory();
        return;
    }
    made->same_as = is_taped ? body->function : 0;
    made->trace.time_ns = gb_now_ns() - body->opened_ns;
    made->trace.route = body->is_imported ? TF_LOADED : has_timed ? TF_UNTIMED : TF_UNEXPLAINED;
    name_trace(&made->trace, name);
    /* A name that is used again keeps its record, which another thread may be reading. */
    if (find(key) != NULL || !gb_handles_put(&functions, (void *)key, made))
        free(made);
    if (body->function == 0) {
        body->function = key;
        tracing.finished = body->is_outermost ? key : tracing.finished;
    }
}

static void record_once(function *made)
{
    if (!made->is_recorded && !atomic_exchange(&made->is_recorded, true))
        made->number = tf_trace_record(&made->trace);
}

GB_EXPORT void *TFE_MonitoringNewCounter0(const char *name, TF_Status *status, const char *about)
{
    void *counter = TF_REAL(TFE_MonitoringNewCounter0)(name, status, about);
    if (strcmp(name, TRACE_TIMER) == 0 && timer == NULL)
        timer = counter;
    return counter;
}

GB_EXPORT void *TFE_MonitoringGetCellCounter0(void *counter)
{
    void *cell = TF_REAL(TFE_MonitoringGetCellCounter0)(counter);
    if (timer == NULL && tf_is_asking_for_trace_timer())
        timer = counter;
    if (counter == timer) {
        timer_cell = cell;
        has_timed = tracing.is_starting = true;
        tracing.finished = 0;
    }
    return cell;
}

/* A trace that raised an exception is timed too, but has made no function. */
GB_EXPORT void TFE_MonitoringCounterCellIncrementBy(void *cell, int64_t value)
{
    TF_REAL(TFE_MonitoringCounterCellIncrementBy)(cell, value);
    function *made = cell == timer_cell ? find(tracing.finished) : NULL;
    if (made == NULL)
        return;
    tracing.finished = 0;
    made->trace.route = TF_TIMED;
    record_once(made);
    tracing.uncalled = made->number;
}

GB_EXPORT void TFE_ContextRemoveFunction(void *context, const char *name, TF_Status *status)
{
    function *made = gb_handles_take(&functions, (void *)key_of(name));
    if (made != NULL && made->number != 0)
        gb_record_fate(&tf_tracer, made->number, GB_FATE_DROPPED);
    free(made);
    TF_REAL(TFE_ContextRemoveFunction)(context, name, status);
}

/* Stands in for TFE_OpGetName in 1.14, which lacks it. */
static const char *admit_blindness(const void *op, TF_Status *status)
{
    (void)op;
    (void)status;
    gb_record_inconclusive(
        GB_REASON_UNOBSERVED,
        "the job runs eagerly on TensorFlow 1, where calls of a tf.function cannot be "
        "told from other ops");
    return NULL;
}

static const char *name_of(const void *op, TF_Status *status)
{
    static op_name_function *_Atomic get_name;
    if (get_name == NULL) {
        op_name_function *found = gb_find_symbol("TFE_OpGetName");
        get_name = found != NULL ? found : admit_blindness;
    }
    return get_name(op, status);
}

typedef struct call {
    bool is_of_function;
    uint64_t number;
    uint64_t trace_ns; /* if the call had to trace first */
} call;

static call identify(const char *name)
{
    function *called = find(key_of(name));
    if (called != NULL && called->same_as != 0)
        called = find(called->same_as);
    if (called == NULL) {
        bool is_traced = starts_with(name, INFERENCE) || starts_with(name, FORWARD);
        return (call){.is_of_function = is_traced && !is_gradient(name)};
    }
    record_once(called);
    call known = {true, called->number, 0};
    known.trace_ns = known.number == tracing.uncalled ? called->trace.time_ns : 0;
    tracing.uncalled = 0;
    return known;
}

GB_EXPORT void TFE_Execute(void *op, void *results, int *result_count, TF_Status *status)
{
    const char *name = name_of(op, status);
    call this = name != NULL ? identify(name) : (call){0};
    if (name != NULL)
        tf_trace_note_work(name, this.is_of_function);
    uint64_t begin_ns = this.is_of_function ? gb_now_ns() - this.trace_ns : 0;
    TF_REAL(TFE_Execute)(op, results, result_count, status);
    if (this.is_of_function)
        gb_record_call(&tf_tracer, this.number, begin_ns, gb_now_ns(), this.trace_ns);
}
