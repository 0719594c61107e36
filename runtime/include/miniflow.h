/* miniflow: a small dataflow runtime. Build a graph once, then run parts of it in a session.
 *
 *     #include <miniflow.h>
 *     #include <stdio.h>
 *
 *     int main(void)
 *     {
 *         mf_graph *graph = mf_graph_new();
 *         mf_node *x = mf_placeholder(graph, MF_FLOAT32, MF_SHAPE(MF_ANY));
 *         mf_node *y = mf_placeholder(graph, MF_FLOAT32, MF_SHAPE(MF_ANY));
 *         mf_node *slope = mf_variable(mf_scalar(graph, 0));
 *         mf_node *loss = mf_reduce_mean(mf_square(mf_sub(mf_mul(slope, x), y)), MF_ALL_AXES);
 *         mf_node *train = mf_sgd(loss, mf_scalar(graph, 0.1F));
 *         mf_node *initializer = mf_initializer(graph);
 *
 *         mf_session *session = mf_session_new(graph);
 *         mf_feed feeds[] = {{x, {MF_FLOAT32, MF_SHAPE(3), (float[]){1, 2, 3}}},
 *                            {y, {MF_FLOAT32, MF_SHAPE(3), (float[]){2, 4, 6}}}};
 *         bool ok = mf_run(session, NULL, 0, &initializer, 1, NULL);
 *         for (int step = 0; ok && step < 100; step++)
 *             ok = mf_run(session, feeds, 2, &train, 1, NULL);
 *
 *         mf_tensor fit;
 *         if (ok && mf_run(session, NULL, 0, &slope, 1, &fit))
 *             printf("y = %.2f x\n", *(const float *)fit.data);
 *         else
 *             fprintf(stderr, "%s\n", mf_error());
 *         mf_session_free(session);
 *         mf_graph_free(graph);
 *     }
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
#include <stdint.h>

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
    MF_ANY = -1,             /* a size that is known only at run time, such as the batch size */
    MF_ALL_AXES = INT32_MAX, /* for a reduction. Elsewhere a negative axis counts from the last. */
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

/* Makes every later attempt to add a node fail. */
void mf_graph_finalize(mf_graph *graph);

size_t mf_graph_size(const mf_graph *graph);

mf_type mf_type_of(const mf_node *node);
mf_shape mf_shape_of(const mf_node *node);

/* Gives the node its one name, which is copied and must be new to the graph. Returns the node. */
mf_node *mf_name(mf_node *node, const char *name);
mf_node *mf_find(const mf_graph *graph, const char *name);

/* Sources */

mf_node *mf_placeholder(mf_graph *graph, mf_type type, mf_shape shape);

/* These copy the value into the graph. */
mf_node *mf_constant(mf_graph *graph, mf_tensor value);
mf_node *mf_scalar(mf_graph *graph, float value);
mf_node *mf_integer(mf_graph *graph, int32_t value);

mf_node *mf_fill(mf_graph *graph, mf_shape shape, float value);

/* New values each time that they run, in a sequence that each session starts again. */
mf_node *mf_random_uniform(mf_graph *graph, mf_shape shape, float low, float high, uint32_t seed);
mf_node *mf_random_normal(mf_graph *graph, mf_shape shape, float mean, float deviation,
                          uint32_t seed);

/* Element-wise ops on two tensors of one type, which broadcast as in NumPy. Integers wrap round,
 * and their division truncates. */

mf_node *mf_add(mf_node *left, mf_node *right);
mf_node *mf_sub(mf_node *left, mf_node *right);
mf_node *mf_mul(mf_node *left, mf_node *right);
mf_node *mf_div(mf_node *left, mf_node *right);
mf_node *mf_maximum(mf_node *left, mf_node *right);
mf_node *mf_minimum(mf_node *left, mf_node *right);
mf_node *mf_pow(mf_node *left, mf_node *right); /* float32 only */

/* These give int32: 1 or 0. */
mf_node *mf_equal(mf_node *left, mf_node *right);
mf_node *mf_not_equal(mf_node *left, mf_node *right);
mf_node *mf_less(mf_node *left, mf_node *right);
mf_node *mf_less_equal(mf_node *left, mf_node *right);
mf_node *mf_greater(mf_node *left, mf_node *right);
mf_node *mf_greater_equal(mf_node *left, mf_node *right);

/* Element-wise ops on float32 */

mf_node *mf_neg(mf_node *x);
mf_node *mf_abs(mf_node *x);
mf_node *mf_square(mf_node *x);
mf_node *mf_sqrt(mf_node *x);
mf_node *mf_exp(mf_node *x);
mf_node *mf_log(mf_node *x);
mf_node *mf_relu(mf_node *x);
mf_node *mf_sigmoid(mf_node *x);
mf_node *mf_tanh(mf_node *x);

/* Matrices, reductions and classes */

mf_node *mf_matmul(mf_node *left, mf_node *right); /* of two float32 matrices */

/* These drop the axis. The mean takes only float32. mf_argmax gives the first of equals. */
mf_node *mf_reduce_sum(mf_node *x, int axis);
mf_node *mf_reduce_mean(mf_node *x, int axis);
mf_node *mf_reduce_max(mf_node *x, int axis);
mf_node *mf_argmax(mf_node *x, int axis);

