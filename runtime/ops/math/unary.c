/* Element-wise ops on one tensor. */
#include "runtime/core/graph.h"
#include "runtime/ops/autodiff/backward.h"
#include "runtime/ops/cpu/vector.h"

static bool infer_unary(const mf_call *call)
{
    return mf_check_type(call->inputs[0], "the input", MF_FLOAT32) && mf_infer_same(call);
}

/* `formula` gives an element from the number x. `slope` builds the gradient from the nodes x, y and
 * g: the input, the output and the upstream gradient. */
#define UNARY(function, name, formula, slope)                                         \
    MF_VECTORISED static bool function##_compute(const mf_call *call)                 \
    {                                                                                 \
        const float *restrict input = call->inputs[0]->data;                          \
        float *restrict output = call->output->data;                                  \
        for (size_t i = 0, count = call->output->count; i < count; i++) {             \
            float x = input[i];                                                       \
            output[i] = formula;                                                      \
        }                                                                             \
        return true;                                                                  \
    }                                                                                 \
    static mf_node *function##_slope(mf_node *y, int input, mf_node *g)               \
    {                                                                                 \
        __attribute__((unused)) mf_node *x = y->inputs[input];                        \
        return slope;                                                                 \
    }                                                                                 \
    MF_OP(function##_op, name, 1, infer_unary, function##_compute, function##_slope); \
    mf_node *function(mf_node *x)                                                     \
    {                                                                                 \
        return MF_APPLY(&function##_op, MF_INPUTS(x));                                \
    }

/* clang-format off */
UNARY(mf_neg,     "Neg",     -x,                 mf_neg(g))
UNARY(mf_abs,     "Abs",     fabsf(x),           mf_abs_gradient(g, x))
UNARY(mf_square,  "Square",  x * x,              mf_mul(g, mf_add(x, x)))
UNARY(mf_sqrt,    "Sqrt",    sqrtf(x),           mf_div(g, mf_add(y, y)))
UNARY(mf_exp,     "Exp",     expf(x),            mf_mul(g, y))
UNARY(mf_log,     "Log",     logf(x),            mf_div(g, x))
UNARY(mf_relu,    "Relu",    x < 0 ? 0 : x,      mf_relu_gradient(g, y))
UNARY(mf_sigmoid, "Sigmoid", 1 / (1 + expf(-x)), mf_sigmoid_gradient(g, y))
UNARY(mf_tanh,    "Tanh",    tanhf(x),           mf_tanh_gradient(g, y))
/* clang-format on */

static bool infer_cast(const mf_call *call)
{
    return mf_gives(call, call->node->attributes.type, call->inputs[0]->shape);
}

static int32_t saturate(float x)
{
    return isnan(x) ? 0 : x >= 0x1p31F ? INT32_MAX : x <= -0x1p31F ? INT32_MIN : (int32_t)x;
}

static bool compute_cast(const mf_call *call)
{
    const mf_value *from = call->inputs[0], *to = call->output;
    if (from->type == to->type)
        return mf_compute_copy(call);
    for (size_t i = 0; i < to->count; i++) {
        if (to->type == MF_INT32)
            ((int32_t *)to->data)[i] = saturate(((const float *)from->data)[i]);
        else
            ((float *)to->data)[i] = (float)((const int32_t *)from->data)[i];
    }
    return true;
}

/* Gradients flow only where both sides are float32. */
MF_OP(mf_cast_op, "Cast", 1, infer_cast, compute_cast, mf_pass_gradient);

mf_node *mf_cast(mf_node *x, mf_type type)
{
    return MF_APPLY(&mf_cast_op, MF_INPUTS(x), .attributes.type = type);
}
