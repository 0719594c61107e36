/* Every gradient, against central differences. */
#include <math.h>
#include <stdlib.h>

#include "runtime/core/graph.h"
#include "tests/unit/miniflow/checks.h"

enum {
    MOST_ELEMENTS = 24
};

typedef mf_node *expression(mf_node *a, mf_node *b);

#define EXPRESSION(name, value)                                          \
    static mf_node *name(mf_node *a, __attribute__((unused)) mf_node *b) \
    {                                                                    \
        return value;                                                    \
    }

EXPRESSION(signs, mf_abs(mf_neg(mf_sub(a, b))))
EXPRESSION(rectified, mf_relu(mf_sub(a, b)))
EXPRESSION(roots, mf_mul(mf_sqrt(a), mf_square(b)))
EXPRESSION(logarithms, mf_mul(mf_exp(a), mf_log(b)))
EXPRESSION(squashed, mf_mul(mf_sigmoid(a), mf_tanh(b)))
EXPRESSION(sums, mf_mul(mf_reduce_sum(a, 1), mf_reduce_sum(b, MF_ALL_AXES)))
EXPRESSION(means, mf_mul(mf_reduce_mean(a, 0), mf_reduce_mean(b, -1)))
EXPRESSION(maxima, mf_mul(mf_reduce_max(a, 1), mf_reduce_max(b, MF_ALL_AXES)))
EXPRESSION(softmaxes, mf_add(mf_softmax(a), mf_log_softmax(b)))
EXPRESSION(cross_entropy,
           mf_softmax_cross_entropy(mf_mul(a, b), INTEGERS(a->graph, MF_SHAPE(2), 2, 0)))
EXPRESSION(moved, mf_mul(mf_reshape(a, MF_SHAPE(MF_ANY, 3, 2)), mf_transpose(b, 0, -1)))
EXPRESSION(sliced, mf_mul(mf_slice(a, 1, 1, 2), mf_slice(b, 0, 1, 1)))
EXPRESSION(stacked, mf_concat((mf_node *[]){a, b, a}, 3, 0))
EXPRESSION(side_by_side, mf_concat((mf_node *[]){a, b, a}, 3, -1))
EXPRESSION(passed_on, mf_mul(mf_after(a, b), mf_cast(b, MF_FLOAT32)))

/* The gradients of a product are products with a flipped factor. */
static mf_node *flipped_products(mf_node *a, mf_node *b)
{
    mf_node *product = mf_mul(mf_matmul(a, b), mf_scalar(a->graph, 0.1F)), *gradients[2];
    ck_assert(mf_gradients(mf_square(product), (mf_node *[]){a, b}, 2, gradients));
    return mf_add(gradients[0], gradients[1]);
}

static const struct example {
    expression *build;
    mf_shape shapes[2];
} examples[] = {
    {mf_add, {{2, {2, 3}}, {1, {3}}}},       {mf_sub, {{3, {2, 1, 3}}, {2, {4, 1}}}},
    {mf_mul, {{0, {0}}, {2, {2, 3}}}},       {mf_mul, {{2, {1, 3}}, {2, {4, 3}}}},
    {mf_div, {{2, {2, 3}}, {2, {2, 1}}}},    {mf_pow, {{2, {2, 3}}, {1, {3}}}},
    {mf_maximum, {{2, {4, 3}}, {1, {3}}}},   {mf_minimum, {{1, {3}}, {2, {4, 3}}}},
    {mf_matmul, {{2, {2, 3}}, {2, {3, 4}}}}, {flipped_products, {{2, {3, 3}}, {2, {3, 3}}}},
    {signs, {{1, {8}}, {1, {8}}}},           {rectified, {{1, {8}}, {1, {8}}}},
    {roots, {{1, {5}}, {1, {5}}}},           {logarithms, {{1, {20}}, {1, {20}}}},
    {squashed, {{1, {20}}, {1, {20}}}},      {sums, {{3, {2, 3, 2}}, {2, {2, 2}}}},
    {means, {{2, {2, 3}}, {2, {3, 4}}}},     {maxima, {{3, {2, 3, 2}}, {2, {2, 2}}}},
    {softmaxes, {{2, {2, 4}}, {2, {2, 4}}}}, {cross_entropy, {{2, {2, 3}}, {1, {3}}}},
    {moved, {{2, {4, 6}}, {3, {2, 3, 4}}}},  {sliced, {{2, {2, 4}}, {2, {3, 2}}}},
    {stacked, {{2, {2, 3}}, {2, {1, 3}}}},   {side_by_side, {{2, {2, 3}}, {2, {2, 1}}}},
    {passed_on, {{1, {3}}, {1, {3}}}},
};

