/* Element-wise ops on two tensors, which broadcast. */
#include "runtime/core/graph.h"
#include "runtime/ops/autodiff/backward.h"
#include "runtime/ops/cpu/rows.h"
#include "runtime/ops/cpu/vector.h"

static bool infer_arithmetic(const mf_call *call)
{
    const mf_value *left = call->inputs[0], *right = call->inputs[1];
    call->output->type = left->type;
    if (left->type != right->type)
        return mf_fail("the types of %s and %s differ; use mf_cast",
                       mf_form_format(left->type, left->shape).text,
                       mf_form_format(right->type, right->shape).text);
    return mf_shape_broadcast(&left->shape, &right->shape, &call->output->shape);
}

static bool infer_real(const mf_call *call)
{
    return mf_check_type(call->inputs[0], "the input", MF_FLOAT32) && infer_arithmetic(call);
}

static bool infer_comparison(const mf_call *call)
{
    return infer_arithmetic(call) && mf_gives(call, MF_INT32, call->output->shape);
}

/* Whether broadcasting against `other` could repeat any element of `shape`. */
static bool may_stretch(const mf_shape *shape, const mf_shape *other)
{
    bool may = other->rank > shape->rank;
    for (int back = 0; back < shape->rank; back++) {
        int size = mf_size_from_last(shape, back);
        may |= (size == 1 || size == MF_ANY) && mf_size_from_last(other, back) != 1;
    }
    return may;
}

static mf_node *undo_broadcast(mf_node *gradient, const mf_node *node, int input)
{
    mf_node *own = node->inputs[input], *other = node->inputs[1 - input];
    return may_stretch(&own->value.shape, &other->value.shape) ? mf_sum_like(gradient, own)
                                                               : gradient;
}

static mf_node *where(mf_node *condition, mf_node *x)
{
    return mf_mul(mf_cast(condition, MF_FLOAT32), x);
}

/* Returns the derivative of a^b by a, which is b a^(b - 1). It is 0 where b is 0, though a^-1 may
 * be infinite. */
static mf_node *slope_by_base(mf_node *a, mf_node *b)
{
    mf_node *step = mf_cast(mf_not_equal(b, mf_scalar(b->graph, 0)), MF_FLOAT32);
    return mf_mul(b, mf_pow(a, mf_sub(b, step)));
}

/* Returns the derivative of a^b by b, which is a^b log a. It is taken as 0 where a has no
 * logarithm. */
static mf_node *slope_by_exponent(mf_node *a, mf_node *y)
{
    mf_node *lacks_log = mf_cast(mf_less_equal(a, mf_scalar(a->graph, 0)), MF_FLOAT32);
    return mf_mul(y, mf_log(mf_add(mf_relu(a), lacks_log)));
}

#define EACH_IN_ROW(number, left_index, right_index, formula) \
    for (size_t i = 0; i < length; i++) {                     \
        number a = left[left_index], b = right[right_index];  \
        output[i] = (typeof(*output))(formula);               \
    }

/* Three loops, since the compiler can vectorise only those whose strides it knows. */
#define KERNEL(kernel, input_type, number, output_type, formula)                            \
    MF_VECTORISED static bool kernel(const mf_call *call)                                   \
    {                                                                                       \
        mf_rows rows;                                                                       \
        mf_first_row(&rows, call->output, call->inputs[0], call->inputs[1]);                \
        for (size_t length; (length = rows.length) > 0; mf_next_row(&rows)) {               \
            const input_type *left = (input_type *)call->inputs[0]->data + rows.starts[0];  \
            const input_type *right = (input_type *)call->inputs[1]->data + rows.starts[1]; \
            output_type *restrict output = (output_type *)call->output->data + rows.start;  \
            if (!rows.moves[0])                                                             \
                EACH_IN_ROW(number, 0, i, formula)                                          \
            else if (!rows.moves[1])                                                        \
                EACH_IN_ROW(number, i, 0, formula)                                          \
            else                                                                            \
                EACH_IN_ROW(number, i, i, formula)                                          \
        }                                                                                   \
        return true;                                                                        \
    }

