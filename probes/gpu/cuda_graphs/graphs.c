#include "probes/gpu/cuda_graphs/graphs.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "probes/base/handles.h"
#include "probes/gpu/cuda_graphs/xla.h"
#include "probes/spool/phase.h"
#include "probes/stacks/site.h"

typedef struct graph {
    gb_graph recorded;
    gb_site site;
    uint64_t size;       /* the most nodes that it has had */
    uint64_t removed;    /* a node that takes the place of a removed one is no growth */
    uint64_t references; /* its handle, and its executables, which may outlive that */
    bool is_recorded;    /* or else it is XLA's, and nothing of it is recorded */
} graph;

typedef struct executable {
    gb_session recorded;
    graph *source;
    uint64_t newest;
    uint64_t unreported_ns; /* what instantiating took, until the first launch */
} executable;

/* CUDA does not work in a forked child, which therefore never takes the lock. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static gb_handles graphs, executables;
static _Atomic bool has_recorded;

/* Returns zeroed memory that `handles` holds under `handle`, or NULL. */
static void *keep(gb_handles *handles, const void *handle, size_t size)
{
    void *state = calloc(1, size);
    if (state != NULL && gb_handles_put(handles, handle, state))
        return state;
    free(state);
    gb_record_inconclusive(GB_REASON_UNOBSERVED,
                           "a CUDA graph went unobserved, for lack of memory");
    return NULL;
}

static void release(graph *held)
{
    if (held == NULL || --held->references > 0)
        return;
    if (held->is_recorded)
        gb_record_graph_close(&held->recorded);
    free(held);
}

static bool is_open(const void *handle)
{
    pthread_mutex_lock(&lock);
    bool is_known = gb_handles_get(&graphs, handle) != NULL;
    pthread_mutex_unlock(&lock);
    return is_known;
}

static void opened(const void *handle, const void *original, gb_site site)
{
    if (handle == NULL || is_open(handle))
        return;
    bool is_recorded =
        !gb_is_called_by_xla(); /* which takes the loader's lock, so not under ours */
    pthread_mutex_lock(&lock);
    bool is_new = gb_handles_get(&graphs, handle) == NULL;
    graph *fresh = is_new ? keep(&graphs, handle, sizeof *fresh) : NULL;
    if (fresh != NULL) {
        const graph *model = gb_handles_get(&graphs, original);
        *fresh = (graph){.recorded.runtime = "cuda-graphs", .site = site, .references = 1};
        fresh->size = model != NULL ? model->size - model->removed : 0;
        fresh->is_recorded = is_recorded;
        has_recorded |= is_recorded;
        if (is_recorded)
            gb_record_graph_open(&fresh->recorded, site);
    }
    pthread_mutex_unlock(&lock);
}

static void destroyed(const void *handle)
{
    pthread_mutex_lock(&lock);
    release(gb_handles_take(&graphs, handle));
    pthread_mutex_unlock(&lock);
}

static void node_added(const void *handle, const char *op, gb_site site)
{
    pthread_mutex_lock(&lock);
    graph *target = gb_handles_get(&graphs, handle);
    if (target != NULL && target->removed > 0)
        target->removed--;
    else if (target != NULL && target->is_recorded)
        gb_record_birth(&target->recorded, site != GB_SITE_UNKNOWN ? site : target->site,
                        &(gb_node){.op = op, .position = ++target->size}, NULL);
    pthread_mutex_unlock(&lock);
}

static void node_removed(const void *handle)
{
    pthread_mutex_lock(&lock);
    graph *target = gb_handles_get(&graphs, handle);
    if (target != NULL && target->removed < target->size)
        target->removed++;
    pthread_mutex_unlock(&lock);
}

static void executable_destroyed(const void *handle)
{
    pthread_mutex_lock(&lock);
    executable *gone = gb_handles_take(&executables, handle);
    if (gone != NULL) {
        if (gone->source->is_recorded)
            gb_record_session_close(&gone->recorded);
        release(gone->source);
        free(gone);
    }
    pthread_mutex_unlock(&lock);
}

static void instantiated(const void *handle, const void *source, uint64_t took_ns, gb_site site)
{
    executable_destroyed(handle); /* one at this address may have gone with its context */
    pthread_mutex_lock(&lock);
    graph *model = gb_handles_get(&graphs, source);
    executable *fresh = model != NULL ? keep(&executables, handle, sizeof *fresh) : NULL;
    if (fresh != NULL) {
        *fresh = (executable){{model->recorded, 0}, model, model->size, took_ns};
        model->references++;
        if (model->is_recorded)
            gb_record_session_open(&fresh->recorded, site);
    }
    pthread_mutex_unlock(&lock);
}

/* The count of nodes is left unknown, so that no in-graph loop is advised: a launch is as cheap as
 * asking a GPU for work gets. */
static void define_plan(const executable *seen, const void *runtime)
{
    char label[64];
    snprintf(label, sizeof label, "launch of %llu node%s", (unsigned long long)seen->newest,
             seen->newest == 1 ? "" : "s");
    gb_plan plan = {.key = seen->newest, .label = label, .newest = seen->newest};
    gb_record_plan(&seen->recorded.graph, &plan, gb_site_here(runtime));
}

/* Instantiating counts as the first launch's preparation, as far as that takes in no other work. */
static void launched(const gb_cuda_launch *launch)
{
    uint64_t end_ns = gb_now_ns(), graph_size = 0;
    executable seen = {0};
    bool is_recorded = false;
    pthread_mutex_lock(&lock);
    executable *found = gb_handles_get(&executables, launch->executable);
    if (found != NULL) {
        seen = *found;
        is_recorded = found->source->is_recorded;
        graph_size = found->source->size - found->source->removed;
        found->unreported_ns = 0;
    }
    pthread_mutex_unlock(&lock);
    if (found == NULL)
        gb_record_inconclusive(GB_REASON_UNOBSERVED,
                               "a CUDA graph was launched whose making was not seen");
    if (!is_recorded)
        return;
    if (!gb_plan_is_recorded(&seen.recorded.graph, seen.newest))
        define_plan(&seen, launch->runtime);
    uint64_t idle_ns = launch->begin_ns - MIN(launch->idle_since_ns + 1, launch->begin_ns);
    uint64_t prepare_ns = MIN(seen.unreported_ns, idle_ns);
    gb_run run = {&seen.recorded, launch->begin_ns - prepare_ns, prepare_ns};
    gb_record_run(&run, end_ns, seen.newest, graph_size);
}

static void unwatched(void)
{
    if (has_recorded)
        gb_record_inconclusive(GB_REASON_UNOBSERVED,
                               "CUDA graphs were watched for only a part of the job");
}

const gb_cuda_graphs gb_cuda_graph_events = {
    .opened = opened,
    .destroyed = destroyed,
    .node_added = node_added,
    .node_removed = node_removed,
    .instantiated = instantiated,
    .executable_destroyed = executable_destroyed,
    .launched = launched,
    .unwatched = unwatched,
};
