/* graphbloat.h: lets graphbloat watch a dataflow runtime.
 *
 *     gb_graph graph = gb_graph_open("myflow");
 *     gb_node_added(&graph, &(gb_node){.op = "Const", .position = 1, .bytes = 4});
 *
 *     gb_session session = gb_session_open(&graph);
 *     gb_run run = gb_run_begin(&session);
 *     ... find or make the plan ...
 *     gb_run_prepared(&run);
 *     ... execute it ...
 *     gb_run_end(&run, &(gb_plan){.key = 1, .label = "loss", .newest = 1}, 1);
 *
 *     gb_session_close(&session);
 *     gb_graph_close(&graph);
 *
 * There is nothing to link. When libgraphbloat.so is not preloaded, each call is one predictable
 * branch. Any thread may call any function, and none fails or changes errno. Strings are copied.
 * The handles are plain values that own nothing and stay valid across fork; their fields are
 * private. Build the runtime as a shared library, so that its own frames are not blamed.
 */
#ifndef GRAPHBLOAT_H
#define GRAPHBLOAT_H

#include <dlfcn.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A node that has just been added to a graph. */
typedef struct gb_node {
    const char *op;    /* its type, such as "MatMul" */
    uint64_t position; /* the graph's size with this node in it: 1 for the first */
    uint64_t target;   /* position of the variable that it assigns or reads, else of its first
                          input that is no constant, else 0 */
    uint64_t bytes;    /* constant data that it embeds in the graph */
} gb_node;

/* What a run was asked to compute. */
typedef struct gb_plan {
    uint64_t key;      /* equal for runs of one graph with the same feeds and fetches */
    const char *label; /* the fetches, for people */
    uint64_t newest;   /* the highest position among the feeds and fetches */
    uint64_t nodes;    /* how many it executes; 0 if that is unknown, as with an in-graph loop */
    uint64_t bytes;    /* the size of all their values, feeds and variables included */
} gb_plan;

typedef struct gb_graph {
    const struct gb_probe *probe;
    const char *runtime;
    uint64_t key;
} gb_graph;

typedef struct gb_session {
    gb_graph graph;
    uint64_t key;
} gb_session;

typedef struct gb_run {
    const gb_session *session;
    uint64_t begin_ns;
    uint64_t prepare_ns;
} gb_run;

/* Version 1 of the probe's table. It never changes: new calls come in tables of their own. */
typedef struct gb_probe {
    void (*graph_open)(gb_graph *graph);
    void (*graph_close)(const gb_graph *graph);
    void (*node_added)(const gb_graph *graph, const gb_node *node);
    void (*session_open)(gb_session *session);
    void (*session_close)(const gb_session *session);
    void (*run_end)(const gb_run *run, const gb_plan *plan, uint64_t graph_size);
    void (*loop_waits)(const gb_graph *graph, uint64_t position, const char *op);
    void (*op_timed)(const gb_graph *graph, uint64_t position, uint64_t calls, uint64_t time_ns);
    int (*wants_op_times)(void);
    uint64_t (*now_ns)(void);
} gb_probe;

typedef struct gb_node_probe {
    void (*node_named)(const gb_graph *graph, uint64_t position, const char *name);
    void (*gradient_added)(const gb_graph *graph, uint64_t position, uint64_t forward);
} gb_node_probe;

typedef struct gb_launch_probe {
    int (*wants_launches)(void);
    void (*launching)(const gb_graph *graph, uint64_t position);
} gb_launch_probe;

typedef struct gb_launches {
    const gb_launch_probe *probe;
    gb_graph graph;
} gb_launches;

/* Private: the table called `name`, or NULL when no probe is preloaded. */
static inline const void *gb_find_table(const char *name)
{
    const void *table = dlsym(NULL /* RTLD_DEFAULT, which needs _GNU_SOURCE */, name);
    if (table == NULL)
        (void)dlerror();
    return table;
}

/* `runtime` names the runtime in reports, and must outlive the graph. */
static inline gb_graph gb_graph_open(const char *runtime)
{
    gb_graph graph = {(const gb_probe *)gb_find_table("gb_probe_v1"), runtime, 0};
    if (graph.probe != NULL)
        graph.probe->graph_open(&graph);
    return graph;
}

