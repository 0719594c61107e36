/* Variables, whose values a session keeps from one run to the next, and the ops that set them. */
#include <stdlib.h>

#include "runtime/core/graph.h"

enum {
    INITIALISES = 1 /* a flag of the assign that gives a variable its initial value */
};

MF_OP(mf_variable_op, "Variable", 0, mf_infer_declared,
      .traits = MF_GLOBAL | MF_HAS_STATE | MF_MUTABLE);

static bool infer_assign(const mf_call *call)
{
    const mf_value *variable = call->inputs[0];
    return mf_check_form(call->inputs[1], "the value", variable->type, variable->shape) &&
           mf_infer_same(call);
}

static bool compute_assign(const mf_call *call)
{
    const mf_value *value = call->inputs[1];
    if (!mf_copy(call, call->output, value) || !mf_copy(call, call->inputs[0], value))
        return false;
    call->state->is_set = true;
    return true;
}

MF_OP(mf_assign_op, "Assign", 2, infer_assign, compute_assign,
      .traits = MF_CHANGES_STATE | MF_PORTABLE, .shared_input = MF_INPUT(1),
      .acts_on = &mf_variable_op);

mf_node *mf_assign(mf_node *variable, mf_node *value)
{
    return MF_APPLY(&mf_assign_op, MF_INPUTS(variable, value));
}

mf_node *mf_variable(mf_node *initial)
{
    if (initial == NULL)
        return NULL;
    if (initial->scope != NULL)
        return mf_refuse("Variable", "its initial value must be built outside any loop");
    mf_graph *graph = initial->graph;
    mf_attributes form = {.type = initial->value.type, .shape = initial->value.shape};
    mf_node *variable = mf_graph_add(graph, &(mf_recipe){&mf_variable_op, .attributes = form});

    mf_node *scope = graph->scope;
    graph->scope = NULL;
    mf_node *assign =
        MF_APPLY(&mf_assign_op, MF_INPUTS(variable, initial), .attributes.flags = INITIALISES);
    graph->scope = scope;
    return assign != NULL ? variable : NULL;
}

mf_node *mf_initializer(mf_graph *graph)
{
    if (graph == NULL)
        return NULL;
    mf_node **assigns = mf_allocate(graph->size, sizeof *assigns);
    if (assigns == NULL) {
        mf_blame("mf_initializer");
        return NULL;
    }
    int count = 0;
    for (size_t i = 0; i < graph->size; i++)
        if (graph->nodes[i]->op == &mf_assign_op &&
            graph->nodes[i]->attributes.flags == INITIALISES)
            assigns[count++] = graph->nodes[i];
    mf_node *group =
        mf_graph_add(graph, &(mf_recipe){&mf_group_op, .inputs = assigns, .input_count = count});
    free(assigns);
    return group;
}
