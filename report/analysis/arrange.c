/* Gives findings their ids, their order and their references to each other. */
#include <inttypes.h>
#include <stdio.h>

#include "report/analysis/findings.h"
#include "report/base/strings.h"

enum {
    MOST_RELATED = 8
};

static int by_count(const void *left_op, const void *right_op)
{
    const op_count *left = left_op, *right = right_op;
    return left->count != right->count ? ORDER(right->count, left->count)
                                       : strcmp(left->op, right->op);
}

static int by_location(const void *left_finding, const void *right_finding)
{
    const finding *left = left_finding, *right = right_finding;
    int order = frame_order(left->location, right->location);
    if (order != 0 || left->holder.path == NULL || right->holder.path == NULL)
        return order != 0 ? order : ORDER(left->holder.path != NULL, right->holder.path != NULL);
    return strcmp(left->holder.path, right->holder.path);
}

static int by_importance(const void *left_finding, const void *right_finding)
{
    const finding *left = left_finding, *right = right_finding;
    int order = ORDER(right->is_error, left->is_error);
    if (order == 0)
        order = ORDER(right->kept_bytes, left->kept_bytes);
    if (order == 0 && left->is_error)
        order = ORDER(right->lost_ns, left->lost_ns);
    if (order == 0)
        order = ORDER(left->kind, right->kind);
    return order != 0 ? order : by_location(left, right);
}

/* An id is a hash of the line's text, so it survives edits elsewhere. */
static uint64_t identity_of(const finding *found)
{
    uint64_t identity = key_text(
        key_text(frame_identity(found->location), finding_kind_name(found->kind)), found->runtime);
    bool has_unit = !equals(found->unit, "nodes") && !equals(found->unit, "sessions");
    return has_unit ? key_text(identity, found->unit) : identity;
}

static void set_id(finding *found, int64_t occurrence)
{
    snprintf(found->id, sizeof found->id, "%08" PRIx32,
             (uint32_t)key_pair(identity_of(found), (uint64_t)occurrence));
}

/* Identical lines of one function are told apart by their order. */
void identify_findings(report *result)
{
    map seen = {0};
    sort(result->findings, by_location);
    each (found, result->findings) {
        if (found->id[0] != '\0')
            continue;
        uint64_t identity = identity_of(found);
        int64_t occurrence = map_get(&seen, identity) + 1;
        map_put(&seen, identity, occurrence);
        set_id(found, occurrence);
    }
    map_free(&seen);
}

static bool is_error_in_loop(const finding *found)
{
    return found->is_error && found->loop != NULL && found->kind != KIND_BUDGET;
}

typedef ARRAY(finding *) loop_errors;

static void relate(finding *found, const loop_errors *errors)
{
    each (other, *errors) {
        if (found->related.count >= MOST_RELATED)
            return;
        if (frame_line_key((*other)->location) != frame_line_key(found->location))
            push(found->related, {"same-loop", (*other)->location, UNKNOWN});
    }
}

static void relate_within_loops(findings *list)
{
    TABLE(loop_errors) loops = {0};
    each (found, *list)
        if (is_error_in_loop(found)) {
            loop_errors *errors = table_get(loops, frame_line_key(found->loop), {0});
            push(*errors, found);
        }
    each (errors, loops) {
        each (found, *errors)
            relate(*found, errors);
        free(errors->items);
    }
    table_free(loops);
}

static const char *hint_for(const frame *location, pool *memory)
{
    if (location->line > 0 && location->source == NULL)
        return "the line's text and loop are unknown: its file could not be read, or was changed "
               "after the job started";
    if (location->line > 0 || location->module == NULL)
        return NULL;
    return pool_format(memory,
                       "%s has no debug information: build it with -g to see the line and the loop",
                       basename(location->module));
}

static void arrange(findings *list, pool *memory)
{
    sort(*list, by_importance);
    relate_within_loops(list);
    each (found, *list) {
        sort(found->ops, by_count);
        const char *hint = hint_for(found->location, memory);
        found->hint = hint != NULL ? hint : found->hint;
    }
}

void arrange_findings(report *result)
{
    arrange(&result->findings, &result->memory);
    arrange(&result->suppressed, &result->memory);
    fold_notes(result);
}
