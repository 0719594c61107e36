#include "report/model/comparison.h"

#include "report/base/table.h"

typedef TABLE(line_change) changes_by_line;

static void add_lines(changes_by_line *lines, const report *side, bool is_after)
{
    each (line, side->profile.lines) {
        line_change *change = table_get(*lines, frame_identity(line->location), {0});
        line_profile *sum = is_after ? &change->after : &change->before;
        if (sum->location == NULL)
            change->location = sum->location = line->location;
        sum->added += line->added;
        sum->runs += line->runs;
        sum->run_ns += line->run_ns;
    }
}

static int by_size_of_change(const void *left_change, const void *right_change)
{
    const line_change *left = left_change, *right = right_change;
    int order = ORDER(llabs(right->after.added - right->before.added),
                      llabs(left->after.added - left->before.added));
    if (order == 0)
        order = ORDER(llabs(right->after.run_ns - right->before.run_ns),
                      llabs(left->after.run_ns - left->before.run_ns));
    return order != 0 ? order : frame_order(left->location, right->location);
}

/* Returns a key by which a `late` finding matches a `growth` finding at the same line, so that a
 * change from one to the other is not listed as a `late` that is fixed or new. */
static uint64_t growth_key(const finding *found)
{
    return key_pair(KIND_GROWTH, frame_identity(found->location));
}

static finding_list only_in(const report *one, const report *other)
{
    finding_list list = {0};
    map ids = {0};
    each (found, other->findings) {
        map_put(&ids, key_text(0, found->id), true);
        map_put(&ids, growth_key(found), found->kind == KIND_GROWTH);
    }
    each (found, one->findings)
        if (map_get(&ids, key_text(0, found->id)) == 0 &&
            !(found->kind == KIND_LATE && map_get(&ids, growth_key(found)) != 0))
            push(list, found);
    map_free(&ids);
    return list;
}

comparison compare_reports(const report *before, const report *after)
{
    comparison changes = {before, after, .appeared = only_in(after, before),
                          .fixed = only_in(before, after)};
    changes_by_line lines = {0};
    add_lines(&lines, before, false);
    add_lines(&lines, after, true);
    each (change, lines)
        if (change->before.added != change->after.added ||
            change->before.runs + change->after.runs > 0)
            push(changes.lines, *change);
    sort(changes.lines, by_size_of_change);
    table_free(lines);
    return changes;
}

void comparison_free(comparison *changes)
{
    free(changes->lines.items);
    free(changes->appeared.items);
    free(changes->fixed.items);
}
