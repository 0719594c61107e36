/* Makes a plan: prunes the graph to what the request needs, and links the steps that are left. */
#include <stdlib.h>

#include "runtime/core/subgraph.h"
#include "runtime/plan/step.h"

static bool prune(const mf_request *request, mf_subgraph *needed)
{
    for (int i = 0; i < request->feed_count; i++) {
        mf_node *node = request->feeds[i].node;
        if (mf_subgraph_has(needed, node))
            return mf_fail("%s is fed twice", mf_label(node).text);
        if (!mf_subgraph_add(needed, node))
            return false;
    }
    for (int i = 0; i < request->fetch_count; i++)
        if (!mf_subgraph_add(needed, request->fetches[i]))
            return false;
    return mf_subgraph_complete(needed, (size_t)request->feed_count);
}

static mf_plan *allocate_plan(const mf_request *request, const mf_subgraph *needed,
                              mf_device *device)
{
    size_t input_count = 0;
    for (size_t i = 0; i < needed->size; i++)
        input_count += (size_t)needed->nodes[i]->input_count;
    mf_plan *plan = mf_allocate(1, sizeof *plan);
    if (plan == NULL)
        return NULL;
    *plan = (mf_plan){
        .device = device,
        .watched = &request->fetches[0]->graph->watched,
        .steps = mf_allocate(needed->size, sizeof(mf_step)),
        .sources = mf_allocate(input_count, sizeof(mf_step *)),
        .inputs = mf_allocate(input_count, sizeof(mf_value *)),
        .ends = mf_allocate((size_t)request->feed_count + (size_t)request->fetch_count,
                            sizeof(mf_step *)),
    };
    if (plan->steps != NULL && plan->sources != NULL && plan->inputs != NULL && plan->ends != NULL)
        return plan;
    mf_plan_free(plan);
    return NULL;
}

static void open_steps(mf_plan *plan, const mf_request *request, const mf_subgraph *needed)
{
    size_t first_input = 0;
    for (; plan->step_count < needed->size; plan->step_count++) {
        const mf_node *node = needed->nodes[plan->step_count];
        mf_step *step = &plan->steps[plan->step_count];
        step->call = (mf_call){node, plan->inputs + first_input, &step->own, NULL, plan->device};
        step->plan = plan;
        step->sources = plan->sources + first_input;
        step->own = node->value;
        first_input += (size_t)node->input_count;
    }
    mf_step **end = plan->ends;
    for (; plan->feed_count < request->feed_count; plan->feed_count++, end++) {
        *end = &plan->steps[request->feeds[plan->feed_count].node->slot];
        (*end)->sources = NULL;
    }
    for (; plan->fetch_count < request->fetch_count; plan->fetch_count++, end++) {
        *end = &plan->steps[request->fetches[plan->fetch_count]->slot];
        (*end)->is_kept = true;
    }
}

static bool place_constant(const mf_plan *plan, mf_step *step)
{
    gb_launching(&plan->launches, step->call.node->index + 1);
    step->own.data = plan->device->constant(plan->device, step->call.node);
    gb_launching(&plan->launches, 0);
    return step->own.data != NULL;
}

static bool connect_step(mf_plan *plan, mf_step *step, mf_states *states)
{
    const mf_node *node = step->call.node;
    const mf_op *op = node->op;
    if (op == &mf_placeholder_op)
        return mf_fail("this %s is needed, but was not fed",
                       mf_form_format(node->value.type, node->value.shape).text);
    for (int i = 0; i < node->input_count; i++) {
        mf_step *source = step->sources[i] = &plan->steps[node->inputs[i]->slot];
        plan->inputs[step->sources - plan->sources + i] = source->call.output;
        source->readers++;
        source->is_kept |= node->inputs[i]->scope != node->scope;
        step->reads_variable |= node->inputs[i]->op == &mf_variable_op;
    }
    if (op->acts_on != NULL)
        step->call.state = step->sources[0]->call.state;
    if ((op->traits & MF_HAS_STATE) && (step->call.state = mf_state_of(states, node)) == NULL)
        return false;
    if ((op->traits & MF_HAS_STATE) && (op->traits & MF_GLOBAL))
        step->call.output = &step->call.state->value;
    if (op->compute != NULL)
        step->kernel = op->traits & MF_PORTABLE ? op->compute : plan->device->kernel_for(node);
    plan->has_loop |= op == &mf_scope_op;
    return op == &mf_constant_op ? place_constant(plan, step)
                                 : op->compute == NULL || step->kernel != NULL;
}

/* Chains the steps of each scope, from the last to the first. */
static void chain_steps(mf_plan *plan)
{
    for (size_t i = plan->step_count; i-- > 0;) {
        mf_step *step = &plan->steps[i];
        if (step->kernel == NULL)
            continue;
        const mf_node *scope = step->call.node->scope;
        mf_step **first = scope != NULL ? &plan->steps[scope->slot].first : &plan->first;
        step->next = *first;
        *first = step;
    }
}

static bool fill_plan(mf_plan *plan, const mf_request *request, const mf_subgraph *needed,
                      mf_states *states)
{
    if (plan->device->is_asynchronous)
        plan->launches = gb_launches_of(plan->watched);
    open_steps(plan, request, needed);
    for (mf_step *step = plan->steps; step < plan->steps + plan->step_count; step++)
        if (!mf_is_fed(step) && !connect_step(plan, step, states))
            return mf_blame(mf_label(step->call.node).text);
    chain_steps(plan);
    if (gb_wants_op_times(plan->watched))
        mf_start_timing(plan);
    return true;
}

mf_plan *mf_plan_new(const mf_request *request, mf_states *states)
{
    mf_subgraph needed = {0};
    mf_plan *plan =
        prune(request, &needed) ? allocate_plan(request, &needed, states->device) : NULL;
    if (plan != NULL && !fill_plan(plan, request, &needed, states)) {
        mf_plan_free(plan);
        plan = NULL;
    }
    free(needed.nodes);
    return plan;
}

void mf_plan_free(mf_plan *plan)
{
    if (plan == NULL)
        return;
    if (plan->is_timed)
        mf_stop_timing(plan);
    for (int i = 0; i < plan->feed_count; i++) {
        plan->device->release(plan->device, plan->ends[i]->feed_buffer);
        plan->device->release(plan->device, plan->ends[i]->outgrown_buffer);
    }
    plan->device->release(plan->device, plan->arena);
    free(plan->steps);
    free(plan->sources);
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

void mf_plan_measure(const mf_plan *plan, gb_plan *summary)
{
    summary->nodes = plan->has_loop ? 0 : plan->step_count;
    summary->bytes = plan->value_bytes;
}
