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

static bool grow_feed_buffer(const mf_plan *plan, mf_step *step, size_t bytes)
{
    size_t capacity = (bytes / MF_ALIGNMENT + 1) * MF_ALIGNMENT;
    char *buffer = plan->device->allocate(step->is_kept ? 2 * capacity : capacity);
    if (buffer == NULL)
        return mf_blame(mf_label(step->call.node).text);
    plan->device->release(step->outgrown_buffer);
    step->outgrown_buffer = step->feed_buffer;
    step->feed_buffer = buffer;
    step->capacity = capacity;
    return true;
}

/* A feed is copied, because it may be a result of the last run, in a buffer that this one reuses.
 * That result may even be another feed's last value, which therefore stands: a kept feed goes to
 * the two halves of its buffer by turns, and a buffer is not freed as soon as it is outgrown. */
static bool take_feed(mf_plan *plan, mf_step *step, const mf_tensor *given)
{
    size_t count = mf_element_count(&given->shape), bytes = count * MF_ELEMENT_SIZE;
    if (bytes >= step->capacity && !grow_feed_buffer(plan, step, bytes))
        return false;
    char *data = step->feed_buffer;
    if (step->is_kept && step->own.data == data)
        data += step->capacity;
    if (bytes > 0)
        memmove(data, given->data, bytes);
    plan->is_laid_out &= mf_shapes_agree(&step->own.shape, &given->shape);
    step->own = (mf_value){given->type, given->shape, count, data};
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