/* Integers are worked on in 64 bits, where no formula can overflow. */
#define KERNELS(function, output_of_floats, formula)                            \
    KERNEL(function##_floats, float, float, output_of_floats, formula)          \
    KERNEL(function##_integers, int32_t, int64_t, int32_t, formula)             \
    static bool function##_compute(const mf_call *call)                         \
    {                                                                           \
        return call->inputs[0]->type == MF_FLOAT32 ? function##_floats(call)    \
                                                   : function##_integers(call); \
    }

#define SLOPES(function, by_left, by_right)                                   \
    static mf_node *function##_slope(mf_node *y, int input, mf_node *g)       \
    {                                                                         \
        __attribute__((unused)) mf_node *a = y->inputs[0], *b = y->inputs[1]; \
        if (input == 0)                                                       \
            return undo_broadcast(by_left, y, 0);                             \
        return undo_broadcast(by_right, y, 1);                                \
    }

#define ENTRY(function, name, ...)                               \
    MF_OP(function##_op, name, 2, __VA_ARGS__);                  \
    mf_node *function(mf_node *left, mf_node *right)             \
    {                                                            \
        return MF_APPLY(&function##_op, MF_INPUTS(left, right)); \
    }

/* `formula` gives an element from the numbers a and b. The slopes build the gradients from the
 * nodes a, b, y and g: the inputs, the output and the upstream gradient. */
#define ARITHMETIC(function, name, formula, by_left, by_right) \
    KERNELS(function, float, formula)                          \
    SLOPES(function, by_left, by_right)                        \
    ENTRY(function, name, infer_arithmetic, function##_compute, function##_slope)

#define COMPARISON(function, name, formula) \
    KERNELS(function, int32_t, formula)     \
    ENTRY(function, name, infer_comparison, function##_compute)

#define BACKWARD(function, name, formula)                    \
    KERNEL(function##_compute, float, float, float, formula) \
    ENTRY(function, name, infer_real, function##_compute)

/* clang-format off */
ARITHMETIC(mf_add, "Add", a + b, g,            g)
ARITHMETIC(mf_sub, "Sub", a - b, g,            mf_neg(g))
ARITHMETIC(mf_mul, "Mul", a * b, mf_mul(g, b), mf_mul(g, a))

/* A NaN on either side wins. In a tie, the gradient goes left. */
ARITHMETIC(mf_maximum, "Maximum", a > b || isnan((float)a) ? a : b,
           where(mf_greater_equal(a, b), g), where(mf_less(a, b), g))
ARITHMETIC(mf_minimum, "Minimum", a < b || isnan((float)a) ? a : b,
           where(mf_less_equal(a, b), g), where(mf_greater(a, b), g))

COMPARISON(mf_equal,         "Equal",        a == b)
COMPARISON(mf_not_equal,     "NotEqual",     a != b)
COMPARISON(mf_less,          "Less",         a < b)
COMPARISON(mf_less_equal,    "LessEqual",    a <= b)
COMPARISON(mf_greater,       "Greater",      a > b)
COMPARISON(mf_greater_equal, "GreaterEqual", a >= b)

BACKWARD(mf_abs_gradient,     "AbsGrad",     b > 0 ? a : b < 0 ? -a : 0)
BACKWARD(mf_relu_gradient,    "ReluGrad",    b > 0 ? a : 0)
BACKWARD(mf_sigmoid_gradient, "SigmoidGrad", a * b * (1 - b))
BACKWARD(mf_tanh_gradient,    "TanhGrad",    a * (1 - b * b))

KERNEL(compute_pow, float, float, float, powf(a, b))
SLOPES(mf_pow, mf_mul(g, slope_by_base(a, b)), mf_mul(g, slope_by_exponent(a, y)))
ENTRY(mf_pow, "Pow", infer_real, compute_pow, mf_pow_slope)

KERNELS(unchecked_div, float, a / b)
/* clang-format on */

static bool compute_div(const mf_call *call)
{
    const mf_value *divisor = call->inputs[1];
    for (size_t i = 0; divisor->type == MF_INT32 && i < divisor->count; i++)
        if (((const int32_t *)divisor->data)[i] == 0)
            return mf_fail("an integer is divided by zero");
    return unchecked_div_compute(call);
}

SLOPES(mf_div, mf_div(g, b), mf_neg(mf_div(mf_mul(g, y), b)))
ENTRY(mf_div, "Div", infer_arithmetic, compute_div, mf_div_slope)
