/* Leaves one note for one cause. It runs after the ignore file, so that the id of every line's own
 * note still names something. */
#include <strings.h>

#include "report/analysis/findings.h"

typedef TABLE(finding *) leaders;

/* A path or a function's name is about some lines, but an id is about a note and all that it stands
 * for. */
static bool is_suppressed_by_id(const finding *found)
{
    return strcasecmp(found->suppressed_by, found->id) == 0;
}

static void refer_to(finding *leader, const finding *note)
{
    each (other, leader->related)
        if (frame_line_key(other->location) == frame_line_key(note->location))
            return;
    push(leader->related, {"same-cause", note->location, note->added});
}

void fold_notes(report *result)
{
    leaders by_cause = {0};
    each (found, result->suppressed)
        if (found->cause_key != 0 && is_suppressed_by_id(found))
            table_get(by_cause, found->cause_key, found);
    size_t kept = 0;
    each (found, result->findings) {
        finding **leader = found->is_error ? NULL : table_find(by_cause, found->cause_key);
        if (leader != NULL) {
            refer_to(*leader, found);
            push(result->folded, *found);
            continue;
        }
        finding *place = &result->findings.items[kept++];
        *place = *found;
        if (place->cause_key != 0)
            table_get(by_cause, place->cause_key, place);
    }
    result->findings.count = kept;
    table_free(by_cause);
}
