#include "probes/pytorch/profile/profile.h"

#include "probes/base/guest.h"
#include "probes/base/strings.h"
#include "probes/cpython/objects.h"
#include "probes/pytorch/profile/module_calls.h"
#include "probes/pytorch/profile/observers.h"
#include "probes/pytorch/profile/op_timer.h"
#include "probes/pytorch/profile/parameters.h"
#include "probes/pytorch/profile/steps.h"
#include "probes/recorder/job.h"
#include "probes/spool/phase.h"

static GB_HOT_DATA _Atomic enum {
    OFF,
    WAITING, /* for a node: most forked children only load data, and their modules are transforms */
    ON,
} state;

static GB_HOT_DATA bool times_ops;

static GB_THREAD_LOCAL struct {
    const module_name *module; /* the innermost that has a name */
    bool is_in_module;
    bool is_recomputing; /* the last node was born in a backward pass */
} this_thread;

GB_HOT static py_object *call_module(py_object *module, py_object *arguments, py_object *keywords)
{
    if (gb_unlikely(state != ON))
        return real_module_call(module, arguments, keywords);
    __auto_type outer = this_thread;
    const module_name *name = name_called_module(module, !outer.is_in_module);
    this_thread.module = name != NULL ? name : outer.module;
    this_thread.is_in_module = true;
    if (!outer.is_in_module && step_may_enter(GB_PART_FORWARD)) {
        cost *place = cost_here(name);
        step_enter(GB_PART_FORWARD, &outer, place, gb_now_ns());
    }
    if (gb_unlikely(times_ops))
        op_begin_module(&outer, this_thread.module);
    py_object *result = real_module_call(module, arguments, keywords);
    if (gb_unlikely(times_ops))
        op_end(&outer);
    if (!outer.is_in_module)
        step_leave(&outer, gb_now_ns());
    this_thread = outer;
    return result;
}

/* The first call of a class that was defined late is not seen, but its frame is on the stack. */
static cost *check_for_module(cost *place)
{
    if (this_thread.is_in_module || place->callers == CALLERS_PLAIN)
        return place;
    const module_name *name = name_module_on_stack();
    place->callers = name != NULL ? CALLERS_HAVE_MODULE : CALLERS_PLAIN;
    return cost_at(place->site, name);
}

static cost *locate_thread(void)
{
    return check_for_module(cost_here(this_thread.module));
}

static void begin_op(const torch_event *event, const char *name)
{
    if (state == ON && times_ops)
        op_begin(event, name);
}

static void end_op(const torch_event *event)
{
    if (gb_unlikely(times_ops))
        op_end(event);
}

static void begin_range(const torch_event *event, const char *name)
{
    gb_step_part part = starts_with(name, "enumerate(DataLoader)#") ? GB_PART_DATA
                        : starts_with(name, "Optimizer.")           ? GB_PART_OPTIMIZER
                                                                    : GB_PART_OTHER;
    if (state == ON && part != GB_PART_OTHER && step_may_enter(part)) {
        cost *place = cost_here(this_thread.module);
        step_enter(part, event, place, gb_now_ns());
    }
    begin_op(event, name);
}

static void end_range(const torch_event *event)
{
    end_op(event);
    step_leave(event, gb_now_ns());
}

void profile_note_construction(void)
{
    if (!this_thread.is_in_module && state != OFF)
        step_note_construction();
}

uint64_t profile_context(void)
{
    return (uintptr_t)this_thread.module + this_thread.is_in_module;
}

cost *profile_locate_birth(gb_site site, bool is_in_pass, bool *is_lasting)
{
    if (state == OFF)
        return NULL;
    if (state == WAITING)
        state = ON;
    cost *place = cost_at(site, this_thread.module);
    cost *found = is_in_pass ? place : check_for_module(place);
    *is_lasting = found == place;
    return found;
}

void profile_note_birth(cost *place, bool is_in_pass)
{
    this_thread.is_recomputing = is_in_pass;
    if (!this_thread.is_in_module && !is_in_pass && place != NULL && state == ON)
        step_note_birth(place);
}

const module_name *profile_current_module(void)
{
    return this_thread.module;
}

void profile_count_node(cost *place)
{
    if (place != NULL)
        counter_add(&place->nodes, 1);
}

/* What a checkpoint saves as it recomputes is not held from forward until backward. */
void profile_count_saved(cost *place, const void *storage, uint64_t bytes)
{
    if (place != NULL && !this_thread.is_recomputing && !is_parameter(storage, bytes))
        counter_add(&place->saved_bytes, bytes);
}

void profile_visit_node(cost *place)
{
    if (gb_unlikely(times_ops) && place != NULL)
        op_note_node(place);
}

void profile_begin_pass(const void *token, gb_site site, uint64_t now_ns)
{
    if (gb_unlikely(state != ON))
        return;
    cost *place = cost_at(site, NULL);
    if (step_may_enter(GB_PART_BACKWARD))
        step_enter(GB_PART_BACKWARD, token, place, now_ns);
    if (gb_unlikely(times_ops))
        op_begin_pass(token, place);
}

void profile_end_pass(const void *token, bool ends_step, uint64_t now_ns)
{
    if (gb_unlikely(times_ops))
        op_end(token);
    step_leave(token, now_ns);
    if (ends_step)
        step_count_pass();
}

static void start_afresh(void)
{
    state = state != OFF ? WAITING : OFF;
    costs_reset(true);
    steps_reset(true);
    parameters_unlock();
}

static bool install(storage_reader *read_storage)
{
    if (!steps_open() || pthread_atfork(NULL, NULL, start_afresh) != 0)
        return false;
    times_ops = gb_job_settings()->profiles_ops && op_timer_open(locate_thread);
    models_open(read_storage);
    observe_ranges((observer){begin_range, end_range});
    if (times_ops)
        observe_ops((observer){begin_op, end_op});
    return true;
}

void profile_open(storage_reader *read_storage)
{
    static bool is_installed;
    PY_SCOPE(scope);
    if (!py_scope_open(&scope) || !(is_installed || (is_installed = install(read_storage))))
        return;
    costs_reset(false);
    steps_reset(false);
    module_calls_open(call_module);
    state = ON;
}

void profile_close(void)
{
    if (atomic_exchange(&state, OFF) == ON)
        steps_flush();
}
