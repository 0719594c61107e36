/* Finds stateful ops that an in-graph loop waits for, but that were built outside it. The blame is
 * on the line that built the op, since that is the one to move. */
#include "report/analysis/nodes/nodes.h"

void find_outside_loop(analysis_context *context, report *result)
{
    TABLE(finding) lines = {0};
    for (rows row = store_query(context->capture, "loop_waits"); rows_next(&row);) {
        const graph_history *graph = table_find(context->past.graphs, row_integer(&row, "graph"));
        site_view site = site_look_up(&context->sites, row_integer(&row, "site"));
        if (graph == NULL || site.location == NULL)
            continue;
        finding *found =
            table_get(lines, key_text(frame_line_key(site.location), graph->runtime),
                      finding_at(&site, KIND_OUTSIDE_LOOP, graph->runtime, graph->unit));
        add_rank_of(&found->ranks, context, graph->process);
        if (found->iterations++ > 0)
            continue;
        found->message = "an in-graph loop waits for an op that was built outside it";
        found->cause = pool_format(&result->memory,
                                   "its %s runs at most once, however often the loop's body does",
                                   row_text(&row, "op"));
        found->fix = "build the op inside the function that makes the loop's body";
        push(found->related,
             {"waits", site_location(&context->sites, row_integer(&row, "waiting_site")), UNKNOWN});
    }
    each (found, lines)
        push(result->findings, *found);
    table_free(lines);
}
