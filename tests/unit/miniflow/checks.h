/* What the tests of miniflow share. */
#ifndef TESTS_UNIT_MINIFLOW_CHECKS_H
#define TESTS_UNIT_MINIFLOW_CHECKS_H

#include "miniflow.h"
#include "report/base/strings.h"
#include "tests/unit/unit.h"

#define EXPECT_ERROR(succeeded, part)                                \
    do {                                                             \
        ck_assert(!(succeeded));                                     \
        ck_assert_msg(contains(mf_error(), part), "%s", mf_error()); \
    } while (0)

#define FLOATS(graph, shape, ...) \
    mf_constant(graph, (mf_tensor){MF_FLOAT32, shape, (float[]){__VA_ARGS__}})
#define INTEGERS(graph, shape, ...) \
    mf_constant(graph, (mf_tensor){MF_INT32, shape, (int32_t[]){__VA_ARGS__}})

static inline bool runs(mf_session *session, mf_node *node)
{
    return mf_run(session, NULL, 0, &node, 1, NULL);
}

static inline mf_tensor value_of(mf_session *session, mf_node *node)
{
    mf_tensor result;
    ck_assert_msg(mf_run(session, NULL, 0, &node, 1, &result), "%s", mf_error());
    return result;
}

static inline size_t count_of(mf_tensor tensor)
{
    size_t count = 1;
    for (int i = 0; i < tensor.shape.rank; i++)
        count *= (size_t)tensor.shape.sizes[i];
    return count;
}

static inline double element_of(mf_tensor tensor, size_t index)
{
    return tensor.type == MF_INT32 ? (double)((const int32_t *)tensor.data)[index]
                                   : (double)((const float *)tensor.data)[index];
}

#define EXPECT_ELEMENTS(tensor, ...)                                   \
    do {                                                               \
        const double expected[] = {__VA_ARGS__};                       \
        mf_tensor actual = tensor;                                     \
        ck_assert_uint_eq(count_of(actual), COUNT_OF(expected));       \
        for (size_t at = 0; at < COUNT_OF(expected); at++)             \
            ck_assert_double_eq(element_of(actual, at), expected[at]); \
    } while (0)

#define EXPECT_VALUE(session, node, ...) EXPECT_ELEMENTS(value_of(session, node), __VA_ARGS__)

/* A session that owns its graph, so that a test has only one thing to free. */
static inline mf_session *new_session(mf_graph **graph)
{
    *graph = mf_graph_new();
    mf_session *session = mf_session_new(*graph);
    mf_graph_free(*graph);
    return session;
}

#endif
