#include "report/model/comparison.h"

#include <math.h>
#include <string.h>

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

typedef TABLE(module_change) changes_by_module;

static void add_modules(changes_by_module *modules, const training_profile *side, bool is_after)
{
    each (module, side->modules) {
        module_change *change =
            table_get(*modules, key_text(key_text(0, module->model), module->path),
                      {.name = module->depth > 0 ? module->path : module->model});
        *(is_after ? &change->after : &change->before) = (module_side){
            llround(per_step(side, module->nodes)),
            llround(per_step(side, module->saved_bytes)),
            (module->forward_ns + module->backward_ns) / side->steps_measured,
        };
    }
}

static int by_change_of_module(const void *left_change, const void *right_change)
{
    const module_change *left = left_change, *right = right_change;
    int order = ORDER(llabs(right->after.saved_bytes - right->before.saved_bytes),
                      llabs(left->after.saved_bytes - left->before.saved_bytes));
    if (order == 0)
        order = ORDER(llabs(right->after.time_ns - right->before.time_ns),
                      llabs(left->after.time_ns - left->before.time_ns));
    return order != 0 ? order : strcmp(left->name, right->name);
}

static void compare_modules(comparison *changes)
{
    const training_profile *before = &changes->before->training, *after = &changes->after->training;
    changes_by_module modules = {0};
    add_modules(&modules, before, false);
    add_modules(&modules, after, true);
    each (one, modules)
        if (one->name[0] != '\0' && (one->before.nodes != one->after.nodes ||
                                     one->before.saved_bytes != one->after.saved_bytes ||
                                     (before->has_module_times && after->has_module_times)))
            push(changes->modules, *one);
    sort(changes->modules, by_change_of_module);
    table_free(modules);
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
    compare_modules(&changes);
    return changes;
}

void comparison_free(comparison *changes)
{
    free(changes->lines.items);
    free(changes->modules.items);
    free(changes->appeared.items);
    free(changes->fixed.items);
}
