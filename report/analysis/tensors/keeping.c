#include "report/analysis/tensors/keeping.h"

#include <math.h>
#include <sys/param.h>

#include "report/base/figures.h"
#include "report/base/strings.h"
#include "report/model/causes.h"

enum {
    MOST_OF_ONE_ROLE = 8,
    MOST_CREATING_LINES = 3,
    MOST_HOLDERS_OF_A_LINE = 3,
};

static void relate(finding *found, const char *role, const frame *location, size_t most)
{
    size_t count = 0;
    if (location == NULL || frame_line_key(location) == frame_line_key(found->location))
        return;
    each (other, found->related) {
        if (equals(other->role, role) &&
            frame_line_key(other->location) == frame_line_key(location))
            return;
        count += equals(other->role, role);
    }
    if (count < most)
        push(found->related, {role, location, UNKNOWN});
}

/* Returns the innermost of the user's frames in which `other` parts from the finding's own stack.
 */
static const frame *other_caller(const finding *found, const site_view *other)
{
    each (caller, other->stack) {
        bool is_shared = false;
        each (own, found->stack)
            is_shared |= frame_line_key(own) == frame_line_key(caller);
        if (!is_shared && caller > other->location && caller->origin == other->location->origin)
            return caller;
    }
    return NULL;
}

static void relate_lines(finding *found, analysis_context *context, const holder *owner)
{
    each (seen, owner->stores) {
        site_view other = site_look_up(&context->sites, seen->site);
        if (other.location == NULL)
            continue;
        relate(found, "stores", other.location, MOST_OF_ONE_ROLE);
        if (frame_line_key(other.location) == frame_line_key(found->location))
            relate(found, "feeds", other_caller(found, &other), MOST_OF_ONE_ROLE);
    }
    each (kept, owner->holdings)
        if (kept->tensors > 0)
            relate(found, "created", site_look_up(&context->sites, kept->site).location,
                   MOST_CREATING_LINES);
}

/* The search may have come in the middle of an iteration, so a count that is within two of a whole
 * number for each iteration is taken to be that. */
static int64_t count_in_the_end(int64_t count, const finding *found, const keeping *how)
{
    double estimate = (double)count * how->scale, iterations = (double)found->iterations;
    double regular = round(estimate / iterations) * iterations;
    double slack = 2 * how->scale * fmax(1, regular / iterations);
    return llround(regular > 0 && fabs(estimate - regular) <= slack ? regular : estimate);
}

static const char *title(const finding *found, const keeping *how, pool *memory)
{
    const holder *owner = how->owner;
    if (owner == NULL || found->holder.path == NULL)
        return "autograd graph grows";
    if (owner->kind == HOLDER_CHAIN)
        return pool_format(memory, "%s keeps an autograd graph that grows", found->holder.path);
    double tensors = (double)count_in_the_end(owner->tensors, found, how);
    figure count =
        owner->kind == HOLDER_HOOKS
            ? figure_amount((double)found->holder.items, "hooks")
            : figure_amount(tensors, equals(found->runtime, "jax") ? "arrays" : "tensors");
    return pool_format(memory, "%s keeps %s%s", found->holder.path, count.text,
                       !how->has_graphs ? ""
                       : owner->kind == HOLDER_HOOKS
                           ? " and the autograd graphs that they have seen"
                           : " and their autograd graphs");
}

static void name_holder(finding *found, const keeping *how, pool *memory)
{
    const holder *owner = how->owner;
    if (owner->kind >= HOLDER_NOT_FOUND)
        return;
    bool is_counted = owner->kind == HOLDER_CHAIN || owner->has_fixed_items;
    found->holder = (finding_holder){
        owner->path != NULL ? owner->path : pool_format(memory, "<unnamed %s>", owner->type),
        owner->type,
        is_counted ? owner->items : count_in_the_end(owner->items, found, how),
    };
}

/* A chain's creating line is the one that joins it, so nothing is lost if that is blamed. */
static const char *hint(const keeping *how)
{
    const holder *owner = how->owner;
    if (owner == NULL || owner->stores.count > 0 || holder_is_grad(owner) ||
        how->manner != KEPT_ONE_BY_ONE || owner->kind == HOLDER_NONE)
        return NULL;
    return owner->kind == HOLDER_NOT_FOUND
               ? "this line makes the tensors: what holds them was not found"
               : "this line makes the tensors: the line that stores them was not seen, as when a "
                 "debugger, a profiler or a coverage tool is tracing";
}

void describe_keeping(finding *found, analysis_context *context, tensor_facts *tensors,
                      keeping *how, const period *growth, pool *memory)
{
    if (how->owner != NULL) {
        kept_bytes bytes = holder_claim_bytes(tensors, how->owner, growth);
        found->kept_bytes = bytes.all;
        how->own_bytes = bytes.own;
        name_holder(found, how, memory);
        relate_lines(found, context, how->owner);
    }
    how->may_go_on = context->state != JOB_ENDED && growth->role == PERIOD_CURRENT;
    found->message = title(found, how, memory);
    found->hint = hint(how);
    advise(found, how, memory);
    const period *dropped = &how->periods[PERIOD_DROPPED];
    if (dropped->rises > 0 && 2 * dropped->rises >= growth->rises)
        found->cause =
            pool_format(memory, "%s; all are freed after %s, and then pile up again", found->cause,
                        figure_amount((double)period_iterations(dropped), "iterations").text);
}

void excuse_as_a_librarys(finding *found)
{
    found->is_error = false;
    found->cause_code = "library-buffer";
    found->cause = cause_plain_sentence(found->cause_code);
    found->fix = cause_fix(found->cause_code, found->runtime, false);
}

static void fold_into(finding *first, finding *other)
{
    first->is_error |= other->is_error;
    first->kept_bytes += MAX(other->kept_bytes, 0);
    first->bytes += MAX(other->bytes, 0);
    first->per_iteration += other->per_iteration;
    rank_set_join(&first->ranks, &other->ranks);
    each (location, other->former_locations)
        push(first->former_locations, *location);
    site_view site = {other->stack, other->location, other->loop};
    relate(first, "feeds", other_caller(first, &site), MOST_OF_ONE_ROLE);
    finding_free(other);
}

void add_folded_by_line(findings *list, report *result)
{
    map counts = {0}, firsts = {0};
    each (found, *list)
        map_put(&counts, frame_line_key(found->location),
                map_get(&counts, frame_line_key(found->location)) + 1);
    each (found, *list) {
        uint64_t line = frame_line_key(found->location);
        int64_t count = map_get(&counts, line), first = map_get(&firsts, line);
        if (count > MOST_HOLDERS_OF_A_LINE && first != 0) {
            fold_into(&result->findings.items[first - 1], found);
            continue;
        }
        if (count > MOST_HOLDERS_OF_A_LINE)
            found->message = pool_format(&result->memory, "%s, as do %s", found->message,
                                         figure_amount((double)count - 1, "more holders").text);
        push(result->findings, *found);
        map_put(&firsts, line, (int64_t)result->findings.count);
    }
    map_free(&counts);
    map_free(&firsts);
    free(list->items);
}
