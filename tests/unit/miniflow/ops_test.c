/* miniflow's graphs and sessions. */
#include <math.h>
#include <string.h>

#include "runtime/core/device.h"
#include "runtime/core/graph.h"
#include "tests/unit/miniflow/checks.h"

TEST(broadcasts_a_batch_whose_size_changes)
{
    mf_graph *graph = mf_graph_new();
    mf_node *x = mf_placeholder(graph, MF_FLOAT32, MF_SHAPE(MF_ANY, 1));
    mf_node *row = mf_constant(graph, (mf_tensor){MF_FLOAT32, MF_SHAPE(2), (float[]){10, 20}});
    mf_node *y = mf_div(mf_sub(mf_mul(x, row), row), mf_scalar(graph, 2));
    ck_assert_int_eq(mf_shape_of(y).sizes[0], MF_ANY);
    mf_session *session = mf_session_new(graph);
    mf_graph_free(graph);
    for (int batch = 1; batch <= 3; batch++) {
        mf_tensor result;
        mf_feed feed = {x, {MF_FLOAT32, MF_SHAPE(batch, 1), (float[]){1, 2, 3}}};
        ck_assert(mf_run(session, &feed, 1, &y, 1, &result));
        ck_assert_int_eq(result.shape.sizes[0], batch);
        for (int i = 0; i < 2 * batch; i++)
            ck_assert_float_eq(((const float *)result.data)[i],
                               ((float[]){0, 0, 5, 10, 10, 20})[i]);
    }
    mf_session_free(session);
}

TEST(each_session_has_its_own_variables)
{
    mf_graph *graph = mf_graph_new();
    mf_node *count = mf_variable(mf_scalar(graph, 5));
    mf_node *increment = mf_assign(count, mf_add(count, mf_scalar(graph, 1)));
    mf_node *initializer = mf_initializer(graph);
    mf_session *first = mf_session_new(graph), *second = mf_session_new(graph);
    mf_tensor result;
    ck_assert(mf_run(first, NULL, 0, &initializer, 1, NULL));
    for (int expected = 6; expected < 9; expected++) {
        ck_assert(mf_run(first, NULL, 0, &increment, 1, &result));
        ck_assert_float_eq(*(const float *)result.data, (float)expected);
    }
    EXPECT_ERROR(mf_run(second, NULL, 0, &increment, 1, &result), "uninitialised");
    EXPECT_ERROR(mf_run(second, NULL, 0, &count, 1, &result), "uninitialised");
    mf_session_free(first);
    mf_session_free(second);
    mf_graph_free(graph);
}

TEST(a_run_does_only_what_its_fetches_need_in_order_of_creation)
{
    mf_graph *graph;
    mf_session *session = new_session(&graph);
    mf_node *count = mf_variable(mf_scalar(graph, 1));
    mf_node *before = mf_reshape(count, MF_SHAPE(1));
    mf_node *doubling = mf_assign(count, mf_add(count, count));
    mf_node *after = mf_after(count, doubling);
    ck_assert(runs(session, mf_initializer(graph)));
    EXPECT_VALUE(session, before, 1);
    EXPECT_VALUE(session, mf_concat((mf_node *[]){mf_reshape(after, MF_SHAPE(1)), before}, 2, 0), 2,
                 1);

    mf_tensor result;
    mf_feed instead = {doubling, {MF_FLOAT32, MF_SCALAR, &(float){7}}};
    ck_assert(mf_run(session, &instead, 1, &after, 1, &result));
    EXPECT_ELEMENTS(result, 2);
    mf_session_free(session);
}

TEST(a_result_can_be_fed_to_the_next_run)
{
    mf_graph *graph;
    mf_session *session = new_session(&graph);
    mf_node *x = mf_placeholder(graph, MF_FLOAT32, MF_SHAPE(MF_ANY));
    mf_node *longer = mf_concat((mf_node *[]){mf_neg(x), x}, 2, 0);
    mf_feed feed = {x, {MF_FLOAT32, MF_SHAPE(1), &(float){1}}};
    for (int i = 0; i < 10; i++)
        ck_assert(mf_run(session, &feed, 1, &longer, 1, &feed.value));
    ck_assert_uint_eq(count_of(feed.value), 1024);
    for (unsigned i = 0; i < 1024; i++)
        ck_assert_double_eq(element_of(feed.value, i), __builtin_parity(i) ? -1 : 1);
    mf_session_free(session);
}

