/* miniflow's graphs and sessions. */
#include "miniflow.h"
#include "report/base/strings.h"
#include "tests/unit/unit.h"

#define EXPECT_ERROR(succeeded, part)                                \
    do {                                                             \
        ck_assert(!(succeeded));                                     \
        ck_assert_msg(contains(mf_error(), part), "%s", mf_error()); \
    } while (0)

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

TEST(bad_input_names_the_op_and_leaves_all_usable)
{
    mf_graph *graph = mf_graph_new(), *other = mf_graph_new();
    mf_node *two = mf_placeholder(graph, MF_FLOAT32, MF_SHAPE(2));
    mf_node *three = mf_placeholder(graph, MF_FLOAT32, MF_SHAPE(3));
    EXPECT_ERROR(mf_mul(mf_add(two, three), two), "Add: shapes [2] and [3] do not broadcast");
    EXPECT_ERROR(mf_add(two, mf_scalar(other, 1)), "another graph");
    EXPECT_ERROR(mf_assign(two, two), "not a variable");
    ck_assert_uint_eq(mf_graph_size(graph), 2);

    mf_node *sum = mf_add(two, two);
    mf_session *session = mf_session_new(graph);
    mf_feed feed = {two, {MF_FLOAT32, MF_SHAPE(3), (float[]){1, 2, 3}}};
    mf_tensor result;
    EXPECT_ERROR(mf_run(session, NULL, 0, &sum, 1, &result), "was not fed");
    EXPECT_ERROR(mf_run(session, &feed, 1, &sum, 1, &result), "but was fed float32 [3]");
    feed.value.shape = MF_SHAPE(2);
    ck_assert(mf_run(session, &feed, 1, &sum, 1, &result));
    ck_assert_float_eq(((const float *)result.data)[1], 4);
    mf_session_free(session);
    mf_graph_free(graph);
    mf_graph_free(other);
}
