/* Variables, whose values a session keeps from one run to the next, and the ops that set them. */
#include <stdlib.h>
#include <string.h>

#include "runtime/error.h"
#include "runtime/graph.h"
#include "runtime/shape.h"

const mf_op mf_variable_op = {.name = "Variable"};

static bool infer_assign(const mf_call *call)
{
    const mf_value *variable = call->inputs[0], *value = call->inputs[1];
    if (call->node->inputs[0]->op != &mf_variable_op)
        return mf_fail("its target is a %s, not a variable", call->node->inputs[0]->op->name);
    if (variable->type != value->type || !mf_shapes_agree(variable->shape, value->shape))
        return mf_fail("the variable is %s %s, but the value is %s %s",
                       mf_type_name(variable->type), mf_shape_format(variable->shape).text,
                       mf_type_name(value->type), mf_shape_format(value->shape).text);
    call->output->type = variable->type;
    call->output->shape = variable->shape;
    return true;
}

static bool compute_assign(const mf_call *call)
{
    mf_value *variable = call->inputs[0];
    size_t bytes = mf_byte_count(variable->shape);
    if (variable->data == NULL && (variable->data = mf_allocate(1, bytes)) == NULL)
        return false;
    memcpy(call->output->data, call->inputs[1]->data, bytes);
    memcpy(variable->data, call->output->data, bytes);
    return true;
}

static const mf_op assign_op = {"Assign", infer_assign, compute_assign, .writes_variable = true};

static bool compute_nothing(const mf_call *call)
{
    (void)call;
    return true;
}

static const mf_op group_op = {.name = "NoOp", .compute = compute_nothing};

mf_node *mf_assign(mf_node *variable, mf_node *value)
{
    return MF_APPLY(&assign_op, variable, value);
}

mf_node *mf_variable(mf_node *initial)
{
    if (initial == NULL)
        return NULL;
    mf_tensor form = {initial->value.type, initial->value.shape, NULL};
    if (!mf_check_tensor(form.type, form.shape, false)) {
        mf_blame(mf_variable_op.name);
        return NULL;
    }
    mf_node *variable = mf_graph_add(initial->graph, &mf_variable_op, NULL, 0, &form);
    mf_node *initializer = mf_assign(variable, initial);
    if (initializer == NULL)
        return NULL;
    variable->initializer = initializer;
    return variable;
}

mf_node *mf_initializer(mf_graph *graph)
{
    mf_node **assigns = graph != NULL ? mf_allocate(graph->size, sizeof(mf_node *)) : NULL;
    if (assigns == NULL)
        return NULL;
    int count = 0;
    for (size_t i = 0; i < graph->size; i++)
        if (graph->nodes[i]->initializer != NULL)
            assigns[count++] = graph->nodes[i]->initializer;
    mf_node *group =
        mf_graph_add(graph, &group_op, assigns, count, &(mf_tensor){.shape = MF_SHAPE(0)});
    free(assigns);
    return group;
}
