/* Our record of a TF_Graph, and the counting of its nodes.
 *
 * Nodes are counted by walking the graph's own list from where the last walk ended. Every hooked
 * call that can add nodes is bracketed by two walks, under the graph's lock. What the second finds
 * belongs to the call, however many nodes it added and by whatever inner route. What the first
 * finds got in unseen: that is the cross-check. */
#ifndef GB_TENSORFLOW_GRAPH_H
#define GB_TENSORFLOW_GRAPH_H

#include <stdatomic.h>

#include "probes/base/index.h"
#include "probes/recorder/recorder.h"
#include "probes/tensorflow/api.h"
#include "probes/tensorflow/functions.h"
#include "probes/tensorflow/loops.h"

typedef struct tf_graph {
    TF_Graph *real;
    gb_graph recorded;
    uint64_t generation; /* of the hooks that saw it made */
    _Atomic uint64_t size;
    _Atomic unsigned holders; /* as in TensorFlow, a deleted graph lives on for its sessions */
    tf_body body;

    pthread_mutex_t lock; /* guards the rest; never held while taking the GIL */
    size_t cursor;
    word_index positions; /* by node */
    tf_loops loops;
    TF_Status *status;
} tf_graph;

/* The site of the current call into TensorFlow. Hold no graph's lock. */
gb_site tf_site_here(void);

void tf_report_no_memory(void);

/* Starts to watch a new graph, which has one holder. */
void tf_graph_watch(TF_Graph *real);

/* Returns NULL for a graph that is not watched. */
tf_graph *tf_graph_find(const TF_Graph *real);

/* Call it before the real graph can be freed. The last holder frees `graph`. */
void tf_graph_release(tf_graph *graph);

/* Looks for nodes that got in unseen, unless another thread is adding some right now. */
void tf_graph_cross_check(tf_graph *graph);

/* These return 0 if `node` is not in the graph. The first needs the lock, and the second takes it.
 */
static inline uint64_t tf_locked_position(const tf_graph *graph, const TF_Operation *node)
{
    return (uintptr_t)index_get(&graph->positions, (uintptr_t)node);
}

uint64_t tf_graph_position(tf_graph *graph, const TF_Operation *node);

typedef struct tf_addition {
    tf_graph *graph;
    gb_site site;
    const gb_cause *cause;
} tf_addition;

/* Whether this thread is inside a call that adds nodes: hooked functions call each other. */
bool tf_is_adding(void);

tf_addition tf_addition_begin(tf_graph *graph, const gb_cause *cause);
void tf_addition_end(const tf_addition *addition);

/* Records the nodes that `graph`, which may be NULL, gains before the enclosing block is left,
 * by a return or by a C++ exception. */
#define TF_COUNT_ADDITIONS(graph, cause)                                     \
    __attribute__((cleanup(tf_addition_end), unused)) tf_addition addition = \
        tf_addition_begin(graph, cause)

#endif
