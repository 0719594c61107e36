/* Bad input names the op and the cause, and leaves the graph and the session usable. */
#include "tests/unit/miniflow/checks.h"

TEST(a_bad_op_is_refused_and_adds_nothing)
{
    mf_graph *graph = mf_graph_new(), *other = mf_graph_new();
    mf_node *two = mf_placeholder(graph, MF_FLOAT32, MF_SHAPE(2));
    mf_node *grid = mf_placeholder(graph, MF_FLOAT32, MF_SHAPE(MF_ANY, 3));
    mf_node *whole = mf_integer(graph, 1), *variable = mf_variable(two);
    mf_node *queue = mf_queue(graph, 4, MF_FLOAT32, MF_SHAPE(2));
    size_t size = mf_graph_size(graph);

    EXPECT_ERROR(mf_mul(mf_add(two, grid), two), "Add: shapes [2] and [?, 3] do not broadcast");
    EXPECT_ERROR(mf_less(two, whole), "Less: the types of float32 [2] and int32 [] differ");
    EXPECT_ERROR(mf_exp(whole), "Exp: the input is int32 [], but must be float32 []");
    EXPECT_ERROR(mf_add(two, mf_scalar(other, 1)), "Add: input 2 is a node of another graph");
    EXPECT_ERROR(mf_matmul(two, grid), "MatMul: the left factor is float32 [2], but must be");
    EXPECT_ERROR(mf_reduce_sum(two, 1), "Sum: shape [2] has no axis 1");
    EXPECT_ERROR(mf_transpose(grid, 0, -3), "Transpose: shape [?, 3] has no axis -3");
    EXPECT_ERROR(mf_reshape(two, MF_SHAPE(3)), "Reshape: shape [2] cannot become [3]");
    EXPECT_ERROR(mf_reshape(two, MF_SHAPE(MF_ANY, MF_ANY)), "only one size");
    EXPECT_ERROR(mf_slice(two, 0, 1, INT32_MAX), "Slice: axis 0 of [2] does not have");
    EXPECT_ERROR(mf_concat((mf_node *[]){two, grid}, 2, 0), "Concat: a part is float32 [?, 3]");
    EXPECT_ERROR(mf_softmax_cross_entropy(grid, two), "SoftmaxCrossEntropy: the label is float32");
    EXPECT_ERROR(mf_cast(two, 7), "Cast: 7 is not a type");
    EXPECT_ERROR(mf_assign(two, two), "Assign: its target is Placeholder_1, not a variable");
    EXPECT_ERROR(mf_assign(variable, grid), "Assign: the value is float32 [?, 3]");
    EXPECT_ERROR(mf_variable(grid), "Variable: every size of [?, 3] must be known");
    EXPECT_ERROR(mf_enqueue(queue, two), "QueueEnqueueMany: the batch is float32 [2]");
    EXPECT_ERROR(mf_dequeue(variable, 1), "not a queue");
    EXPECT_ERROR(mf_dequeue(queue, 5), "cannot take 5 items from a queue for 4");
    EXPECT_ERROR(mf_neg(queue), "Neg: input 1 is a queue");
    EXPECT_ERROR(mf_queue(graph, 0, MF_FLOAT32, MF_SCALAR), "FIFOQueue: its capacity");
    EXPECT_ERROR(mf_constant(graph, (mf_tensor){MF_FLOAT32, MF_SHAPE(2), NULL}), "has no data");
    EXPECT_ERROR(mf_fill(graph, MF_SHAPE(1 << 16, 1 << 16), 0),
                 "Fill: shape [65536, 65536] has more");
    EXPECT_ERROR(mf_placeholder(graph, MF_FLOAT32, (mf_shape){.rank = 9}), "the rank is 9");
    EXPECT_ERROR(mf_placeholder(graph, MF_FLOAT32, MF_SHAPE(-2)), "negative size");
    EXPECT_ERROR(mf_group(NULL, 0), "NoOp: a group needs");
    EXPECT_ERROR(mf_sgd(variable, two), "ApplyGradientDescent: the rate is float32 [2]");
    EXPECT_ERROR(mf_adam(variable, two, 1, 0, 0), "ApplyAdam: a momentum, decay or beta of 1");
    EXPECT_ERROR(mf_exponential_decay(two, whole, 0, 1), "must be positive");
    ck_assert_uint_eq(mf_graph_size(graph), size);

    ck_assert_ptr_nonnull(mf_add(two, two));
    mf_graph_free(graph);
    mf_graph_free(other);
}

