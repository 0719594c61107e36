/* The optimizers. Each updates a variable and its own slots for it in place, in one pass. */
#include <stdlib.h>

#include "runtime/core/graph.h"
#include "runtime/ops/autodiff/gradients.h"
#include "runtime/ops/cpu/vector.h"

/* The inputs of an update, as far as its op has them. */
enum {
    VARIABLE,
    GRADIENT,
    RATE,
    FIRST_SLOT,
    SECOND_SLOT,
    STEP, /* how many updates there have been, with this one */
    MOST_INPUTS
};

static bool infer_update(const mf_call *call)
{
    mf_shape shape = call->inputs[VARIABLE]->shape;
    int count = call->node->input_count;
    bool ok =
        mf_check_type(call->inputs[VARIABLE], "the variable", MF_FLOAT32) &&
        mf_check_form(call->inputs[GRADIENT], "the gradient", MF_FLOAT32, shape) &&
        mf_check_form(call->inputs[RATE], "the rate", MF_FLOAT32, MF_SCALAR) &&
        (count <= STEP || mf_check_form(call->inputs[STEP], "the step", MF_FLOAT32, MF_SCALAR));
    for (int i = FIRST_SLOT; ok && i < count && i < STEP; i++)
        ok = mf_check_form(call->inputs[i], "a slot", MF_FLOAT32, shape) &&
             (call->node->inputs[i]->op == &mf_variable_op || mf_fail("a slot is no variable"));
    return ok && mf_gives_nothing(call);
}

#define UPDATE(symbol, name, arity, kernel)                                      \
    MF_OP(symbol, name, arity, infer_update, kernel, .traits = MF_CHANGES_STATE, \
          .acts_on = &mf_variable_op)

static float *input(const mf_call *call, int index)
{
    return call->inputs[index]->data;
}

MF_VECTORISED static bool apply_sgd(const mf_call *call)
{
    float *weights = input(call, VARIABLE), *gradient = input(call, GRADIENT);
    float rate = *input(call, RATE);
    for (size_t i = 0, count = call->inputs[VARIABLE]->count; i < count; i++)
        weights[i] -= rate * gradient[i];
    return true;
}

UPDATE(mf_sgd_op, "ApplyGradientDescent", RATE + 1, apply_sgd);

MF_VECTORISED static bool apply_momentum(const mf_call *call)
{
    float *weights = input(call, VARIABLE), *gradient = input(call, GRADIENT);
    float *velocity = input(call, FIRST_SLOT);
    float rate = *input(call, RATE), momentum = call->node->attributes.reals[0];
    for (size_t i = 0, count = call->inputs[VARIABLE]->count; i < count; i++) {
        velocity[i] = momentum * velocity[i] + gradient[i];
        weights[i] -= rate * velocity[i];
    }
    return true;
}

UPDATE(mf_momentum_op, "ApplyMomentum", FIRST_SLOT + 1, apply_momentum);

MF_VECTORISED static bool apply_rmsprop(const mf_call *call)
{
    float *weights = input(call, VARIABLE), *gradient = input(call, GRADIENT);
    float *squares = input(call, FIRST_SLOT), rate = *input(call, RATE);
    float decay = call->node->attributes.reals[0], epsilon = call->node->attributes.reals[2];
    for (size_t i = 0, count = call->inputs[VARIABLE]->count; i < count; i++) {
        squares[i] += (1 - decay) * (gradient[i] * gradient[i] - squares[i]);
        weights[i] -= rate * gradient[i] / sqrtf(squares[i] + epsilon);
    }
    return true;
}

UPDATE(mf_rmsprop_op, "ApplyRMSProp", FIRST_SLOT + 1, apply_rmsprop);

MF_VECTORISED static bool apply_adam(const mf_call *call)
{
    float *weights = input(call, VARIABLE), *gradient = input(call, GRADIENT);
    float *means = input(call, FIRST_SLOT), *squares = input(call, SECOND_SLOT);
    const float *settings = call->node->attributes.reals;
    float beta1 = settings[0], beta2 = settings[1], epsilon = settings[2];
    float step = *input(call, STEP);
    float rate = *input(call, RATE) * sqrtf(1 - powf(beta2, step)) / (1 - powf(beta1, step));
    for (size_t i = 0, count = call->inputs[VARIABLE]->count; i < count; i++) {
        means[i] += (1 - beta1) * (gradient[i] - means[i]);
        squares[i] += (1 - beta2) * (gradient[i] * gradient[i] - squares[i]);
        weights[i] -= rate * means[i] / (sqrtf(squares[i]) + epsilon);
    }
    return true;
}

