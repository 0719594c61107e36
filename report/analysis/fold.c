/* Leaves one note for one cause. It runs after the ignore file, so that the id of every line's own
 * note still names something. */
#include <strings.h>

#include "report/analysis/findings.h"

/* For each cause, the finding that stands for it. */
typedef struct leaders {
    TABLE(finding *) by_cause;
    map mentioned; /* a set of causes, each paired with a line that its leader refers to */
} leaders;

/* A path or a function's name is about some lines, but an id is about a note and all that it stands
 * for. */
static bool is_suppressed_by_id(const finding *found)
{
    return strcasecmp(found->suppressed_by, found->id) == 0;
}

/* Returns whether this is the line's first mention for that cause. */
static bool mention(leaders *all, uint64_t cause_key, const frame *location)
{
    uint64_t key = key_pair(cause_key, frame_line_key(location));
    bool is_first = map_get(&all->mentioned, key) == 0;
    map_put(&all->mentioned, key, 1);
    return is_first;
}

static void lead_if_first(leaders *all, finding *found)
{
    if (found->cause_key == 0 || *table_get(all->by_cause, found->cause_key, found) != found)
        return;
    each (other, found->related)
        mention(all, found->cause_key, other->location);
}

void fold_notes(report *result)
{
    leaders all = {0};
    each (found, result->suppressed)
        if (is_suppressed_by_id(found))
            lead_if_first(&all, found);
    size_t kept = 0;
    each (found, result->findings) {
        finding **leader = found->is_error ? NULL : table_find(all.by_cause, found->cause_key);
        if (leader != NULL) {
            if (mention(&all, found->cause_key, found->location))
                push((*leader)->related, {"same-cause", found->location, found->added});
            push(result->folded, *found);
            continue;
        }
        finding *place = &result->findings.items[kept++];
        *place = *found;
        lead_if_first(&all, place);
    }
    result->findings.count = kept;
    table_free(all.by_cause);
    map_free(&all.mentioned);
}
