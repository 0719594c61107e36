/* Runs a plan. */
#include <string.h>

#include "runtime/plan/step.h"

static bool has_value(const mf_step *step)
{
    return step->call.node->op != &mf_variable_op || step->call.state->is_set ||
           mf_fail("%s is uninitialised: run mf_initializer, or assign it",
                   mf_label(step->call.node).text);
}

static bool has_inputs(const mf_step *step)
{
    const mf_node *node = step->call.node;
    for (int i = node->op == &mf_assign_op ? 1 : 0; i < node->input_count; i++)
        if (!has_value(step->sources[i]))
            return false;
    return true;
}

static bool run_steps(const mf_step *first)
{
    for (const mf_step *step = first; step != NULL; step = step->next)
        if ((step->reads_variable && !has_inputs(step)) || !step->kernel(&step->call))
            return mf_blame(mf_label(step->call.node).text);
    return true;
}

bool mf_run_scope(const mf_call *call, int input)
{
    return run_steps(((const mf_step *)call)->sources[input]->first);
}

/* A feed that is fetched too may come back as another feed, so its last value must stand. */
static void switch_buffers(mf_step *step)
{
    void *data = step->own.data;
    size_t capacity = step->capacity;
    step->own.data = step->spare;
    step->capacity = step->spare_capacity;
    step->spare = data;
    step->spare_capacity = capacity;
}

/* A feed is copied, because it may be a result of the last run, in a buffer that this one reuses.
 */
static bool take_feed(mf_plan *plan, mf_step *step, const mf_tensor *given)
{
    if (step->is_kept)
        switch_buffers(step);
    size_t count = mf_element_count(&given->shape), bytes = count * MF_ELEMENT_SIZE;
    void *old = step->own.data, *buffer = old;
    if (old == NULL || bytes > step->capacity) {
        if ((buffer = plan->device->allocate(bytes)) == NULL)
            return mf_blame(mf_label(step->call.node).text);
        step->capacity = bytes;
    }
    if (bytes > 0)
        memmove(buffer, given->data, bytes);
    if (buffer != old)
        plan->device->release(old);
    plan->is_laid_out &= mf_shapes_agree(&step->own.shape, &given->shape);
    step->own = (mf_value){given->type, given->shape, count, buffer};
    return true;
}

bool mf_plan_run(mf_plan *plan, const mf_feed *feeds, mf_tensor *results)
{
    for (int i = 0; i < plan->feed_count; i++)
        if (!take_feed(plan, plan->ends[i], &feeds[i].value))
            return false;
    if (!plan->is_laid_out && !mf_lay_out(plan))
        return false;
    plan->is_laid_out = true;

    bool ok = run_steps(plan->first);
    ok &= plan->device->finish();
    if (plan->is_timed)
        mf_report_times_if_due(plan);
    for (int i = 0; ok && i < plan->fetch_count; i++) {
        const mf_step *fetch = plan->ends[plan->feed_count + i];
        const mf_value *value = fetch->call.output;
        if ((ok = has_value(fetch)) && results != NULL)
            results[i] = (mf_tensor){value->type, value->shape, value->data};
    }
    return ok;
}
