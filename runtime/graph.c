#include "runtime/graph.h"

#include <stdlib.h>
#include <string.h>

#include "runtime/error.h"
#include "runtime/shape.h"

enum {
    FIRST_CAPACITY = 64,
    MOST_INFERRED_INPUTS = 4
};

mf_graph *mf_graph_new(void)
{
    mf_graph *graph = mf_allocate(1, sizeof *graph);
    if (graph != NULL)
        *graph = (mf_graph){.holders = 1, .watched = gb_graph_open("miniflow")};
    return graph;
}

void mf_graph_free(mf_graph *graph)
{
    if (graph == NULL || --graph->holders > 0)
        return;
    gb_graph_close(&graph->watched);
    for (size_t i = 0; i < graph->size; i++)
        free(graph->nodes[i]);
    free(graph->nodes);
    free(graph);
}

size_t mf_graph_size(const mf_graph *graph)
{
    return graph != NULL ? graph->size : 0;
}

mf_shape mf_shape_of(const mf_node *node)
{
    return node != NULL ? node->value.shape : MF_SCALAR;
}

static bool make_room(mf_graph *graph)
{
    if (graph->size < graph->capacity)
        return true;
    size_t capacity = graph->capacity > 0 ? 2 * graph->capacity : FIRST_CAPACITY;
    mf_node **nodes = reallocarray(graph->nodes, capacity, sizeof(mf_node *));
    if (nodes == NULL)
        return mf_fail("out of memory for a graph of %zu nodes", capacity);
    graph->nodes = nodes;
    graph->capacity = capacity;
    return true;
}

static bool infer(mf_node *node)
{
    mf_value *inputs[MOST_INFERRED_INPUTS] = {0};
    for (int i = 0; i < node->input_count; i++) {
        if (node->inputs[i]->graph != node->graph)
            return mf_fail("input %d is a node of another graph", i + 1);
        if (i < MOST_INFERRED_INPUTS)
            inputs[i] = &node->inputs[i]->value;
    }
    return node->op->infer == NULL || (node->op->infer(&(mf_call){node, inputs, &node->value}) &&
                                       mf_check_tensor(node->value.type, node->value.shape, true));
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

mf_node *mf_graph_add(mf_graph *graph, const mf_op *op, mf_node *const *inputs, int input_count,
                      const mf_tensor *given)
{
    for (int i = 0; i < input_count; i++)
        if (inputs[i] == NULL)
            return NULL;
    if (graph == NULL)
        return NULL;

    size_t head = sizeof(mf_node) + (size_t)input_count * sizeof(mf_node *);
    size_t bytes = given != NULL && given->data != NULL ? mf_byte_count(given->shape) : 0;
    mf_node *node = make_room(graph) ? mf_allocate(1, head + bytes) : NULL;
    if (node != NULL) {
        *node =
            (mf_node){.graph = graph, .op = op, .index = graph->size, .input_count = input_count};
        for (int i = 0; i < input_count; i++)
            node->inputs[i] = inputs[i];
        if (given != NULL)
            node->value = (mf_value){
                given->type, given->shape,
                given->data != NULL ? memcpy((char *)node + head, given->data, bytes) : NULL};
    }
    if (node == NULL || !infer(node)) {
        free(node);
        mf_blame(op->name);
        return NULL;
    }
    graph->nodes[graph->size++] = node;
    gb_node_added(&graph->watched, &(gb_node){op->name, graph->size, target_of(node), bytes});
    return node;
}
