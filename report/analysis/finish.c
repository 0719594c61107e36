#include "report/analysis/finish.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>

#include "report/base/map.h"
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

static int by_place(const void *left_finding, const void *right_finding)
{
    const frame *left = ((const finding *)left_finding)->place;
    const frame *right = ((const finding *)right_finding)->place;
    int order =
        strcmp(left->file != NULL ? left->file : "", right->file != NULL ? right->file : "");
    if (order == 0)
        order = ORDER(left->line, right->line);
    return order != 0 ? order : ORDER(left->offset, right->offset);
}

static int by_importance(const void *left_finding, const void *right_finding)
{
    const finding *left = left_finding, *right = right_finding;
    int order = ORDER(finding_is_error(right), finding_is_error(left));
    if (order == 0)
        order = finding_is_error(left) ? ORDER(right->lost_ns, left->lost_ns)
                                       : ORDER(left->kind, right->kind);
    return order != 0 ? order : by_place(left, right);
}

/* Made of what stays the same when lines move, are indented anew, or the checkout moves. */
static uint64_t identity_of(const finding *found)
{
    const frame *place = found->place;
    const char *path = place->file != NULL ? place->file : place->module;
    uint64_t key = key_text(key_text(0, finding_kind_name(found->kind)), found->runtime);
    key = key_text(key_text(key, path != NULL ? basename(path) : NULL), place->function);
    for (const char *letter = place->source; letter != NULL && *letter != '\0'; letter++)
        if (!isspace((unsigned char)*letter))
            key = key_pair(key, (unsigned char)*letter);
    return key;
}

/* Identical lines of one function are told apart by their order. */
static void assign_ids(report *result)
{
    map seen = {0};
    sort(result->findings, by_place);
    each (found, result->findings) {
        uint64_t identity = identity_of(found);
        int64_t occurrence = map_get(&seen, identity) + 1;
        map_put(&seen, identity, occurrence);
        snprintf(found->id, sizeof found->id, "%08" PRIx32,
                 (uint32_t)key_pair(identity, (uint64_t)occurrence));
    }
    map_free(&seen);
}

static void relate(finding *found, const report *result)
{
    if (found->loop == NULL || !finding_is_error(found))
        return;
    uint64_t loop = frame_line_key(found->loop);
    each (other, result->findings) {
        if (!finding_is_error(other) || found->related.count == MOST_RELATED)
            return;
        if (other != found && other->loop != NULL && frame_line_key(other->loop) == loop)
            push(found->related, {"same-loop", other->place});
    }
}

static const char *hint_for(const frame *place, pool *memory)
{
    if (place->line > 0 || place->module == NULL)
        return NULL;
    return pool_format(memory,
                       "%s has no debug information: build it with -g to see the line and the loop",
                       basename(place->module));
}

void finish_findings(report *result)
{
    assign_ids(result);
    sort(result->findings, by_importance);
    each (found, result->findings) {
        sort(found->ops, by_count);
        relate(found, result);
        found->hint = hint_for(found->place, &result->memory);
    }
}
