#include "probes/tensorflow/graph.h"

#include <stdlib.h>

#include "probes/base/handles.h"
#include "probes/recorder/block.h"
#include "probes/stacks/site.h"
#include "probes/tensorflow/caller.h"
#include "probes/tensorflow/node.h"

static gb_handles graphs;
static GB_THREAD_LOCAL bool is_adding;

gb_site tf_site_here(void)
{
    return gb_site_here(TF_REAL(TF_GraphNextOperation));
}

void tf_report_no_memory(void)
{
    gb_record_inconclusive(GB_REASON_UNOBSERVED, "memory ran out while watching TensorFlow");
}

static void reset_lock(void *graph)
{
    pthread_mutex_init(&((tf_graph *)graph)->lock, NULL);
}

/* The threads that held locks in the parent do not exist in a forked child. */
static void reset_locks(void)
{
    if (tf_was_called())
        gb_handles_visit(&graphs, reset_lock);
}

__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, reset_locks);
}

static void free_graph(tf_graph *graph)
{
    free(graph->positions.slots);
    TF_REAL(TF_DeleteStatus)(graph->status);
    free(graph);
}

void tf_graph_watch(TF_Graph *real)
{
    GB_KEEP_ERRNO;
    tf_graph *stale = gb_handles_take(&graphs, real);
    if (stale != NULL && stale->generation != gb_hooks_generation())
        free_graph(stale);
    tf_graph *graph = malloc(sizeof *graph);
    if (graph != NULL)
        *graph = (tf_graph){
            .real = real,
            .recorded.runtime = "tensorflow",
            .generation = gb_hooks_generation(),
            .holders = 1,
            .body = tf_body_begin(),
            .lock = PTHREAD_MUTEX_INITIALIZER,
        };
    if (graph == NULL || !gb_handles_put(&graphs, real, graph)) {
        free(graph);
        tf_report_no_memory();
        return;
    }
    graph->status = TF_REAL(TF_NewStatus)();
    gb_record_graph_open(&graph->recorded, tf_site_here());
}

tf_graph *tf_graph_find(const TF_Graph *real)
{
    tf_graph *graph = gb_handles_get(&graphs, real);
    return graph != NULL && graph->generation == gb_hooks_generation() ? graph : NULL;
}

/* Records the nodes past the cursor, and returns the last of them, or NULL. Needs the lock. */
static TF_Operation *record_new_nodes(tf_graph *graph, gb_site site, const gb_cause *cause)
{
    GB_KEEP_ERRNO;
    TF_Operation *last = NULL;
    /* A cursor that has run off the end would skip the next node, so only a copy is allowed to. */
    size_t cursor = graph->cursor;
    for (TF_Operation *node; (node = TF_REAL(TF_GraphNextOperation)(graph->real, &cursor));) {
        graph->cursor = cursor;
        last = node;
        gb_node born = {
            .op = TF_REAL(TF_OperationOpType)(node),
            .position = ++graph->size,
            .target = tf_locked_position(graph, tf_node_target(node)),
            .bytes = tf_node_bytes(graph->real, node, graph->status),
        };
        if (!index_put(&graph->positions, (uintptr_t)node, (void *)born.position))
            tf_report_no_memory();
        gb_record_birth(&graph->recorded, site, &born, cause);
        gb_record_node_name(&graph->recorded, born.position, TF_REAL(TF_OperationName)(node));
    }
    return last;
}

static void record_unseen_nodes(tf_graph *graph)
{
    if (record_new_nodes(graph, GB_SITE_UNKNOWN, NULL) != NULL)
        gb_record_inconclusive(GB_REASON_CROSS_CHECK,
                               "a TensorFlow graph has nodes that were added by a "
                               "route that is not hooked, so their lines are unknown");
}

void tf_graph_cross_check(tf_graph *graph)
{
    if (pthread_mutex_trylock(&graph->lock) != 0)
        return;
    record_unseen_nodes(graph);
    pthread_mutex_unlock(&graph->lock);
}

void tf_graph_release(tf_graph *graph)
{
    tf_graph_cross_check(graph);
    if (--graph->holders > 0)
        return;
    GB_KEEP_ERRNO;
    gb_handles_take(&graphs, graph->real);
    gb_record_graph_close(&graph->recorded);
    free_graph(graph);
}

uint64_t tf_graph_position(tf_graph *graph, const TF_Operation *node)
{
    pthread_mutex_lock(&graph->lock);
    uint64_t position = tf_locked_position(graph, node);
    pthread_mutex_unlock(&graph->lock);
    return position;
}

bool tf_is_adding(void)
{
    return is_adding;
}

tf_addition tf_addition_begin(tf_graph *graph, const gb_cause *cause)
{
    if (graph == NULL || is_adding)
        return (tf_addition){0};
    if (graph->size == 0 && tf_caller_fills_scratch())
        gb_record_graph_traced(&graph->recorded);
    tf_addition addition = {graph, tf_site_here(), cause};
    pthread_mutex_lock(&graph->lock);
    is_adding = true;
    record_unseen_nodes(graph);
    return addition;
}

void tf_addition_end(const tf_addition *addition)
{
    tf_graph *graph = addition->graph;
    if (graph == NULL)
        return;
    uint64_t size_before = graph->size;
    TF_Operation *last = record_new_nodes(graph, addition->site, addition->cause);
    if (graph->size == size_before + 1)
        tf_loops_note(graph, last, addition->site);
    is_adding = false;
    pthread_mutex_unlock(&graph->lock);
}
