/* Hooks for the calls that open, run and close sessions. */
#include "probes/tensorflow/session.h"

#include <stdlib.h>

#include "probes/base/handles.h"
#include "probes/recorder/block.h"
#include "probes/spool/hash.h"
#include "probes/spool/phase.h"
#include "probes/tensorflow/plan.h"
#include "probes/tensorflow/preparation.h"

/* The arguments of a run that decide its plan. */
typedef struct request {
    const TF_Output *feeds;
    TF_Tensor *const *fed;
    int feed_count;
    const TF_Output *fetches;
    int fetch_count;
    TF_Operation *const *targets;
    int target_count;
} request;

static gb_handles sessions;

tf_session *tf_session_find(const TF_Session *real)
{
    tf_session *session = gb_handles_get(&sessions, real);
    return session != NULL && session->generation == gb_hooks_generation() ? session : NULL;
}

static TF_Session *watch_session(TF_Session *real, const TF_Graph *real_graph)
{
    GB_KEEP_ERRNO;
    tf_graph *graph = tf_graph_find(real_graph);
    if (real == NULL || graph == NULL)
        return real;
    tf_session *session = calloc(1, sizeof *session);
    if (session == NULL || !gb_handles_put(&sessions, real, session)) {
        free(session);
        return real;
    }
    graph->holders++;
    session->graph = graph;
    session->generation = graph->generation;
    session->recorded.graph = graph->recorded;
    gb_record_session_open(&session->recorded, tf_site_here());
    return real;
}

static void record_close(tf_session *session)
{
    if (session != NULL && !atomic_exchange(&session->is_closed, true))
        gb_record_session_close(&session->recorded);
}

GB_EXPORT TF_Session *TF_NewSession(TF_Graph *graph, const void *options, TF_Status *status)
{
    return watch_session(TF_REAL(TF_NewSession)(graph, options, status), graph);
}

GB_EXPORT TF_Session *TF_LoadSessionFromSavedModel(const void *options,
                                                   const TF_Buffer *run_options, const char *folder,
                                                   const char *const *tags, int tag_count,
                                                   TF_Graph *graph, TF_Buffer *meta_graph,
                                                   TF_Status *status)
{
    __auto_type real = TF_REAL(TF_LoadSessionFromSavedModel);
    TF_Session *session;
    {
        static const gb_cause imported = {.code = "saved-model-imported"};
        TF_COUNT_ADDITIONS(tf_graph_find(graph), &imported);
        session = real(options, run_options, folder, tags, tag_count, graph, meta_graph, status);
    }
    return watch_session(session, graph);
}

GB_EXPORT void TF_CloseSession(TF_Session *session, TF_Status *status)
{
    record_close(tf_session_find(session));
    TF_REAL(TF_CloseSession)(session, status);
}

GB_EXPORT void TF_DeleteSession(TF_Session *session, TF_Status *status)
{
    tf_session *watched = tf_session_find(session);
    if (watched != NULL) {
        record_close(watched);
        tf_graph_release(watched->graph);
    }
    free(gb_handles_take(&sessions, session));
    TF_REAL(TF_DeleteSession)(session, status);
}

gb_run tf_run_begin(tf_session *session)
{
    uint64_t prepared_ns = tf_preparation_take();
    if (session == NULL) {
        gb_record_inconclusive(
            GB_REASON_UNOBSERVED,
            gb_hooks_generation() == 0
                ? "a TensorFlow session ran whose making was not seen"
                : "a TensorFlow session ran that is older than the watch, or whose graph is: make "
                  "both inside the watch, or use 'graphbloat run'");
        return (gb_run){0};
    }
    tf_graph_cross_check(session->graph);
    return (gb_run){&session->recorded, gb_now_ns() - prepared_ns, prepared_ns};
}

uint64_t tf_run_stop(gb_run *run)
{
    run->prepare_ns += tf_preparation_take();
    return gb_now_ns();
}

static uint64_t hash_outputs(uint64_t hash, const TF_Output *outputs, int count)
{
    for (int i = 0; i < count; i++)
        hash = gb_hash(gb_hash(hash, (uintptr_t)outputs[i].oper), (uint64_t)outputs[i].index);
    return gb_hash(hash, (uint64_t)count);
}

static uint64_t key_of(const request *asked)
{
    uint64_t hash = hash_outputs(0, asked->feeds, asked->feed_count);
    hash = hash_outputs(hash, asked->fetches, asked->fetch_count);
    for (int i = 0; i < asked->target_count; i++)
        hash = gb_hash(hash, (uintptr_t)asked->targets[i]);
    return hash;
}

static void record_plan(tf_graph *graph, const request *asked, uint64_t key)
{
    tf_plan plan = {0};
    for (int i = 0; i < asked->feed_count; i++) {
        tf_plan_add(&plan, graph, asked->feeds[i].oper, false);
        plan.fed_bytes += asked->fed[i] != NULL ? TF_REAL(TF_TensorByteSize)(asked->fed[i]) : 0;
    }
    for (int i = 0; i < asked->target_count; i++)
        tf_plan_add(&plan, graph, asked->targets[i], true);
    for (int i = 0; i < asked->fetch_count; i++)
        tf_plan_add(&plan, graph, asked->fetches[i].oper, true);
    tf_plan_record(&plan, graph, key);
}

static void end_run(gb_run *run, tf_session *session, const request *asked)
{
    uint64_t end_ns = tf_run_stop(run);
    if (session == NULL)
        return;
    uint64_t key = key_of(asked);
    if (!gb_plan_is_recorded(&session->graph->recorded, key))
        record_plan(session->graph, asked, key);
    gb_record_run(run, end_ns, key, session->graph->size);
}

GB_EXPORT void TF_SessionRun(TF_Session *session, const TF_Buffer *options, const TF_Output *feeds,
                             TF_Tensor *const *fed, int feed_count, const TF_Output *fetches,
                             void *fetched, int fetch_count, TF_Operation *const *targets,
                             int target_count, TF_Buffer *metadata, TF_Status *status)
{
    __auto_type real = TF_REAL(TF_SessionRun);
    request asked = {feeds, fed, feed_count, fetches, fetch_count, targets, target_count};
    tf_session *watched = tf_session_find(session);
    gb_run run = tf_run_begin(watched);
    real(session, options, feeds, fed, feed_count, fetches, fetched, fetch_count, targets,
         target_count, metadata, status);
    end_run(&run, watched, &asked);
}

GB_EXPORT void TF_SessionPRun(TF_Session *session, const char *handle, const TF_Output *feeds,
                              TF_Tensor *const *fed, int feed_count, const TF_Output *fetches,
                              void *fetched, int fetch_count, TF_Operation *const *targets,
                              int target_count, TF_Status *status)
{
    __auto_type real = TF_REAL(TF_SessionPRun);
    request asked = {feeds, fed, feed_count, fetches, fetch_count, targets, target_count};
    tf_session *watched = tf_session_find(session);
    gb_run run = tf_run_begin(watched);
    real(session, handle, feeds, fed, feed_count, fetches, fetched, fetch_count, targets,
         target_count, status);
    end_run(&run, watched, &asked);
}
