/* Notices an in-graph loop whose body waits for a stateful op that was built outside it.
 *
 * With control flow v2 the While node inherits such a wait as a control input. With v1, a node of
 * the body is made with it, and Python takes it away again at once. */
#ifndef GB_TENSORFLOW_LOOPS_H
#define GB_TENSORFLOW_LOOPS_H

#include "probes/tensorflow/node.h"

enum {
    TF_MAX_LOOP_NESTING = 8
};

/* The v1 loops whose bodies are being built. Zero-initialised, there are none. */
typedef struct tf_loops {
    struct tf_loop {
        uint64_t start;       /* the position of its last Merge */
        tf_controls ordering; /* what the loop as a whole waits for, which is no mistake */
    } next, open[TF_MAX_LOOP_NESTING];
    int depth;
    bool is_closing; /* the last node was a NextIteration */
} tf_loops;

struct tf_graph;

/* Call it for each node that is built by itself, in order, under the graph's lock. */
void tf_loops_note(struct tf_graph *graph, TF_Operation *node, uint64_t site);

#endif
