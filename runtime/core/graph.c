#include "runtime/core/graph.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

mf_graph *mf_graph_new(void)
{
    mf_graph *graph = mf_allocate(1, sizeof *graph);
    if (graph != NULL)
        *graph = (mf_graph){.holders = 1, .watched = gb_graph_open("miniflow")};
    return graph;
}

static void free_name(void *node)
{
    free(((mf_node *)node)->name);
}

void mf_graph_free(mf_graph *graph)
{
    if (graph == NULL || --graph->holders > 0)
        return;
    gb_graph_close(&graph->watched);
    tdestroy(graph->names, free_name);
    for (size_t i = 0; i < graph->size; i++)
        free(graph->nodes[i]);
    free(graph->nodes);
    free(graph->arguments);
    free(graph);
}

void mf_graph_finalize(mf_graph *graph)
{
    if (graph != NULL)
        graph->is_final = true;
}

size_t mf_graph_size(const mf_graph *graph)
{
    return graph != NULL ? graph->size : 0;
}

mf_type mf_type_of(const mf_node *node)
{
    return node != NULL ? node->value.type : MF_FLOAT32;
}

mf_shape mf_shape_of(const mf_node *node)
{
    return node != NULL ? node->value.shape : MF_SCALAR;
}

mf_node *mf_refuse(const char *op, const char *cause)
{
    mf_fail("%s: %s", op, cause);
    return NULL;
}

bool mf_infer(const mf_call *call, bool may_be_unknown)
{
    mf_value *output = call->output;
    if (!call->node->op->infer(call) ||
        !mf_check_tensor(output->type, &output->shape, may_be_unknown))
        return false;
    output->count = mf_element_count(&output->shape);
    return true;
}

static bool is_in_sight(const mf_node *node, const mf_node *scope)
{
    while (scope != NULL && scope != node->scope)
        scope = scope->scope;
    return scope == node->scope;
}

static bool check_input(const mf_graph *graph, const mf_op *op, const mf_node *input, int index)
{
    if (input->graph != graph)
        return mf_fail("input %d is a node of another graph", index + 1);
    if (!(op->traits & MF_ENDS_LOOP) && !is_in_sight(input, graph->scope))
        return mf_fail("input %d was built inside a loop; use the loop's results", index + 1);
    if (index == 0 && op->acts_on != NULL)
        return input->op == op->acts_on ||
               mf_fail("its target is %s, not a %s", mf_label(input).text,
                       op->acts_on == &mf_queue_op ? "queue" : "variable");
    return input->op != &mf_queue_op || mf_fail("input %d is a queue, not a tensor", index + 1);
}

static bool check_recipe(const mf_graph *graph, const mf_recipe *recipe)
{
    const mf_op *op = recipe->op;
    if (graph->is_final)
        return mf_fail("the graph is finalized; build the op before mf_graph_finalize");
    if (graph->size == INT32_MAX)
        return mf_fail("the graph is full");
    if (op->arity != MF_SOME && recipe->input_count != op->arity)
        return mf_fail("it takes %d inputs, not %d", op->arity, recipe->input_count);
    for (int i = 0; i < recipe->input_count; i++)
        if (!check_input(graph, op, recipe->inputs[i], i))
            return false;
    if (op != &mf_constant_op)
        return true;
    const mf_attributes *form = &recipe->attributes;
    return mf_check_tensor(form->type, &form->shape, false) &&
           (recipe->data != NULL || mf_element_count(&form->shape) == 0 ||
            mf_fail("the value has no data"));
}

static bool make_room(mf_graph *graph, size_t input_count)
{
    mf_node **nodes = mf_reserve(graph->nodes, &graph->capacity, graph->size + 1, sizeof *nodes);
    if (nodes == NULL)
        return false;
    graph->nodes = nodes;
    mf_value **arguments =
        mf_reserve(graph->arguments, &graph->argument_capacity, input_count, sizeof *arguments);
    if (arguments == NULL)
        return false;
    graph->arguments = arguments;
    return true;
}

/* One allocation holds the node, its inputs and the data of a constant. */
static mf_node *make_node(mf_graph *graph, const mf_recipe *recipe, size_t data_bytes)
{
    size_t head = sizeof(mf_node) + (size_t)recipe->input_count * sizeof(mf_node *);
    mf_node *node = mf_allocate(1, head + data_bytes);
    if (node == NULL)
        return NULL;
    node->graph = graph;
    node->op = recipe->op;
    node->scope = recipe->op->traits & MF_GLOBAL ? NULL : graph->scope;
    node->effect = recipe->op->traits & MF_CHANGES_STATE ? recipe->op : NULL;
    node->attributes = recipe->attributes;
    node->index = (uint32_t)graph->size;
    node->input_count = recipe->input_count;
    for (int i = 0; i < node->input_count; i++) {
        node->inputs[i] = recipe->inputs[i];
        graph->arguments[i] = &node->inputs[i]->value;
        if (node->effect == NULL && (node->op->control_inputs & MF_INPUT(i)))
            node->effect = node->inputs[i]->effect;
    }
    if (node->op == &mf_constant_op)
        node->value.data = (char *)node + head;
    if (data_bytes > 0)
        memcpy((char *)node + head, recipe->data, data_bytes);
    if (mf_infer(&(mf_call){node, graph->arguments, &node->value, NULL, NULL}, true))
        return node;
    free(node);
    return NULL;
}

/* The position of the variable that the node works on, else of its first input that can change. */
static uint64_t target_of(const mf_node *node)
{
    uint64_t target = 0;
    for (int i = 0; i < node->input_count; i++) {
        const mf_node *input = node->inputs[i];
        if (input->op == &mf_variable_op)
            return input->index + 1;
        if (target == 0 && input->op != &mf_constant_op)
            target = input->index + 1;
    }
    return target;
}

/* Tells graphbloat of the new node, and of any input from another scope. Such an input runs once,
 * however often the node that waits for it does. */
static void announce(const mf_node *node, size_t data_bytes)
{
    const gb_graph *watched = &node->graph->watched;
    gb_node_added(watched,
                  &(gb_node){node->op->name, node->index + 1, target_of(node), data_bytes});
    for (int i = 0; node->scope != NULL && i < node->input_count; i++) {
        const mf_node *input = node->inputs[i];
        if ((node->op->control_inputs & MF_INPUT(i)) && input->effect != NULL &&
            input->index < mf_loop_start(node->scope))
            gb_loop_waits(watched, input->index + 1, input->effect->name);
    }
}

mf_node *mf_graph_add(mf_graph *graph, const mf_recipe *recipe)
{
    for (int i = 0; i < recipe->input_count; i++)
        if (recipe->inputs[i] == NULL)
            return NULL;
    if (graph == NULL && recipe->input_count > 0)
        graph = recipe->inputs[0]->graph;
    if (graph == NULL)
        return NULL;

    mf_node *node = NULL;
    size_t data_bytes = 0;
    if (check_recipe(graph, recipe) && make_room(graph, (size_t)recipe->input_count)) {
        if (recipe->op == &mf_constant_op)
            data_bytes = mf_element_count(&recipe->attributes.shape) * MF_ELEMENT_SIZE;
        node = make_node(graph, recipe, data_bytes);
    }
    if (node == NULL) {
        mf_blame(recipe->op->name);
        return NULL;
    }
    if (node->op->traits & MF_HAS_STATE)
        node->state_index = graph->state_count++;
    graph->nodes[graph->size++] = node;
    announce(node, data_bytes);
    return node;
}
