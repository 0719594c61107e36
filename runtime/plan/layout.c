/* Gives each step a buffer. One whose value has been read for the last time goes to the next step
 * that needs about as much, while it is still in the cache. */
#include "runtime/plan/step.h"

enum {
    SIZE_CLASSES = 64 /* by powers of two */
};

static size_t padded_size(const mf_value *value)
{
    size_t lines = (value->count * MF_ELEMENT_SIZE + MF_ALIGNMENT - 1) / MF_ALIGNMENT;
    return (lines > 0 ? lines : 1) * MF_ALIGNMENT;
}

static int size_class(size_t bytes)
{
    return __builtin_clzll(bytes);
}

static bool is_in_arena(const mf_step *step)
{
    return !mf_is_fed(step) && !(step->call.node->op->traits & MF_GLOBAL);
}

/* The source whose very buffer can be the step's output, as for a reshape, or NULL. */
static mf_step *shared_source(const mf_step *step)
{
    unsigned shared_input = step->call.node->op->shared_input;
    if (shared_input == 0)
        return NULL;
    mf_step *source = step->sources[__builtin_ctz(shared_input)];
    bool can_change = mf_is_fed(source) || (source->call.node->op->traits & MF_MUTABLE);
    return !can_change && source->call.output->count == step->own.count ? source : NULL;
}

static mf_step *take_buffer(mf_step *step, mf_step **free_lists)
{
    size_t bytes = padded_size(&step->own);
    mf_step **list = &free_lists[size_class(bytes)];
    mf_step *home = *list != NULL ? *list : step;
    if (*list != NULL)
        *list = home->next_free;
    if (home == step || home->capacity < bytes)
        home->capacity = bytes;
    return home;
}

static void finish_read(mf_step *home, mf_step **free_lists)
{
    if (!is_in_arena(home) || --home->pending > 0)
        return;
    mf_step **list = &free_lists[size_class(home->capacity)];
    home->next_free = *list;
    *list = home;
}

static void choose_homes(mf_plan *plan)
{
    mf_step *free_lists[SIZE_CLASSES] = {0};
    for (mf_step *step = plan->steps; step < plan->steps + plan->step_count; step++) {
        step->home = step;
        step->pending = 0;
        if (!is_in_arena(step))
            continue;
        mf_step *shared = shared_source(step);
        step->home = shared != NULL ? shared->home : take_buffer(step, free_lists);
        /* A kept value has one more read, so is never freed. */
        step->home->pending += step->readers + step->is_kept;
        for (int i = 0; i < step->call.node->input_count; i++)
            finish_read(step->sources[i]->home, free_lists);
    }
}

static bool place_buffers(mf_plan *plan)
{
    mf_step *end = plan->steps + plan->step_count;
    size_t bytes = 0;
    for (const mf_step *step = plan->steps; step < end; step++)
        if (is_in_arena(step) && step->home == step)
            bytes += step->capacity;
    if (bytes > plan->arena_capacity) {
        plan->device->release(plan->device, plan->arena);
        plan->arena = plan->device->allocate(plan->device, bytes);
        plan->arena_capacity = plan->arena != NULL ? bytes : 0;
        if (plan->arena == NULL)
            return mf_blame(mf_label(plan->ends[plan->feed_count]->call.node).text);
    }
    char *unused = plan->arena;
    for (mf_step *step = plan->steps; step < end; step++) {
        if (step->home != step) {
            step->own.data = step->home->own.data;
        } else if (is_in_arena(step)) {
            step->own.data = unused;
            unused += step->capacity;
        }
    }
    return true;
}

bool mf_lay_out(mf_plan *plan)
{
    plan->value_bytes = 0;
    for (mf_step *step = plan->steps; step < plan->steps + plan->step_count; step++) {
        if (is_in_arena(step) && !mf_infer(&step->call, false))
            return mf_blame(mf_label(step->call.node).text);
        plan->value_bytes += step->own.count * MF_ELEMENT_SIZE;
    }
    choose_homes(plan);
    return place_buffers(plan);
}
