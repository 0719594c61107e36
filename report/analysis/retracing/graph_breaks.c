/* Notes the lines at which torch.compile had to end a graph. A break's site has the frames that the
 * compiler was tracing, so its innermost frame is the line that breaks. */
#include "report/analysis/retracing/retracing.h"
#include "report/model/causes.h"
#include "report/store/causes.h"

enum {
    MOST_PLACES = 16
};

static finding describe_break(analysis_context *context, rows *row, const site_view *site,
                              pool *memory)
{
    finding found = finding_at(site, KIND_GRAPH_BREAK, pool_copy(memory, row_text(row, "runtime")),
                               pool_copy(memory, row_text(row, "unit")));
    found.message = "a graph break splits a compiled function";
    found.cause = pool_copy(memory, row_text(row, "cause"));
    found.cause_code =
        store_cause_code(context->capture, row_integer(row, "graph"), found.cause, memory);
    found.fix = cause_fix(found.cause_code, found.runtime, false);
    if (site->location != site->stack.items || found.fix == NULL) {
        found.fix =
            "the line that breaks is not yours: leave it, unless its cost shows in a profile";
        found.cause_key = frame_line_key(site->stack.items);
    }
    return found;
}

static void add_place_in_library(finding *found, const frame *place)
{
    each (known, found->related)
        if (frame_line_key(known->location) == frame_line_key(place))
            return;
    if (found->related.count < MOST_PLACES)
        push(found->related, {"breaks", place, UNKNOWN});
}

void find_graph_breaks(analysis_context *context, report *result)
{
    TABLE(finding) lines = {0};
    for (rows row = store_query(context->capture, "graph_breaks"); rows_next(&row);) {
        site_view site = site_look_up(&context->sites, row_integer(&row, "site"));
        if (site.location == NULL)
            continue;
        finding *found = table_get(lines, frame_line_key(site.location),
                                   describe_break(context, &row, &site, &result->memory));
        if (row_integer(&row, "is_skip") != 0)
            found->message = "a graph break leaves a whole function uncompiled";
        if (site.location != site.stack.items)
            add_place_in_library(found, site.stack.items);
        add_rank_of(&found->ranks, context, row_integer(&row, "process"));
    }
    each (found, lines)
        push(result->findings, *found);
    table_free(lines);
}
