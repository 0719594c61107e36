/* CUDA Graphs as a watched runtime. An executable graph is a session, and a launch is a run.
 *
 * Graphs and executables are named by the driver's handles, and one that was never opened is
 * ignored until it is launched, which makes the job inconclusive. Any thread may call these. Only
 * `launched` may take the GIL. */
#ifndef GB_GPU_CUDA_GRAPHS_GRAPHS_H
#define GB_GPU_CUDA_GRAPHS_GRAPHS_H

#include "probes/recorder/recorder.h"

typedef struct gb_cuda_launch {
    const void *executable;
    const void *runtime; /* for gb_site_here */
    uint64_t begin_ns;
    uint64_t idle_since_ns; /* when this thread last asked the GPU for anything */
} gb_cuda_launch;

typedef struct gb_cuda_graphs {
    /* Does nothing if the graph is open. A clone has the size of its `original`, which may be NULL,
     * but its nodes are not counted as added. */
    void (*opened)(const void *graph, const void *original, gb_site site);
    void (*destroyed)(const void *graph);
    void (*node_added)(const void *graph, const char *op, gb_site site);
    void (*node_removed)(const void *graph);
    void (*instantiated)(const void *executable, const void *graph, uint64_t took_ns, gb_site site);
    void (*executable_destroyed)(const void *executable);
    void (*launched)(const gb_cuda_launch *launch);
    /* No more will be told. A job that uses graphs can then not be called clean. */
    void (*unwatched)(void);
} gb_cuda_graphs;

extern const gb_cuda_graphs gb_cuda_graph_events;

#endif
