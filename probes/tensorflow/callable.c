/* Hooks for callables: plans that Python makes once and then runs by handle, without going through
 * TF_SessionRun. Keras trains this way in graph mode. */
#include <stdio.h>

#include "probes/loader/imports.h"
#include "probes/loader/modules.h"
#include "probes/spool/hash.h"
#include "probes/tensorflow/plan.h"
#include "probes/tensorflow/preparation.h"
#include "probes/tensorflow/protobuf.h"
#include "probes/tensorflow/session.h"

#define MAKE_CALLABLE "_ZN10tensorflow22TF_SessionMakeCallableEP10TF_SessionPK9TF_BufferPl"

/* The rest of this name holds the version of Abseil, so we cannot export it. */
#define RUN_CALLABLE "_ZN10tensorflow21TF_SessionRunCallableEP10TF_SessionlP7_objectPN4absl"

enum callable_options_field {
    FEED = 1,
    FETCH = 2,
    TARGET = 3
};

typedef void make_function(TF_Session *session, const TF_Buffer *options, int64_t *handle,
                           TF_Status *status);
typedef void run_function(TF_Session *session, int64_t handle, void *fed, void *fetched,
                          TF_Buffer *metadata, TF_Status *status);

static run_function *_Atomic real_run;

static uint64_t key_of(const tf_session *session, int64_t handle)
{
    return gb_hash(session->recorded.key, (uint64_t)handle);
}

static void run_callable(TF_Session *session, int64_t handle, void *fed, void *fetched,
                         TF_Buffer *metadata, TF_Status *status)
{
    tf_session *watched = tf_session_find(session);
    gb_run run = tf_run_begin(watched);
    real_run(session, handle, fed, fetched, metadata, status);
    uint64_t end_ns = tf_run_stop(&run);
    if (watched == NULL)
        return;
    uint64_t key = key_of(watched, handle);
    /* It was recorded when it was made, unless that was before a fork. */
    if (!gb_plan_is_recorded(&watched->graph->recorded, key))
        tf_plan_record(&(tf_plan){.label = "(callable)"}, watched->graph, key);
    gb_record_run(&run, end_ns, key, watched->graph->size);
}

static int find_run_import(struct dl_phdr_info *module, size_t size, void *import)
{
    (void)size;
    return strstr(module->dlpi_name, "pywrap") != NULL &&
           gb_import_find(module, RUN_CALLABLE, import);
}

static bool hook_runs(void)
{
    gb_import import;
    if (real_run != NULL)
        return true;
    if (gb_modules_visit(find_run_import, &import) == 0)
        return false;
    real_run = gb_find_symbol(import.name);
    return real_run != NULL && gb_import_redirect(&import, run_callable);
}

/* `tensor` is "node" or "node:index". */
static TF_Operation *node_named(TF_Graph *graph, pb_bytes tensor)
{
    char name[1024];
    snprintf(name, sizeof name, "%.*s", (int)tensor.size, (const char *)tensor.data);
    name[strcspn(name, ":")] = '\0';
    return TF_REAL(TF_GraphOperationByName)(graph, name);
}

static void record_callable(tf_session *session, const TF_Buffer *options, int64_t handle)
{
    tf_graph *graph = session->graph;
    tf_plan plan = {.is_unbounded = true}; /* the feeds come later, and as Python objects */
    pb_field field;
    for (pb_bytes rest = {options->data, options->length}; pb_next_field(&rest, &field);)
        if (field.number == FEED || field.number == FETCH || field.number == TARGET)
            tf_plan_add(&plan, graph, node_named(graph->real, field.value), field.number != FEED);
    tf_plan_record(&plan, graph, key_of(session, handle));
}

static void make_callable(make_function *real, TF_Session *session, const TF_Buffer *options,
                          int64_t *handle, TF_Status *status)
{
    {
        TF_COUNT_AS_PREPARATION;
        real(session, options, handle, status);
    }
    GB_KEEP_ERRNO;
    tf_session *watched = tf_session_find(session);
    if (!hook_runs())
        gb_record_inconclusive(GB_REASON_UNOBSERVED,
                               "this TensorFlow's callables cannot be watched");
    else if (watched != NULL && TF_REAL(TF_GetCode)(status) == 0)
        record_callable(watched, options, *handle);
}

GB_EXPORT make_function tf_make_callable __asm__(MAKE_CALLABLE "P10TSL_Status");
void tf_make_callable(TF_Session *session, const TF_Buffer *options, int64_t *handle,
                      TF_Status *status)
{
    make_function *real = TF_REAL_NAMED(tf_make_callable, MAKE_CALLABLE "P10TSL_Status");
    make_callable(real, session, options, handle, status);
}

GB_EXPORT make_function tf_make_callable_of_old __asm__(MAKE_CALLABLE "P9TF_Status");
void tf_make_callable_of_old(TF_Session *session, const TF_Buffer *options, int64_t *handle,
                             TF_Status *status)
{
    make_function *real = TF_REAL_NAMED(tf_make_callable_of_old, MAKE_CALLABLE "P9TF_Status");
    make_callable(real, session, options, handle, status);
}