typedef struct trial {
    mf_session *session;
    mf_feed feeds[2];
    float values[2][MOST_ELEMENTS];
    mf_node *loss, *gradients[2];
} trial;

static mf_tensor fetch(const trial *t, mf_node *node)
{
    mf_tensor result;
    ck_assert_msg(mf_run(t->session, t->feeds, 2, &node, 1, &result), "%s", mf_error());
    return result;
}

/* The values are positive and at least 0.03 apart, so no difference straddles a kink. The loss
 * weighs each output differently. */
static void open_trial(trial *t, const struct example *example, bool hides_batch)
{
    mf_graph *graph;
    t->session = new_session(&graph);
    mf_node *inputs[2];
    for (int input = 0; input < 2; input++) {
        for (int i = 0; i < MOST_ELEMENTS; i++)
            t->values[input][i] = 0.5F + 0.03F * (float)((input * MOST_ELEMENTS + i) * 19 % 49);
        mf_shape declared = example->shapes[input];
        if (hides_batch && declared.rank > 0 && example->build != flipped_products)
            declared.sizes[0] = MF_ANY;
        inputs[input] = mf_placeholder(graph, MF_FLOAT32, declared);
        t->feeds[input] =
            (mf_feed){inputs[input], {MF_FLOAT32, example->shapes[input], t->values[input]}};
    }
    mf_node *output = example->build(inputs[0], inputs[1]);
    float weights[MOST_ELEMENTS];
    for (int i = 0; i < MOST_ELEMENTS; i++)
        weights[i] = cosf((float)i);
    mf_tensor weighing = {MF_FLOAT32, fetch(t, output).shape, weights};
    ck_assert_uint_le(count_of(weighing), MOST_ELEMENTS);
    t->loss = mf_reduce_sum(mf_mul(output, mf_constant(graph, weighing)), MF_ALL_AXES);
    ck_assert_msg(mf_gradients(t->loss, inputs, 2, t->gradients), "%s", mf_error());
}

static double difference(const trial *t, float *value)
{
    const float step = 1.0F / 128, middle = *value;
    *value = middle + step;
    double above = element_of(fetch(t, t->loss), 0);
    *value = middle - step;
    double below = element_of(fetch(t, t->loss), 0);
    *value = middle;
    return (above - below) / (2 * step);
}

TEST_TIMES(a_gradient_agrees_with_finite_differences, 2 * COUNT_OF(examples))
{
    trial t;
    open_trial(&t, &examples[_i / 2], _i % 2);
    for (int input = 0; input < 2; input++) {
        size_t count = count_of(t.feeds[input].value);
        ck_assert_uint_eq(count_of(fetch(&t, t.gradients[input])), count);
        for (size_t i = 0; i < count; i++) {
            double expected = difference(&t, &t.values[input][i]);
            ck_assert_double_eq_tol(element_of(fetch(&t, t.gradients[input]), i), expected,
                                    1e-3 * (1 + fabs(expected)));
        }
    }
    mf_session_free(t.session);
}

static bool is_in_an_example(const mf_op *op)
{
    bool found = false;
    for (size_t i = 0; !found && i < COUNT_OF(examples); i++) {
        trial t;
        open_trial(&t, &examples[i], false);
        for (size_t index = 0; index <= t.loss->index; index++)
            found |= t.loss->graph->nodes[index]->op == op;
        mf_session_free(t.session);
    }
    return found;
}

TEST(every_op_with_a_gradient_has_an_example)
{
    for (const mf_op *const *op = mf_ops; op != mf_ops_end; op++)
        ck_assert_msg((*op)->gradient == NULL || is_in_an_example(*op), "%s", (*op)->name);
}

TEST(a_power_has_finite_gradients_at_zero_and_below)
{
    mf_graph *graph;
    mf_session *session = new_session(&graph);
    mf_node *inputs[] = {FLOATS(graph, MF_SHAPE(3), 0, 0, -3), FLOATS(graph, MF_SHAPE(3), 0, 2, 2)};
    mf_node *gradients[2];
    ck_assert(mf_gradients(mf_pow(inputs[0], inputs[1]), inputs, 2, gradients));
    EXPECT_VALUE(session, gradients[0], 0, 0, -6);
    EXPECT_VALUE(session, gradients[1], 0, 0, 0);
    mf_session_free(session);
}
