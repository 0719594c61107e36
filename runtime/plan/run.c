/* Runs a plan. */
#include "runtime/plan/step.h"

static inline bool has_value(const mf_step *step)
{
    return step->call.node->op != &mf_variable_op || step->call.state->is_set ||
           mf_fail("%s is uninitialised: run mf_initializer, or assign it",
                   mf_label(step->call.node).text);
}

static inline bool has_inputs(const mf_step *step)
{
    const mf_node *node = step->call.node;
    for (int i = node->op == &mf_assign_op ? 1 : 0; i < node->input_count; i++)
        if (!has_value(step->sources[i]))
            return false;
    return true;
}

static inline bool run_step(const mf_step *step)
{
    return (!step->reads_variable || has_inputs(step)) && step->kernel(&step->call);
}

/* Whether the step changes what the host keeps, which a fault on the device could not stop: the
 * length of a queue, the place in a random sequence, that a variable is set, or the loop we are in.
 */
static bool must_follow_faults(const mf_step *step)
{
    const mf_op *op = step->call.node->op;
    return (op->traits & (MF_HAS_STATE | MF_ENDS_LOOP)) || op->acts_on == &mf_queue_op ||
           (op == &mf_assign_op && !step->call.state->is_set);
}

/* If a step fails, a fault that the device met before it is the one to report. */
static bool launch_steps(const mf_plan *plan, const mf_step *first)
{
    mf_device *device = plan->device;
    for (const mf_step *step = first; step != NULL; step = step->next) {
        gb_launching(&plan->launches, step->call.node->index + 1);
        if (must_follow_faults(step) && !device->settle(device))
            return false;
        if (!run_step(step))
            return device->settle(device) && mf_blame(mf_label(step->call.node).text);
    }
    return true;
}

static bool run_steps(const mf_plan *plan, const mf_step *first)
{
    if (plan->device->is_asynchronous)
        return launch_steps(plan, first);
    for (const mf_step *step = first; step != NULL; step = step->next)
        if (!run_step(step))
            return mf_blame(mf_label(step->call.node).text);
    return true;
}

bool mf_run_scope(const mf_call *call, int input)
{
    const mf_step *loop = (const mf_step *)call;
    bool ok = run_steps(loop->plan, loop->sources[input]->first);
    gb_launching(&loop->plan->launches, call->node->index + 1);
    return ok;
}

static bool grow_feed_buffer(const mf_plan *plan, mf_step *step, size_t bytes)
{
    size_t capacity = (bytes / MF_ALIGNMENT + 1) * MF_ALIGNMENT;
    char *buffer = plan->device->allocate(plan->device, step->is_kept ? 2 * capacity : capacity);
    if (buffer == NULL)
        return mf_blame(mf_label(step->call.node).text);
    plan->device->release(plan->device, step->outgrown_buffer);
    step->outgrown_buffer = step->feed_buffer;
    step->feed_buffer = buffer;
    step->capacity = capacity;
    return true;
}

/* Copies a feed into the plan, because it may be a result of the last run, in a buffer that this
 * run reuses. That result may even be another feed's last value, which must then stay valid. So a
 * kept feed alternates between the two halves of its buffer, and an outgrown buffer is not freed at
 * once. */
static bool take_feed(mf_plan *plan, mf_step *step, const mf_tensor *given)
{
    size_t count = mf_element_count(&given->shape), bytes = count * MF_ELEMENT_SIZE;
    if (bytes >= step->capacity && !grow_feed_buffer(plan, step, bytes))
        return false;
    char *data = step->feed_buffer;
    if (step->is_kept && step->own.data == data)
        data += step->capacity;
    gb_launching(&plan->launches, step->call.node->index + 1);
    if (bytes > 0 && !plan->device->upload(plan->device, data, given->data, bytes))
        return mf_blame(mf_label(step->call.node).text);
    plan->is_laid_out &= mf_shapes_agree(&step->own.shape, &given->shape);
    step->own = (mf_value){given->type, given->shape, count, data};
    return true;
}

static bool compute(mf_plan *plan, const mf_feed *feeds)
{
    for (int i = 0; i < plan->feed_count; i++)
        if (!take_feed(plan, plan->ends[i], &feeds[i].value))
            return false;
    if (!plan->is_laid_out && !mf_lay_out(plan))
        return false;
    plan->is_laid_out = true;
    return run_steps(plan, plan->first);
}

static bool take_results(const mf_plan *plan, mf_tensor *results)
{
    for (int i = 0; i < plan->fetch_count; i++) {
        const mf_step *fetch = plan->ends[plan->feed_count + i];
        const mf_value *value = fetch->call.output;
        if (!has_value(fetch))
            return false;
        if (results != NULL)
            results[i] = (mf_tensor){value->type, value->shape, value->data};
    }
    return true;
}

bool mf_plan_run(mf_plan *plan, const mf_feed *feeds, mf_tensor *results)
{
    bool ok = compute(plan, feeds) && take_results(plan, results);
    if (plan->device->is_asynchronous) {
        gb_launching(&plan->launches, 0);
        int count = ok && results != NULL ? plan->fetch_count : 0;
        ok &= plan->device->finish(plan->device, results, count);
    }
    if (plan->is_timed)
        mf_report_times_if_due(plan);
    return ok;
}
