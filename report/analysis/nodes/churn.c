/* Finds lines that keep building whole graphs and hardly run them. When the graphs are freed does
 * not matter, since in Python that is up to the cycle collector. */
#include "report/analysis/facts/recurrence.h"
#include "report/analysis/facts/thresholds.h"
#include "report/analysis/nodes/advice.h"
#include "report/analysis/nodes/nodes.h"

/* The graphs that one site opened in one process, and that ran. */
typedef struct graph_series {
    repeat_times barely_used;
    size_t well_used;
} graph_series;

static uint64_t series_key(const graph_history *graph)
{
    return key_pair((uint64_t)graph->process, (uint64_t)graph->site);
}

/* A growing graph also runs each plan once, but it is reported as growth and not as churn. */
static bool is_barely_used(const graph_history *graph)
{
    return graph->runs > 0 && graph->runs <= BARELY_USED_RUNS && !graph->has_growth;
}

/* Whether the graph starts another repeat. Graphs that are built ahead, with no run between them,
 * count as one. */
static bool is_new_repeat(const graph_series *graphs, const graph_history *graph)
{
    const repeat_times *before = &graphs->barely_used;
    return !builds_graphs_ahead(graph->runtime) || before->count == 0 ||
           before->items[before->count - 1] != graph->runs_before;
}

static bool is_churn(const graph_series *graphs, int64_t end, bool job_has_ended)
{
    size_t count = graphs->barely_used.count;
    size_t needed = job_has_ended ? ENOUGH_REPEATS : ENOUGH_REPEATS_SO_FAR;
    return count > graphs->well_used &&
           (count >= VERY_MANY_REPEATS ||
            (count >= needed && lasts_until(&graphs->barely_used, end)));
}

/* Returns, for each graph, whether it belongs to a series that churns. */
static bool *judge_graphs(const analysis_context *context)
{
    TABLE(graph_series) all = {0};
    each (graph, context->past.graphs) {
        graph_series *graphs = table_get(all, series_key(graph), {0});
        if (is_barely_used(graph) && is_new_repeat(graphs, graph))
            push(graphs->barely_used, graph->runs_before);
        graphs->well_used += graph->runs > BARELY_USED_RUNS;
    }
    bool *churns = allocate(context->past.graphs.count * sizeof *churns);
    each (graph, context->past.graphs)
        churns[graph - context->past.graphs.items] =
            is_barely_used(graph) && is_churn(table_get(all, series_key(graph), {0}),
                                              graph->process_runs, context->has_ended);
    each (graphs, all)
        free(graphs->barely_used.items);
    table_free(all);
    return churns;
}

typedef TABLE(finding) findings_by_line;

/* Returns the finding for the line that opened the graph, or NULL if that line is unknown. */
static finding *finding_for(analysis_context *context, findings_by_line *lines,
                            const graph_history *graph)
{
    site_view site = site_look_up(&context->sites, graph->site);
    if (site.location == NULL)
        return NULL;
    finding *found = table_get(*lines, key_text(frame_line_key(site.location), graph->runtime),
                               finding_at(&site, KIND_CHURN, graph->runtime, graph->unit));
    if (found->message == NULL) {
        found->message = "graphs are built, barely used and thrown away";
        found->fix = fix_for_churn(graph->runtime);
        found->bytes = found->lost_ns = 0;
    }
    return found;
}

void find_churn(analysis_context *context, report *result)
{
    const history *past = &context->past;
    bool *churns = judge_graphs(context);
    findings_by_line lines = {0};
    each (graph, past->graphs) {
        finding *found =
            churns[graph - past->graphs.items] ? finding_for(context, &lines, graph) : NULL;
        if (found == NULL)
            continue;
        found->iterations++;
        add_rank_of(&found->ranks, context, graph->process);
        time_range_extend(&found->during, graph->process, graph->opened_ns);
        found->added += graph->added;
        found->bytes += graph->bytes;
        found->lost_ns += graph->prepare_ns;
        found->per_iteration = (double)found->added / (double)found->iterations;
    }
    each (at_site, past->additions) {
        finding *found = churns[at_site->graph]
                             ? finding_for(context, &lines, &past->graphs.items[at_site->graph])
                             : NULL;
        for (size_t i = 0; found != NULL && i < at_site->ops.count; i++)
            op_counts_add(&found->ops, at_site->ops.items[i].op, at_site->ops.items[i].count);
    }
    each (found, lines)
        push(result->findings, *found);
    table_free(lines);
    free(churns);
}
