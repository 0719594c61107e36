#include "runtime/plan.h"

#include <stdlib.h>
#include <string.h>

#include "runtime/error.h"
#include "runtime/shape.h"

typedef struct step {
    mf_call call;
    mf_value own;    /* the output, unless that is a variable or a constant */
    size_t capacity; /* of the buffer that `own` has */
    bool is_fed;
} step;

struct mf_plan {
    step *steps;
    size_t step_count;
    mf_value **inputs; /* of all the steps */
    step **ends;       /* the feeds' steps, then the fetches' */
    int feed_count;
    int fetch_count;
    bool has_shapes;
};

enum mark {
    UNNEEDED,
    NEEDED,
    FED
};

/* Marks what the request needs, and counts it. A node's inputs come before it, so one pass does. */
static void prune(const mf_graph *graph, const mf_request *request, size_t *marks,
                  size_t *step_count, size_t *input_count)
{
    for (int i = 0; i < request->fetch_count; i++)
        marks[request->fetches[i]->index] = NEEDED;
    for (int i = 0; i < request->feed_count; i++)
        marks[request->feeds[i].node->index] = FED;
    for (size_t index = graph->size; index-- > 0;) {
        const mf_node *node = graph->nodes[index];
        *step_count += marks[index] != UNNEEDED;
        for (int i = 0; marks[index] == NEEDED && i < node->input_count; i++, ++*input_count)
            if (marks[node->inputs[i]->index] == UNNEEDED)
                marks[node->inputs[i]->index] = NEEDED;
    }
}

/* Replaces each needed node's mark with the index of its step. */
static bool lay_out_steps(mf_plan *plan, const mf_graph *graph, size_t *marks,
                          mf_variable_source *find_variable, void *session)
{
    mf_value **inputs = plan->inputs;
    for (size_t index = 0; index < graph->size; index++) {
        mf_node *node = graph->nodes[index];
        if (marks[index] == UNNEEDED)
            continue;
        step *next = &plan->steps[plan->step_count];
        *next = (step){{node, inputs, &next->own}, node->value, 0, marks[index] == FED};
        marks[index] = plan->step_count++;
        if (next->is_fed)
            continue;
        if (node->op == &mf_placeholder_op)
            return mf_fail("Placeholder: node %zu of shape %s is needed, but was not fed",
                           index + 1, mf_shape_format(node->value.shape).text);
        if (node->op == &mf_variable_op &&
            (next->call.output = find_variable(session, node)) == NULL)
            return false;
        for (int i = 0; i < node->input_count; i++)
            *inputs++ = plan->steps[marks[node->inputs[i]->index]].call.output;
    }
    return true;
}

mf_plan *mf_plan_new(const mf_request *request, mf_variable_source *find_variable, void *session)
{
    const mf_graph *graph = request->fetches[0]->graph;
    mf_plan *plan = mf_allocate(1, sizeof *plan);
    size_t *marks = mf_allocate(graph->size, sizeof *marks), step_count = 0, input_count = 0;
    bool ok = plan != NULL && marks != NULL;
    if (ok) {
        prune(graph, request, marks, &step_count, &input_count);
        *plan = (mf_plan){
            .steps = mf_allocate(step_count, sizeof(step)),
            .inputs = mf_allocate(input_count, sizeof(mf_value *)),
            .ends = mf_allocate((size_t)request->feed_count + (size_t)request->fetch_count,
                                sizeof(step *)),
            .feed_count = request->feed_count,
            .fetch_count = request->fetch_count,
        };
        ok = plan->steps != NULL && plan->inputs != NULL && plan->ends != NULL &&
             lay_out_steps(plan, graph, marks, find_variable, session);
    }
    for (int i = 0; ok && i < request->feed_count; i++)
        plan->ends[i] = &plan->steps[marks[request->feeds[i].node->index]];
    for (int i = 0; ok && i < request->fetch_count; i++)
        plan->ends[request->feed_count + i] = &plan->steps[marks[request->fetches[i]->index]];
    free(marks);
    if (!ok)
        mf_plan_free(plan);
    return ok ? plan : NULL;
}

void mf_plan_free(mf_plan *plan)
{
    if (plan == NULL)
        return;
    for (size_t i = 0; i < plan->step_count; i++)
        if (plan->steps[i].capacity > 0)
            free(plan->steps[i].own.data);
    free(plan->steps);
    free(plan->inputs);
    free(plan->ends);
    free(plan);
}

bool mf_plan_serves(const mf_plan *plan, const mf_request *request)
{
    bool same =
        plan->feed_count == request->feed_count && plan->fetch_count == request->fetch_count;
    for (int i = 0; same && i < plan->feed_count; i++)
        same = plan->ends[i]->call.node == request->feeds[i].node;
    for (int i = 0; same && i < plan->fetch_count; i++)
        same = plan->ends[plan->feed_count + i]->call.node == request->fetches[i];
    return same;
}

static bool is_computed(const step *one)
{
    return !one->is_fed && one->call.node->op->compute != NULL;
}

static bool size_output(step *one)
{
    const mf_op *op = one->call.node->op;
    if (op->infer != NULL &&
        !(op->infer(&one->call) && mf_check_tensor(one->own.type, one->own.shape, false)))
        return false;
    size_t bytes = mf_byte_count(one->own.shape);
    if (bytes < one->capacity)
        return true;
    free(one->own.data);
    one->own.data = mf_allocate(1, bytes + 1);
    one->capacity = one->own.data != NULL ? bytes + 1 : 0;
    return one->own.data != NULL;
}

/* Only a variable can lack a value. */
static bool has_value(const mf_node *node, const mf_value *value)
{
    return value->data != NULL || node->op != &mf_variable_op ||
           mf_fail("Variable %zu is uninitialised: run mf_initializer, or assign it",
                   node->index + 1);
}

static bool compute(const mf_call *call)
{
    const mf_node *node = call->node;
    for (int i = node->op->writes_variable ? 1 : 0; i < node->input_count; i++)
        if (!has_value(node->inputs[i], call->inputs[i]))
            return false;
    return node->op->compute(call);
}

bool mf_plan_run(mf_plan *plan, const mf_feed *feeds, mf_tensor *results)
{
    for (int i = 0; i < plan->feed_count; i++) {
        mf_value *fed = &plan->ends[i]->own;
        plan->has_shapes &= mf_shapes_agree(fed->shape, feeds[i].value.shape);
        *fed = (mf_value){feeds[i].value.type, feeds[i].value.shape, (void *)feeds[i].value.data};
    }
    const step *end = plan->steps + plan->step_count;
    for (step *one = plan->steps; !plan->has_shapes && one < end; one++)
        if (is_computed(one) && !size_output(one))
            return mf_blame(one->call.node->op->name);
    plan->has_shapes = true;
    for (const step *one = plan->steps; one < end; one++)
        if (is_computed(one) && !compute(&one->call))
            return mf_blame(one->call.node->op->name);
    for (int i = 0; i < plan->fetch_count; i++) {
        const mf_call *call = &plan->ends[plan->feed_count + i]->call;
        if (!has_value(call->node, call->output))
            return false;
        if (results != NULL)
            results[i] = (mf_tensor){call->output->type, call->output->shape, call->output->data};
    }
    return true;
}
