/* Ops that compute nothing, but decide what else runs and where gradients go. */
#include "runtime/core/graph.h"

static bool compute_nothing(const mf_call *call)
{
    (void)call;
    return true;
}

MF_OP(mf_group_op, "NoOp", MF_SOME, mf_gives_nothing, compute_nothing, .traits = MF_PORTABLE,
      .flat_inputs = MF_ALL_INPUTS, .control_inputs = MF_ALL_INPUTS);

mf_node *mf_group(mf_node *const *nodes, int count)
{
    if (count < 1 || nodes == NULL)
        return mf_refuse("NoOp", "a group needs at least one node");
    return MF_APPLY(&mf_group_op, .inputs = nodes, .input_count = count);
}

MF_OP(mf_after_op, "Identity", 2, mf_infer_same, mf_compute_copy, mf_pass_gradient,
      .traits = MF_PORTABLE, .flat_inputs = MF_INPUT(1), .control_inputs = MF_INPUT(1),
      .shared_input = MF_INPUT(0));

mf_node *mf_after(mf_node *value, mf_node *dependency)
{
    return MF_APPLY(&mf_after_op, MF_INPUTS(value, dependency));
}

MF_OP(mf_stop_gradient_op, "StopGradient", 1, mf_infer_same, mf_compute_copy, .traits = MF_PORTABLE,
      .flat_inputs = MF_INPUT(0), .shared_input = MF_INPUT(0));

mf_node *mf_stop_gradient(mf_node *x)
{
    return MF_APPLY(&mf_stop_gradient_op, MF_INPUTS(x));
}
