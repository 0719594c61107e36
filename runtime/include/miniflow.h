/* miniflow: a small dataflow runtime. Build a graph once, then run parts of it in a session.
 *
 *     mf_graph *graph = mf_graph_new();
 *     mf_node *x = mf_placeholder(graph, MF_FLOAT32, MF_SHAPE(MF_ANY));
 *     mf_node *doubled = mf_mul(x, mf_scalar(graph, 2));
 *
 *     mf_session *session = mf_session_new(graph);
 *     mf_feed feed = {x, {MF_FLOAT32, MF_SHAPE(3), (float[]){1, 2, 3}}};
 *     mf_tensor result;
 *     if (mf_run(session, &feed, 1, &doubled, 1, &result))
 *         printf("%g\n", ((const float *)result.data)[2]);
 *     else
 *         fprintf(stderr, "%s\n", mf_error());
 *
 *     mf_session_free(session);
 *     mf_graph_free(graph);
 *
 * A function that fails returns NULL or false, leaves its graph and session usable, and puts the
 * cause in mf_error. One that is given NULL for a node, graph or session fails too and keeps the
 * earlier message, so a whole model can be built and then checked once.
 *
 * A graph and its sessions belong to one thread at a time.
 */
#ifndef MINIFLOW_H
#define MINIFLOW_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* The calling thread's last failure, naming the op and the cause. Never NULL. */
const char *mf_error(void);

/* Tensors */

typedef enum mf_type {
    MF_FLOAT32,
    MF_INT32
} mf_type;

enum {
    MF_MAX_RANK = 6,
    MF_ANY = -1, /* a size that is known only at run time, such as the batch size */
};

typedef struct mf_shape {
    int rank;
    int sizes[MF_MAX_RANK];
} mf_shape;

#define MF_SHAPE(...) ((mf_shape){sizeof((int[]){__VA_ARGS__}) / sizeof(int), {__VA_ARGS__}})
#define MF_SCALAR ((mf_shape){0, {0}})

/* A view of elements in row-major order. It owns nothing. */
typedef struct mf_tensor {
    mf_type type;
    mf_shape shape;
    const void *data;
} mf_tensor;

/* Graphs. A graph owns its nodes, and only ever gains more. */

typedef struct mf_graph mf_graph;
typedef struct mf_node mf_node;

mf_graph *mf_graph_new(void);

/* Takes NULL. The graph lives on until its last session is freed. */
void mf_graph_free(mf_graph *graph);

size_t mf_graph_size(const mf_graph *graph);

mf_shape mf_shape_of(const mf_node *node);

/* Ops */

mf_node *mf_placeholder(mf_graph *graph, mf_type type, mf_shape shape);

/* These copy the value into the graph. */
mf_node *mf_constant(mf_graph *graph, mf_tensor value);
mf_node *mf_scalar(mf_graph *graph, float value);

/* Each session has its own value for a variable, and none until it is assigned or initialised. */
mf_node *mf_variable(mf_node *initial);
mf_node *mf_assign(mf_node *variable, mf_node *value);

/* Gives every variable that the graph has so far its initial value. */
mf_node *mf_initializer(mf_graph *graph);

/* These broadcast as NumPy does. */
mf_node *mf_add(mf_node *left, mf_node *right);
mf_node *mf_sub(mf_node *left, mf_node *right);
mf_node *mf_mul(mf_node *left, mf_node *right);
mf_node *mf_div(mf_node *left, mf_node *right);

/* Sessions */

typedef struct mf_session mf_session;

typedef struct mf_feed {
    mf_node *node;
    mf_tensor value;
} mf_feed;

mf_session *mf_session_new(mf_graph *graph);

/* Takes NULL. */
void mf_session_free(mf_session *session);

/* Computes the fetches, running just the nodes that they need, in the order of their creation. The
 * first run with a given list of feeds and fetches makes a plan, which the session keeps.
 * `results` may be NULL, or has room for one tensor per fetch, valid until the session next runs.
 */
bool mf_run(mf_session *session, const mf_feed *feeds, int feed_count, mf_node *const *fetches,
            int fetch_count, mf_tensor *results);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