TEST(feeds_that_are_fetched_can_trade_places)
{
    mf_graph *graph;
    mf_session *session = new_session(&graph);
    mf_node *a = mf_placeholder(graph, MF_FLOAT32, MF_SHAPE(MF_ANY));
    mf_node *b = mf_placeholder(graph, MF_FLOAT32, MF_SHAPE(MF_ANY));
    mf_node *fetches[] = {b, mf_stop_gradient(a)};
    mf_tensor values[] = {{MF_FLOAT32, MF_SHAPE(1), (float[]){1}},
                          {MF_FLOAT32, MF_SHAPE(100), (float[100]){[99] = 2}}};
    for (int i = 1; i < 9; i++) {
        mf_feed feeds[] = {{a, values[0]}, {b, values[1]}};
        if (i > 3)
            fetches[1] = a;
        ck_assert(mf_run(session, feeds, 2, fetches, 2, values));
        EXPECT_ELEMENTS(values[i % 2], 1);
        ck_assert_double_eq(element_of(values[1 - i % 2], 99), 2);
    }
    mf_session_free(session);
}

TEST(an_empty_batch_runs_forwards_and_backwards)
{
    mf_graph *graph;
    mf_session *session = new_session(&graph);
    mf_node *x = mf_placeholder(graph, MF_FLOAT32, MF_SHAPE(MF_ANY, 2)), *gradient;
    mf_node *weights = FLOATS(graph, MF_SHAPE(2, 2), 1, 2, 3, 4);
    mf_node *y = mf_softmax(mf_add(mf_matmul(x, weights), mf_reduce_sum(weights, 0)));
    ck_assert(mf_gradients(mf_transpose(y, 0, 1), &weights, 1, &gradient));
    mf_tensor result;
    ck_assert(mf_run(session, &(mf_feed){x, {MF_FLOAT32, MF_SHAPE(0, 2), NULL}}, 1, &gradient, 1,
                     &result));
    EXPECT_ELEMENTS(result, 0, 0, 0, 0);
    mf_session_free(session);
}

TEST(integers_wrap_truncate_and_saturate)
{
    mf_graph *graph;
    mf_session *session = new_session(&graph);
    mf_node *x = INTEGERS(graph, MF_SHAPE(3), INT32_MAX, INT32_MIN, -7);
    EXPECT_VALUE(session, mf_add(x, mf_integer(graph, 1)), INT32_MIN, INT32_MIN + 1, -6);
    EXPECT_VALUE(session, mf_div(x, INTEGERS(graph, MF_SHAPE(3), 1, -1, 2)), INT32_MAX, INT32_MIN,
                 -3);
    EXPECT_VALUE(session, mf_minimum(x, mf_integer(graph, 0)), 0, INT32_MIN, -7);
    EXPECT_VALUE(session, mf_reduce_sum(x, 0), -8);
    EXPECT_VALUE(session, mf_reduce_max(x, MF_ALL_AXES), INT32_MAX);
    EXPECT_VALUE(session,
                 mf_cast(FLOATS(graph, MF_SHAPE(4), -1.9F, 1e10F, -INFINITY, NAN), MF_INT32), -1,
                 INT32_MAX, INT32_MIN, 0);
    mf_session_free(session);
}

TEST(extreme_values_neither_overflow_nor_hide_a_nan)
{
    mf_graph *graph;
    mf_session *session = new_session(&graph);
    mf_node *logits = FLOATS(graph, MF_SHAPE(3), 1000, -1000, -INFINITY);
    EXPECT_VALUE(session, mf_softmax(logits), 1, 0, 0);
    EXPECT_VALUE(session, mf_sigmoid(logits), 1, 0, 0);
    EXPECT_VALUE(session, mf_softmax_cross_entropy(logits, mf_integer(graph, 1)), 2000);
    mf_node *nan = mf_scalar(graph, NAN), *one = mf_scalar(graph, 1);
    mf_node *spoilt[] = {mf_relu(nan), mf_maximum(nan, one), mf_maximum(one, nan),
                         mf_minimum(nan, one),
                         mf_reduce_max(FLOATS(graph, MF_SHAPE(3), 1, NAN, 2), 0)};
    for (size_t i = 0; i < COUNT_OF(spoilt); i++)
        ck_assert_double_nan(element_of(value_of(session, spoilt[i]), 0));
    EXPECT_VALUE(session, mf_reduce_mean(mf_fill(graph, MF_SHAPE(1 << 20, 2), 0.1F), 0), 0.1F,
                 0.1F);
    mf_session_free(session);
}