static inline void gb_graph_close(const gb_graph *graph)
{
    if (graph->probe != NULL)
        graph->probe->graph_close(graph);
}

/* Call it on the stack of whoever asked for the node, and in order of position. */
static inline void gb_node_added(const gb_graph *graph, const gb_node *node)
{
    if (graph->probe != NULL)
        graph->probe->node_added(graph, node);
}

/* Call it when a loop's body is made to wait for the node at `position`, which was built outside
 * the loop and changes state, or groups nodes that do. `op` is the type of one that does. */
static inline void gb_loop_waits(const gb_graph *graph, uint64_t position, const char *op)
{
    if (graph->probe != NULL)
        graph->probe->loop_waits(graph, position, op);
}

/* Whether the user asked for `--profile-ops`. It does not change, so ask once. */
static inline int gb_wants_op_times(const gb_graph *graph)
{
    return graph->probe != NULL && graph->probe->wants_op_times();
}

/* Adds to the time that the node at `position` has executed for. Report many calls at once. */
static inline void gb_op_timed(const gb_graph *graph, uint64_t position, uint64_t calls,
                               uint64_t time_ns)
{
    if (graph->probe != NULL)
        graph->probe->op_timed(graph, position, calls, time_ns);
}

/* Private. */
static inline const gb_node_probe *gb_node_probe_of(const gb_graph *graph)
{
    return graph->probe != NULL ? (const gb_node_probe *)gb_find_table("gb_node_probe_v1") : NULL;
}

/* The profile groups nodes by their name scope, which is all before the name's last slash. */
static inline void gb_node_named(const gb_graph *graph, uint64_t position, const char *name)
{
    const gb_node_probe *probe = gb_node_probe_of(graph);
    if (probe != NULL)
        probe->node_named(graph, position, name);
}

/* The node at `position` is a part of the gradient of the node at `forward`, whose line is then
 * charged with its time. */
static inline void gb_gradient_added(const gb_graph *graph, uint64_t position, uint64_t forward)
{
    const gb_node_probe *probe = gb_wants_op_times(graph) ? gb_node_probe_of(graph) : NULL;
    if (probe != NULL)
        probe->gradient_added(graph, position, forward);
}

/* For a runtime that works on a GPU. Unless the user asked for `--gpu`, the handle does nothing. */
static inline gb_launches gb_launches_of(const gb_graph *graph)
{
    gb_launches launches = {NULL, *graph};
    if (graph->probe != NULL)
        launches.probe = (const gb_launch_probe *)gb_find_table("gb_launch_probe_v1");
    if (launches.probe != NULL && !launches.probe->wants_launches())
        launches.probe = NULL;
    return launches;
}

/* The kernels, copies and memsets that this thread launches from now on are for the node at
 * `position`. End with 0, which stands for no node. */
static inline void gb_launching(const gb_launches *launches, uint64_t position)
{
    if (launches->probe != NULL)
        launches->probe->launching(&launches->graph, position);
}

static inline gb_session gb_session_open(const gb_graph *graph)
{
    gb_session session = {*graph, 0};
    if (graph->probe != NULL)
        graph->probe->session_open(&session);
    return session;
}

static inline void gb_session_close(const gb_session *session)
{
    if (session->graph.probe != NULL)
        session->graph.probe->session_close(session);
}

/* `session` must stay where it is until the run ends. A run that is never ended is not counted. */
static inline gb_run gb_run_begin(const gb_session *session)
{
    gb_run run = {session, 0, 0};
    if (session->graph.probe != NULL)
        run.begin_ns = session->graph.probe->now_ns();
    return run;
}

/* Marks the time since gb_run_begin as preparation. Leave it out when the plan was cached. */
static inline void gb_run_prepared(gb_run *run)
{
    if (run->session->graph.probe != NULL)
        run->prepare_ns = run->session->graph.probe->now_ns() - run->begin_ns;
}

/* `graph_size` is the runtime's own count of the nodes in the graph. */
static inline void gb_run_end(const gb_run *run, const gb_plan *plan, uint64_t graph_size)
{
    if (run->session->graph.probe != NULL)
        run->session->graph.probe->run_end(run, plan, graph_size);
}

#ifdef __cplusplus
}
#endif

#endif
