/* Finds lines that run one small plan a great many times. Small is judged by counts, so the note
 * comes on every machine or on none. */
#include "report/analysis/facts/thresholds.h"
#include "report/analysis/nodes/nodes.h"
#include "report/base/figures.h"

/* The shortest gap between runs that is reported. The probe records a run in the gap after it, so a
 * shorter gap may be only that. */
enum {
    SHORTEST_REAL_GAP_NS = 500
};

typedef struct line {
    finding found;
    int64_t run_ns;
    int64_t gap_ns; /* the shortest gap, times the runs */
} line;

static const char *describe_saving(const line *at, pool *memory)
{
    figure in_runs = figure_duration(at->run_ns);
    if (at->found.lost_ns == UNKNOWN)
        return pool_format(
            memory,
            "with next to no time between them: an in-graph loop would save part of those %s",
            in_runs.text);
    return pool_format(memory,
                       "with at least %s between them: an in-graph loop would save those %s, and "
                       "part of the %s in the runs",
                       figure_duration(at->gap_ns / at->found.iterations).text,
                       figure_duration(at->gap_ns).text, in_runs.text);
}

static finding describe_line(line *at, pool *memory)
{
    finding *found = &at->found;
    found->message = "a small plan is run a great many times";
    found->first_latency_ns = found->last_latency_ns = at->run_ns / found->iterations;
    found->lost_ns = at->gap_ns / found->iterations >= SHORTEST_REAL_GAP_NS ? at->gap_ns : UNKNOWN;
    found->cause =
        pool_format(memory, "%s runs took %s each, %s", figure_count(found->iterations).text,
                    figure_duration(found->last_latency_ns).text, describe_saving(at, memory));
    found->fix =
        "do many steps in one run with an in-graph while loop, or give each run a larger batch";
    return *found;
}

void find_run_overhead(analysis_context *context, report *result)
{
    TABLE(line) lines = {0};
    for (rows row = store_query(context->capture, "busy_signatures", INTEGER(MANY_RUNS),
                                INTEGER(SMALL_PLAN_NODES), INTEGER(SMALL_PLAN_BYTES));
         rows_next(&row);) {
        const graph_history *graph = table_find(context->past.graphs, row_integer(&row, "graph"));
        site_view site = site_look_up(&context->sites, row_integer(&row, "site"));
        if (graph == NULL || site.location == NULL)
            continue;
        line *at =
            table_get(lines, key_text(frame_line_key(site.location), graph->runtime),
                      {finding_at(&site, KIND_RUN_OVERHEAD, graph->runtime, graph->unit), 0, 0});
        int64_t runs = row_integer(&row, "runs");
        at->gap_ns += runs * row_integer(&row, "gap_ns");
        at->found.iterations += runs;
        add_rank_of(&at->found.ranks, context, graph->process);
        time_range_extend(&at->found.during, graph->process, row_integer(&row, "begin_ns"));
        time_range_extend(&at->found.during, graph->process, row_integer(&row, "end_ns"));
        at->run_ns += row_integer(&row, "total_ns");
    }
    each (at, lines)
        if (at->found.iterations > 0) /* only a damaged capture has none */
            push(result->findings, describe_line(at, &result->memory));
    table_free(lines);
}
