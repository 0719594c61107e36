/* In-graph loops. In each, the first value counts the iterations. */
#include "tests/unit/miniflow/checks.h"

typedef struct setting {
    mf_graph *graph;
    mf_node *limit, *queue, *weight, *awaited, *built_inside;
} setting;

static mf_node *is_below_limit(mf_node *const *values, void *context)
{
    return mf_less(values[0], ((setting *)context)->limit);
}

static void count(mf_node **values, void *context)
{
    setting *s = context;
    values[0] = s->built_inside = mf_add(values[0], mf_integer(s->graph, 1));
    if (s->awaited != NULL)
        values[0] = mf_after(values[0], s->awaited);
}

static void advance_fibonacci(mf_node **values, void *context)
{
    count(values, context);
    mf_node *older = values[1];
    values[1] = values[2];
    values[2] = mf_add(older, values[2]);
}

TEST(values_may_trade_places_for_a_fed_number_of_iterations)
{
    setting s = {0};
    mf_session *session = new_session(&s.graph);
    s.limit = mf_placeholder(s.graph, MF_INT32, MF_SCALAR);
    mf_node *values[] = {mf_integer(s.graph, 0), mf_scalar(s.graph, 0), mf_scalar(s.graph, 1)};
    ck_assert(mf_while_loop(values, 3, is_below_limit, advance_fibonacci, &s));
    const int32_t limits[] = {10, 0, 20}, numbers[] = {55, 0, 6765};
    for (size_t i = 0; i < COUNT_OF(limits); i++) {
        mf_tensor result;
        mf_feed feed = {s.limit, {MF_INT32, MF_SCALAR, &limits[i]}};
        ck_assert(mf_run(session, &feed, 1, &values[1], 1, &result));
        EXPECT_ELEMENTS(result, numbers[i]);
    }
    mf_session_free(session);
}

static void add_inner_count(mf_node **values, void *context)
{
    setting *s = context, inner = {s->graph, .limit = mf_mul(values[0], values[0])};
    mf_node *counter = mf_integer(s->graph, 0);
    ck_assert(mf_while_loop(&counter, 1, is_below_limit, count, &inner));
    values[1] = mf_add(values[1], counter);
    count(values, context);
}

TEST(loops_nest)
{
    setting s = {0};
    mf_session *session = new_session(&s.graph);
    s.limit = mf_add(mf_integer(s.graph, 5), mf_integer(s.graph, 6));
    mf_node *values[] = {mf_integer(s.graph, 0), mf_integer(s.graph, 0)};
    ck_assert(mf_while_loop(values, 2, is_below_limit, add_inner_count, &s));
    EXPECT_VALUE(session, values[1], 385); /* the squares up to 10 */
    mf_session_free(session);
}

TEST(what_is_built_outside_runs_once)
{
    setting s = {0};
    mf_session *session = new_session(&s.graph);
    mf_node *calls = mf_variable(mf_integer(s.graph, 0)), *steps = mf_integer(s.graph, 0);
    s.limit = mf_integer(s.graph, 9);
    s.awaited = mf_assign(calls, mf_add(calls, mf_integer(s.graph, 1)));
    ck_assert(mf_while_loop(&steps, 1, is_below_limit, count, &s));
    ck_assert(runs(session, mf_initializer(s.graph)));
    EXPECT_VALUE(session, steps, 9);
    EXPECT_VALUE(session, calls, 1);
    mf_session_free(session);
}

static mf_node *train_step(const setting *s)
{
    mf_node *loss = mf_square(mf_sub(s->weight, mf_dequeue(s->queue, 1)));
    return mf_adam(loss, mf_scalar(s->graph, 0.1F), 0.9F, 0.999F, 1e-8F);
}

static void train(mf_node **values, void *context)
{
    ((setting *)context)->awaited = train_step(context);
    count(values, context);
}

TEST(a_body_that_dequeues_and_trains_equals_separate_runs)
{
    setting s = {0};
    mf_session *looped = new_session(&s.graph), *stepped = mf_session_new(s.graph);
    s.limit = mf_integer(s.graph, 50);
    s.weight = mf_variable(mf_scalar(s.graph, 0));
    s.queue = mf_queue(s.graph, 50, MF_FLOAT32, MF_SCALAR);
    mf_node *fill = mf_enqueue(s.queue, mf_random_uniform(s.graph, MF_SHAPE(50), 2, 4, 1));
    mf_node *step = train_step(&s), *steps = mf_integer(s.graph, 0);
    ck_assert(mf_while_loop(&steps, 1, is_below_limit, train, &s));
    mf_node *start = mf_group((mf_node *[]){mf_initializer(s.graph), fill}, 2);

    ck_assert(runs(stepped, start));
    for (int i = 0; i < 50; i++)
        ck_assert(runs(stepped, step));
    double learnt = element_of(value_of(stepped, s.weight), 0);
    ck_assert_double_eq_tol(learnt, 3, 0.5);
    for (int attempt = 0; attempt < 2; attempt++) {
        ck_assert(
            runs(looped, mf_after(steps, start))); /* slots are set once, not each time round */
        if (attempt == 0)
            EXPECT_VALUE(looped, s.weight, learnt);
        EXPECT_ERROR(runs(looped, steps), "the queue is empty");
    }
    mf_session_free(stepped);
    mf_session_free(looped);
}

static void change_type(mf_node **values, void *context)
{
    (void)context;
    values[0] = mf_cast(values[0], MF_FLOAT32);
}

static mf_node *is_no_scalar(mf_node *const *values, void *context)
{
    (void)context;
    return mf_reshape(values[0], MF_SHAPE(1));
}

TEST(a_bad_loop_is_refused_and_a_good_one_keeps_its_inside_to_itself)
{
    setting s = {0};
    mf_session *session = new_session(&s.graph);
    s.limit = mf_integer(s.graph, 3);
    mf_node *zero = mf_integer(s.graph, 0), *one = mf_scalar(s.graph, 1), *value = zero;
    EXPECT_ERROR(mf_while_loop(&value, 1, is_below_limit, change_type, &s),
                 "While: a next value is float32 [], but must be int32 []");
    ck_assert_ptr_null(value);
    EXPECT_ERROR(mf_while_loop((mf_node *[]){zero}, 1, is_no_scalar, count, &s),
                 "the test is int32 [1]");
    EXPECT_ERROR(mf_while_loop((mf_node *[]){one}, 1, is_below_limit, count, &s),
                 "Less: the types");
    EXPECT_ERROR(mf_while_loop((mf_node *[]){zero}, 1, NULL, count, &s), "needs a test");

    mf_node *values[] = {zero, one, one}, *gradient;
    ck_assert(mf_while_loop(values, 3, is_below_limit, advance_fibonacci, &s));
    EXPECT_ERROR(mf_add(s.built_inside, zero), "Add: input 1 was built inside a loop");
    EXPECT_ERROR(runs(session, s.built_inside), "fetch 1 was built inside a loop");
    EXPECT_ERROR(mf_gradients(values[2], &one, 1, &gradient), "has no gradient");
    EXPECT_VALUE(session, values[2], 5);
    mf_session_free(session);
}
