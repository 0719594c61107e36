/* The matrix product. Either factor may be transposed on the way in, as the gradients need. */
#include "runtime/core/graph.h"
#include "runtime/ops/cpu/product.h"

/* The flags are the set of inputs that are flipped. */
static bool is_flipped(const mf_node *node, int input)
{
    return node->attributes.flags & MF_INPUT(input);
}

static int size_of(const mf_call *call, int input, int axis)
{
    return call->inputs[input]->shape.sizes[axis ^ is_flipped(call->node, input)];
}

static bool infer_matmul(const mf_call *call)
{
    const mf_value *left = call->inputs[0], *right = call->inputs[1];
    if (!mf_check_form(left, "the left factor", MF_FLOAT32, MF_SHAPE(MF_ANY, MF_ANY)) ||
        !mf_check_form(right, "the right factor", MF_FLOAT32, MF_SHAPE(MF_ANY, MF_ANY)))
        return false;
    if (!mf_shapes_agree(&MF_SHAPE(size_of(call, 0, 1)), &MF_SHAPE(size_of(call, 1, 0))))
        return mf_fail("the inner sizes of %s and %s differ", mf_shape_format(left->shape).text,
                       mf_shape_format(right->shape).text);
    return mf_gives(call, MF_FLOAT32, MF_SHAPE(size_of(call, 0, 0), size_of(call, 1, 1)));
}

static bool compute_matmul(const mf_call *call)
{
    return mf_multiply(&(mf_product){
        .rows = (size_t)size_of(call, 0, 0),
        .columns = (size_t)size_of(call, 1, 1),
        .depth = (size_t)size_of(call, 0, 1),
        .left = call->inputs[0]->data,
        .right = call->inputs[1]->data,
        .flips_left = is_flipped(call->node, 0),
        .flips_right = is_flipped(call->node, 1),
        .result = call->output->data,
    });
}

static mf_node *product(mf_node *left, bool flips_left, mf_node *right, bool flips_right);

static mf_node *matmul_gradient(mf_node *node, int input, mf_node *upstream)
{
    mf_node *left = node->inputs[0], *right = node->inputs[1];
    bool flips_left = is_flipped(node, 0), flips_right = is_flipped(node, 1);
    if (input == 0)
        return flips_left ? product(right, flips_right, upstream, true)
                          : product(upstream, false, right, !flips_right);
    return flips_right ? product(upstream, true, left, flips_left)
                       : product(left, !flips_left, upstream, false);
}

MF_OP(mf_matmul_op, "MatMul", 2, infer_matmul, compute_matmul, matmul_gradient);

static mf_node *product(mf_node *left, bool flips_left, mf_node *right, bool flips_right)
{
    uint32_t flags = (flips_left ? MF_INPUT(0) : 0) | (flips_right ? MF_INPUT(1) : 0);
    return MF_APPLY(&mf_matmul_op, MF_INPUTS(left, right), .attributes.flags = flags);
}

mf_node *mf_matmul(mf_node *left, mf_node *right)
{
    return product(left, false, right, false);
}
