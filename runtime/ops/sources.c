/* Ops with no inputs: placeholders, constants and seeded random values. */
#include <math.h>

#include "runtime/core/graph.h"

static bool infer_placeholder(const mf_call *call)
{
    return mf_gives(call, call->node->attributes.type, call->node->attributes.shape);
}

MF_OP(mf_placeholder_op, "Placeholder", 0, infer_placeholder, .traits = MF_GLOBAL);

mf_node *mf_placeholder(mf_graph *graph, mf_type type, mf_shape shape)
{
    return mf_graph_add(graph,
                        &(mf_recipe){&mf_placeholder_op, .attributes = {type, .shape = shape}});
}

MF_OP(mf_constant_op, "Const", 0, mf_infer_declared, .traits = MF_GLOBAL);

mf_node *mf_constant(mf_graph *graph, mf_tensor value)
{
    return mf_graph_add(graph, &(mf_recipe){&mf_constant_op, .data = value.data,
                                            .attributes = {value.type, .shape = value.shape}});
}

mf_node *mf_scalar(mf_graph *graph, float value)
{
    return mf_constant(graph, (mf_tensor){MF_FLOAT32, MF_SCALAR, &value});
}

mf_node *mf_integer(mf_graph *graph, int32_t value)
{
    return mf_constant(graph, (mf_tensor){MF_INT32, MF_SCALAR, &value});
}

static mf_node *add_generator(mf_graph *graph, const mf_op *op, mf_shape shape, float first,
                              float second, uint32_t seed)
{
    mf_attributes attributes = {MF_FLOAT32, shape, .seed = seed, .reals = {first, second}};
    return mf_graph_add(graph, &(mf_recipe){op, .attributes = attributes});
}

static bool compute_fill(const mf_call *call)
{
    float *values = call->output->data, value = call->node->attributes.reals[0];
    for (size_t i = 0; i < call->output->count; i++)
        values[i] = value;
    return true;
}

MF_OP(mf_fill_op, "Fill", 0, mf_infer_declared, compute_fill);

mf_node *mf_fill(mf_graph *graph, mf_shape shape, float value)
{
    return add_generator(graph, &mf_fill_op, shape, value, 0, 0);
}

static uint64_t scramble(uint64_t bits)
{
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return bits ^ bits >> 31;
}

/* The node's next number from [0, 1), by SplitMix64, whose whole state is a count. */
static float draw(const mf_call *call)
{
    uint64_t position = ++call->state->length * UINT64_C(0x9e3779b97f4a7c15);
    return (float)(scramble(scramble(call->node->attributes.seed) + position) >> 40) * 0x1p-24F;
}

static bool compute_uniform(const mf_call *call)
{
    float low = call->node->attributes.reals[0], high = call->node->attributes.reals[1];
    float *values = call->output->data;
    for (size_t i = 0; i < call->output->count; i++)
        values[i] = low + (high - low) * draw(call);
    return true;
}

MF_OP(mf_uniform_op, "RandomUniform", 0, mf_infer_declared, compute_uniform,
      .traits = MF_HAS_STATE);

mf_node *mf_random_uniform(mf_graph *graph, mf_shape shape, float low, float high, uint32_t seed)
{
    return add_generator(graph, &mf_uniform_op, shape, low, high, seed);
}

/* The Box-Muller transform. */
static bool compute_normal(const mf_call *call)
{
    float mean = call->node->attributes.reals[0], deviation = call->node->attributes.reals[1];
    float *values = call->output->data;
    for (size_t i = 0; i < call->output->count; i++) {
        float radius = sqrtf(-2 * logf(1 - draw(call)));
        values[i] = mean + deviation * radius * cosf(2 * (float)M_PI * draw(call));
    }
    return true;
}

MF_OP(mf_normal_op, "RandomNormal", 0, mf_infer_declared, compute_normal, .traits = MF_HAS_STATE);

mf_node *mf_random_normal(mf_graph *graph, mf_shape shape, float mean, float deviation,
                          uint32_t seed)
{
    return add_generator(graph, &mf_normal_op, shape, mean, deviation, seed);
}