TEST(a_bad_run_fails_and_the_next_succeeds)
{
    mf_graph *graph, *other = mf_graph_new();
    mf_session *session = new_session(&graph);
    mf_node *x = mf_name(mf_placeholder(graph, MF_FLOAT32, MF_SHAPE(MF_ANY)), "x");
    mf_node *sum = mf_name(mf_add(x, FLOATS(graph, MF_SHAPE(2), 10, 20)), "sum");
    mf_feed feeds[] = {{x, {MF_FLOAT32, MF_SHAPE(3), (float[]){1, 2, 3}}},
                       {x, {MF_INT32, MF_SHAPE(2), (int32_t[]){1, 2}}}};
    EXPECT_ERROR(runs(session, sum),
                 "Placeholder \"x\": this float32 [?] is needed, but was not fed");
    EXPECT_ERROR(mf_run(session, feeds, 1, &sum, 1, NULL),
                 "Add \"sum\": shapes [3] and [2] do not");
    EXPECT_ERROR(mf_run(session, feeds + 1, 1, &sum, 1, NULL), "but was fed int32 [2]");
    feeds[1] = feeds[0];
    EXPECT_ERROR(mf_run(session, feeds, 2, &sum, 1, NULL), "Placeholder \"x\" is fed twice");
    EXPECT_ERROR(mf_run(session, NULL, 1, &sum, 1, NULL), "no list of 1 feeds");
    EXPECT_ERROR(mf_run(session, NULL, 0, NULL, 0, NULL), "nothing to fetch");
    EXPECT_ERROR(runs(session, mf_scalar(other, 1)), "Const_1: fetch 1 is a node of another graph");

    mf_node *one = mf_integer(graph, 1), *weight = mf_name(mf_variable(one), "w");
    EXPECT_ERROR(runs(session, mf_add(weight, one)), ": Variable \"w\" is uninitialised");
    EXPECT_ERROR(runs(session, mf_assign(weight, weight)), "is uninitialised");
    EXPECT_ERROR(runs(session, mf_div(one, mf_sub(one, one))), "an integer is divided by zero");
    EXPECT_ERROR(runs(session, mf_one_hot(one, 1)), "label 1 is 1, but there are 1 classes");
    EXPECT_ERROR(runs(session, mf_queue(graph, 1, MF_INT32, MF_SCALAR)), "is a queue");
    feeds[1].node = weight;
    EXPECT_ERROR(mf_run(session, feeds + 1, 1, &one, 1, NULL), "a variable cannot be fed");

    mf_tensor result;
    feeds[0].value.shape = MF_SHAPE(2);
    ck_assert(mf_run(session, feeds, 1, &sum, 1, &result));
    EXPECT_ELEMENTS(result, 11, 22);
    mf_session_free(session);
    mf_graph_free(other);
}

TEST(a_name_belongs_to_one_node)
{
    mf_graph *graph = mf_graph_new();
    mf_node *first = mf_name(mf_scalar(graph, 1), "rate"), *second = mf_scalar(graph, 2);
    EXPECT_ERROR(mf_name(second, "rate"), "Const_2: its name is taken by Const \"rate\"");
    EXPECT_ERROR(mf_name(first, "pace"), "has a name already");
    EXPECT_ERROR(mf_name(second, ""), "cannot be empty");
    EXPECT_ERROR(mf_find(graph, "pace"), "no node named \"pace\"");
    ck_assert_ptr_eq(mf_name(second, "pace"), second);
    ck_assert_ptr_eq(mf_find(graph, "pace"), second);
    ck_assert_ptr_eq(mf_find(graph, "rate"), first);
    mf_graph_free(graph);
}

TEST(a_finalized_graph_runs_but_does_not_grow)
{
    mf_graph *graph;
    mf_session *session = new_session(&graph);
    mf_node *one = mf_scalar(graph, 1);
    mf_graph_finalize(graph);
    EXPECT_ERROR(mf_neg(one), "Neg: the graph is finalized");
    EXPECT_VALUE(session, one, 1);
    mf_session_free(session);
}

TEST(a_gradient_that_does_not_exist_is_an_error)
{
    mf_graph *graph = mf_graph_new();
    mf_node *x = mf_scalar(graph, 1), *y = mf_scalar(graph, 2), *gradient = x;
    EXPECT_ERROR(mf_gradients(mf_neg(y), &x, 1, &gradient), "no gradient for Const_1");
    ck_assert_ptr_null(gradient);
    EXPECT_ERROR(mf_gradients(mf_stop_gradient(x), &x, 1, &gradient), "no gradient for Const_1");
    EXPECT_ERROR(mf_gradients(mf_less(x, y), &x, 1, &gradient), "the loss is int32");
    EXPECT_ERROR(mf_gradients(mf_assign(mf_variable(y), x), &x, 1, &gradient),
                 "Assign_8 has no gradient");
    EXPECT_ERROR(mf_sgd(x, y), "the loss has a gradient for no variable");
    mf_graph_free(graph);
}

TEST(null_passes_through_and_keeps_the_first_message)
{
    mf_node *failed = NULL;
    EXPECT_ERROR(mf_load(NULL), "no path");
    mf_node *results[] = {mf_scalar(NULL, 1),       mf_variable(failed),
                          mf_initializer(NULL),     mf_group(&failed, 1),
                          mf_concat(&failed, 1, 0), mf_adam(failed, failed, 0, 0, 0),
                          mf_name(failed, "x"),     mf_find(NULL, "x"),
                          mf_dequeue(failed, 1),    mf_exponential_decay(failed, failed, 1, 1)};
    for (size_t i = 0; i < COUNT_OF(results); i++)
        EXPECT_ERROR(results[i], "no path");
    EXPECT_ERROR(mf_gradients(failed, &failed, 1, &failed), "no path");
    EXPECT_ERROR(runs(mf_session_new(NULL), failed) || mf_save(NULL, "x"), "no path");
}