/* The classes lie along the last axis. Labels are int32 class numbers, and lack that axis. */
mf_node *mf_softmax(mf_node *logits);
mf_node *mf_log_softmax(mf_node *logits);
mf_node *mf_softmax_cross_entropy(mf_node *logits, mf_node *labels); /* one loss per label */
mf_node *mf_one_hot(mf_node *labels, int classes);

/* Types and shapes */

mf_node *mf_cast(mf_node *x, mf_type type);      /* to int32 it truncates and saturates; NaN is 0 */
mf_node *mf_reshape(mf_node *x, mf_shape shape); /* one MF_ANY stands for whatever is left */
mf_node *mf_transpose(mf_node *x, int axis, int other_axis);
mf_node *mf_slice(mf_node *x, int axis, int start, int size);
mf_node *mf_concat(mf_node *const *parts, int count, int axis);

/* State, of which each session has its own. An op with no value gives a tensor of shape [0]. */

/* A variable has no value until it is assigned or initialised. An op reads it when that op runs. */
mf_node *mf_variable(mf_node *initial);
mf_node *mf_assign(mf_node *variable, mf_node *value); /* gives the new value */

/* Gives every variable that the graph has so far its initial value. Optimizers add variables. */
mf_node *mf_initializer(mf_graph *graph);

/* A first-in, first-out queue of items of one shape. Items go in and out in batches, along an extra
 * first axis. Nothing waits: a batch that does not fit or is not there fails, and changes nothing.
 */
mf_node *mf_queue(mf_graph *graph, int capacity, mf_type type, mf_shape item_shape);
mf_node *mf_enqueue(mf_node *queue, mf_node *items);
mf_node *mf_dequeue(mf_node *queue, int count);
mf_node *mf_queue_size(mf_node *queue);

/* Control */

/* Runs all the nodes, and has no value. */
mf_node *mf_group(mf_node *const *nodes, int count);

/* A control dependency: what `value` is once `dependency` has run. */
mf_node *mf_after(mf_node *value, mf_node *dependency);

/* Each is called once, to build its part of a loop. The test returns an int32 scalar. The body
 * replaces `values` with those for the next iteration, which keep their types and shapes. */
typedef mf_node *mf_loop_test(mf_node *const *values, void *context);
typedef void mf_loop_body(mf_node **values, void *context);

/* Replaces the first `values` with the final ones, or with NULLs if it fails. An iteration runs the
 * nodes that were built in the test or the body and that the test or the next values need. Any
 * other node runs once, before the loop. Gradients can be taken in a body, but not through a loop.
 */
bool mf_while_loop(mf_node **values, int count, mf_loop_test *test, mf_loop_body *body,
                   void *context);

/* Training */

/* Builds the gradient of the sum of `loss` for each of the nodes, on which it must depend. */
bool mf_gradients(mf_node *loss, mf_node *const *nodes, int count, mf_node **gradients);
mf_node *mf_stop_gradient(mf_node *x);

/* Each builds one step for all the variables that the loss has a gradient for. The rate is any
 * float32 scalar: a constant, a placeholder, a variable or a schedule. */
mf_node *mf_sgd(mf_node *loss, mf_node *rate);
mf_node *mf_momentum(mf_node *loss, mf_node *rate, float momentum);
mf_node *mf_rmsprop(mf_node *loss, mf_node *rate, float decay, float epsilon);
mf_node *mf_adam(mf_node *loss, mf_node *rate, float beta1, float beta2, float epsilon);

/* rate * factor ^ (step / period), for a step of either type. */
mf_node *mf_exponential_decay(mf_node *rate, mf_node *step, int period, float factor);

/* Sessions */

typedef struct mf_session mf_session;

/* Gives a value to a placeholder, or overrides that of any node but a variable or a queue. */
typedef struct mf_feed {
    mf_node *node;
    mf_tensor value;
} mf_feed;

mf_session *mf_session_new(mf_graph *graph); /* on the CPU */

/* `device` is "cpu" or "cuda". If that device cannot be had, this fails: nothing falls back. Feeds
 * and results are in the host's memory on either. */
mf_session *mf_session_new_on(mf_graph *graph, const char *device);

/* Takes NULL. */
void mf_session_free(mf_session *session);

/* Returns the session's graph, which the caller borrows and must not free for this call. */
mf_graph *mf_graph_of(const mf_session *session);

/* Computes the fetches, running just the nodes that they need, in the order of their creation. The
 * first run with a given list of feeds and fetches makes a plan, which the session keeps.
 * `results` may be NULL, or has room for one tensor per fetch. They are valid until the session
 * next runs, and may be fed to that run. If a run fails, the ops before the failure have run. */
bool mf_run(mf_session *session, const mf_feed *feeds, int feed_count, mf_node *const *fetches,
            int fetch_count, mf_tensor *results);

/* Writes the graph and the session's variables. `path` is replaced whole or not at all. */
bool mf_save(const mf_session *session, const char *path);

/* A CPU session with the saved variables, on a new graph that is freed with it. See mf_find. */
mf_session *mf_load(const char *path);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