UPDATE(mf_adam_op, "ApplyAdam", STEP + 1, apply_adam);

/* Makes a variable for an optimizer's own state. It starts at zero when the initializer runs, even
 * if the optimizer is built in a loop. */
static mf_node *new_slot(mf_graph *graph, mf_shape shape)
{
    mf_node *scope = graph->scope;
    graph->scope = NULL;
    mf_node *slot = mf_variable(mf_fill(graph, shape, 0));
    graph->scope = scope;
    return slot;
}

static mf_node *count_steps(mf_graph *graph)
{
    mf_node *steps = new_slot(graph, MF_SCALAR);
    return mf_assign(steps, mf_add(steps, mf_scalar(graph, 1)));
}

/* The updates come after all the gradients, so every gradient sees the old weights. */
static mf_node *update_all(const mf_partial *partials, int count, mf_node *rate, mf_recipe update)
{
    mf_graph *graph = rate->graph;
    mf_node **updates = mf_allocate((size_t)count, sizeof *updates), *inputs[MOST_INPUTS];
    if (updates == NULL) {
        mf_blame(update.op->name);
        return NULL;
    }
    update.inputs = inputs;
    update.input_count = update.op->arity;
    inputs[RATE] = rate;
    inputs[STEP] = update.input_count > STEP ? count_steps(graph) : NULL;
    for (int i = 0; i < count; i++) {
        inputs[VARIABLE] = partials[i].node;
        inputs[GRADIENT] = partials[i].gradient;
        for (int slot = FIRST_SLOT; slot < update.input_count && slot < STEP; slot++)
            inputs[slot] = new_slot(graph, partials[i].node->value.shape);
        updates[i] = mf_graph_add(graph, &update);
    }
    mf_node *group = mf_group(updates, count);
    free(updates);
    return group;
}

/* The settings are two factors of decay and an epsilon, each 0 where the op has no use for it. */
static bool check_settings(const mf_node *loss, const mf_node *rate, const float *settings)
{
    for (int i = 0; i < 2; i++)
        if (!(settings[i] >= 0 && settings[i] < 1))
            return mf_fail("a momentum, decay or beta of %g is not in [0, 1)", settings[i]);
    if (!(settings[2] >= 0))
        return mf_fail("epsilon is %g, but must not be negative", settings[2]);
    return (rate->graph == loss->graph || mf_fail("the rate is a node of another graph")) &&
           mf_check_form(&rate->value, "the rate", MF_FLOAT32, MF_SCALAR);
}

static mf_node *minimise(const mf_op *op, mf_node *loss, mf_node *rate, float decay,
                         float second_decay, float epsilon)
{
    if (loss == NULL || rate == NULL)
        return NULL;
    mf_recipe update = {op, .attributes.reals = {decay, second_decay, epsilon}};
    int count = 0;
    mf_partial *partials = check_settings(loss, rate, update.attributes.reals)
                               ? mf_variable_gradients(loss, &count)
                               : NULL;
    if (partials == NULL) {
        mf_blame(op->name);
        return NULL;
    }
    mf_node *step = update_all(partials, count, rate, update);
    free(partials);
    return step;
}

mf_node *mf_sgd(mf_node *loss, mf_node *rate)
{
    return minimise(&mf_sgd_op, loss, rate, 0, 0, 0);
}

mf_node *mf_momentum(mf_node *loss, mf_node *rate, float momentum)
{
    return minimise(&mf_momentum_op, loss, rate, momentum, 0, 0);
}

mf_node *mf_rmsprop(mf_node *loss, mf_node *rate, float decay, float epsilon)
{
    return minimise(&mf_rmsprop_op, loss, rate, decay, 0, epsilon);
}

mf_node *mf_adam(mf_node *loss, mf_node *rate, float beta1, float beta2, float epsilon)
{
    return minimise(&mf_adam_op, loss, rate, beta1, beta2, epsilon);
}

mf_node *mf_exponential_decay(mf_node *rate, mf_node *step, int period, float factor)
{
    if (rate == NULL || step == NULL)
        return NULL;
    if (period < 1 || !(factor > 0))
        return mf_refuse("mf_exponential_decay", "the period and the factor must be positive");
    mf_node *periods = mf_div(mf_cast(step, MF_FLOAT32), mf_scalar(rate->graph, (float)period));
    return mf_mul(rate, mf_pow(mf_scalar(rate->graph, factor), periods));
}