TEST(random_values_have_their_moments_and_follow_their_seed)
{
    mf_graph *graph;
    mf_session *session = new_session(&graph), *again = mf_session_new(graph);
    mf_node *draws[] = {
        mf_random_normal(graph, MF_SHAPE(100000), 3, 2, 1),
        mf_random_uniform(graph, MF_SHAPE(100000), 3 - sqrtf(12), 3 + sqrtf(12), 1)};
    for (size_t i = 0; i < COUNT_OF(draws); i++) {
        double first = element_of(value_of(session, draws[i]), 0);
        ck_assert_double_ne(element_of(value_of(session, draws[i]), 0), first);
        ck_assert_double_eq(element_of(value_of(again, draws[i]), 0), first);
        mf_node *centred = mf_sub(draws[i], mf_scalar(graph, 3));
        ck_assert_double_eq_tol(element_of(value_of(session, mf_reduce_mean(centred, 0)), 0), 0,
                                0.03);
        mf_node *variance = mf_reduce_mean(mf_square(centred), 0);
        ck_assert_double_eq_tol(element_of(value_of(session, variance), 0), 4, 0.08);
    }
    EXPECT_VALUE(session,
                 mf_equal(mf_random_uniform(graph, MF_SCALAR, 0, 1, 1),
                          mf_random_uniform(graph, MF_SCALAR, 0, 1, 2)),
                 0);
    mf_session_free(again);
    mf_session_free(session);
}

TEST(a_queue_keeps_its_order_round_the_ring_and_through_failures)
{
    mf_graph *graph;
    mf_session *session = new_session(&graph);
    mf_node *queue = mf_queue(graph, 4, MF_INT32, MF_SHAPE(2));
    mf_node *put = mf_enqueue(queue, INTEGERS(graph, MF_SHAPE(3, 2), 1, 2, 3, 4, 5, 6));
    mf_node *take = mf_dequeue(queue, 2);
    EXPECT_ERROR(runs(session, take), "QueueDequeueMany_4: the queue is empty");
    ck_assert(runs(session, put));
    EXPECT_ERROR(runs(session, put), "QueueEnqueueMany_3: the queue is too full");
    EXPECT_VALUE(session, take, 1, 2, 3, 4);
    EXPECT_ERROR(runs(session, take), "holds only 1 of the 2");
    ck_assert(runs(session, put));
    EXPECT_VALUE(session, mf_queue_size(queue), 4);
    EXPECT_VALUE(session, mf_dequeue(queue, 4), 5, 6, 1, 2, 3, 4, 5, 6);
    mf_session_free(session);
}

static struct {
    size_t bytes, buffers, products;
} used;

static void *allocate_counted(mf_device *device, size_t bytes)
{
    used.bytes += bytes;
    used.buffers++;
    return mf_cpu.allocate(device, bytes);
}

static void release_counted(mf_device *device, void *memory)
{
    used.buffers -= memory != NULL;
    mf_cpu.release(device, memory);
}

static bool multiply_counted(const mf_call *call)
{
    used.products++;
    return call->node->op->compute(call);
}

static mf_kernel *kernel_counted(const mf_node *node)
{
    return equals(node->op->name, "MatMul") ? multiply_counted : mf_cpu.kernel_for(node);
}

TEST(another_device_supplies_the_memory_and_kernels_and_buffers_are_reused)
{
    mf_device device = mf_cpu;
    device.allocate = allocate_counted;
    device.release = release_counted;
    device.kernel_for = kernel_counted;
    mf_graph *graph = mf_graph_new();
    mf_node *x = mf_fill(graph, MF_SHAPE(16, 16), 1.0F / 16);
    for (int i = 0; i < 100; i++)
        x = mf_matmul(x, x);
    mf_session *session = mf_session_on(graph, &device);
    EXPECT_VALUE(session, mf_reduce_sum(x, MF_ALL_AXES), 16);
    ck_assert_uint_eq(used.products, 100);
    ck_assert_uint_ge(used.bytes, 2 * sizeof(float[16][16]));
    ck_assert_uint_lt(used.bytes, 3 * sizeof(float[16][16]));
    mf_session_free(session);
    ck_assert_uint_eq(used.buffers, 0);
    mf_graph_free(graph);
}

TEST(no_two_ops_share_a_name)
{
    ck_assert_int_gt(mf_ops_end - mf_ops, 50);
    for (const mf_op *const *op = mf_ops; op != mf_ops_end; op++)
        for (const mf_op *const *other = mf_ops; other != op; other++)
            ck_assert_str_ne((*op)->name, (*other)->name);
}
