/* Checks the largest graph of each unit against the gate's budgets. */
#include "report/analysis/findings.h"
#include "report/base/figures.h"
#include "report/base/strings.h"

typedef TABLE(graph_line) graph_lines;

/* Returns the sites that are left out of the budgets: those whose repeated additions the user has
 * suppressed. Otherwise the length of the job would decide whether a budget holds. Other call paths
 * to a suppressed line still count. */
static map excused_sites(analysis_context *context, const report *result)
{
    map lines = {0}, sites = {0};
    each (found, result->suppressed)
        if (found->kind == KIND_GROWTH || found->kind == KIND_LATE)
            map_put(&lines, frame_line_key(found->location), true);
    each (at_site, context->past.additions)
        if ((at_site->is_growing || (at_site->is_late && at_site->shares.count > 1)) &&
            map_get(&lines, frame_line_key(site_location(&context->sites, at_site->site))) != 0)
            map_put(&sites, (uint64_t)at_site->site, true);
    map_free(&lines);
    return sites;
}

/* Adds `count` units to the site's entry in `lines`, unless the site is excused, and returns how
 * many units were excused. Lines with the same text in the same function share an entry, as in a
 * baseline. */
static int64_t count_site(analysis_context *context, const map *excused, graph_lines *lines,
                          int64_t site, int64_t count)
{
    if (map_get(excused, (uint64_t)site) != 0)
        return count;
    if (lines != NULL && count > 0) {
        const frame *location = site_location(&context->sites, site);
        table_get(*lines, frame_identity(location), {location, site, 0})->count += count;
    }
    return 0;
}

/* Does what count_site does, for the units that a forked child's graph inherited. */
static int64_t count_inherited(analysis_context *context, const map *excused, graph_lines *lines,
                               const graph_history *graph)
{
    int64_t left_out = 0;
    for (const graph_history *parent;
         (parent = table_find(context->past.graphs, graph->parent)) != NULL && parent < graph;
         graph = parent) {
        int64_t last = graph->size > 0 ? graph->size - graph->added : INT64_MAX;
        for (rows row = store_query(context->capture, "births_up_to", INTEGER(graph->parent),
                                    INTEGER(last));
             rows_next(&row);)
            left_out += count_site(context, excused, lines, row_integer(&row, "site"),
                                   row_integer(&row, "count"));
    }
    return left_out;
}

static void list_lines(analysis_context *context, const map *excused, size_t graph,
                       largest_graph *largest)
{
    graph_lines lines = {0};
    each (at_site, context->past.additions)
        if (at_site->graph == graph)
            count_site(context, excused, &lines, at_site->site,
                       at_site->added - at_site->transient);
    count_inherited(context, excused, &lines, &context->past.graphs.items[graph]);
    each (line, lines)
        push(largest->lines, *line);
    table_free(lines);
}

/* Fills in `result->largest`. Returns the size of every graph, for the caller to free. */
static int64_t *measure_largest(analysis_context *context, report *result)
{
    const history *past = &context->past;
    map excused = excused_sites(context, result);
    int64_t *sizes = allocate(past->graphs.count * sizeof *sizes);
    each (at_site, past->additions)
        sizes[at_site->graph] -=
            count_site(context, &excused, NULL, at_site->site, at_site->added - at_site->transient);
    TABLE(size_t) winners = {0};
    for (size_t i = 0; i < past->graphs.count; i++) {
        const graph_history *graph = &past->graphs.items[i];
        sizes[i] += graph->size;
        if (excused.count > 0 && graph->size > 0)
            sizes[i] -= count_inherited(context, &excused, NULL, graph);
        size_t *winner = table_get(winners, key_text(0, graph->unit), i);
        *winner = sizes[i] > sizes[*winner] ? i : *winner;
    }
    each (winner, winners) {
        const graph_history *graph = &past->graphs.items[*winner];
        list_lines(context, &excused, *winner,
                   push(result->largest,
                        {.unit = graph->unit, .runtime = graph->runtime, .size = sizes[*winner]}));
    }
    table_free(winners);
    map_free(&excused);
    return sizes;
}

static int by_count(const void *left_line, const void *right_line)
{
    const graph_line *left = left_line, *right = right_line;
    return left->count != right->count ? ORDER(right->count, left->count)
                                       : frame_order(left->location, right->location);
}

/* Returns, for each of the graph's lines, its count in the baseline. A line that the baseline lacks
 * may have been edited, so it is paired with a line that has gone from the same function,
 * preferably one with the same count. */
static int64_t *counts_before(const largest_graph *graph, const baseline_unit *before)
{
    enum {
        SAME_TEXT,
        SAME_COUNT,
        SAME_FUNCTION,
        WAYS
    };
    int64_t *counts = allocate(graph->lines.count * sizeof *counts);
    bool *is_taken = allocate(before != NULL ? before->lines.count : 0);
    for (int way = SAME_TEXT; before != NULL && way < WAYS; way++)
        each (line, graph->lines) {
            int64_t *count = &counts[line - graph->lines.items];
            uint64_t identity = frame_identity(line->location),
                     function = frame_function_key(line->location);
            for (size_t i = 0; *count == 0 && i < before->lines.count; i++) {
                const baseline_line *old = &before->lines.items[i];
                bool fits = way == SAME_TEXT
                                ? old->identity == identity
                                : old->function == function &&
                                      (way == SAME_FUNCTION || old->count == line->count);
                if (fits && !is_taken[i]) {
                    is_taken[i] = true;
                    *count = old->count;
                }
            }
        }
    free(is_taken);
    return counts;
}

/* Returns a budget finding at the line that grew most or, with no baseline, at the largest line. */
static finding broken_budget(analysis_context *context, const largest_graph *graph,
                             const baseline_unit *before)
{
    ARRAY(graph_line) grown = {0};
    int64_t *counts = counts_before(graph, before);
    each (line, graph->lines)
        if (line->count > counts[line - graph->lines.items])
            push(grown,
                 {line->location, line->site, line->count - counts[line - graph->lines.items]});
    free(counts);
    sort(grown, by_count);
    site_view site = site_look_up(&context->sites, grown.count > 0 ? grown.items[0].site : 0);
    finding found = finding_at(&site, KIND_BUDGET, graph->runtime, graph->unit);
    found.message = "the largest graph is over its budget";
    found.added = grown.count > 0 ? grown.items[0].count : 0;
    found.per_iteration = (double)found.added;
    found.iterations = 1;
    each (line, grown)
        push(found.related, {before != NULL ? "grew" : "largest", line->location, line->count});
    free(grown.items);
    return found;
}

static void name_ranks_over(finding *found, const analysis_context *context, const int64_t *sizes,
                            int64_t limit)
{
    each (graph, context->past.graphs)
        if (equals(graph->unit, found->unit) && sizes[graph - context->past.graphs.items] > limit)
            add_rank_of(&found->ranks, context, graph->process);
}

static bool is_counted_in_nodes(const largest_graph *graph)
{
    return equals(graph->unit, "nodes") || equals(graph->unit, AUTOGRAD_UNIT);
}

static void check_graph(analysis_context *context, const largest_graph *graph, const int64_t *sizes,
                        report *result)
{
    const gate *rules = context->rules;
    const baseline_unit *before = baseline_find(&rules->baseline, graph->unit);
    figure size = figure_amount((double)graph->size, graph->unit);
    if (before != NULL && graph->size > gate_allowance(rules->max_growth, before->size)) {
        finding *found = push(result->findings, broken_budget(context, graph, before));
        found->cause = pool_format(
            &result->memory, "it has %s; the baseline has %s, and --max-growth allows %s",
            size.text, figure_count(before->size).text,
            figure_count(gate_allowance(rules->max_growth, before->size)).text);
        found->fix =
            "if the change is meant, write the baseline again with --update, and commit it";
        name_ranks_over(found, context, sizes, gate_allowance(rules->max_growth, before->size));
    }
    if (rules->max_nodes != UNKNOWN && is_counted_in_nodes(graph) &&
        graph->size > rules->max_nodes) {
        finding *found = push(result->findings, broken_budget(context, graph, before));
        found->cause = pool_format(&result->memory, "it has %s, and --max-nodes allows %s",
                                   size.text, figure_count(rules->max_nodes).text);
        found->fix = "make the graph smaller or, if its size is meant, raise --max-nodes";
        name_ranks_over(found, context, sizes, rules->max_nodes);
    }
    if (rules->max_compiles != UNKNOWN && !is_counted_in_nodes(graph) &&
        graph->size > rules->max_compiles) {
        finding *found = push(result->findings, broken_budget(context, graph, before));
        found->message = "there are more compiles than the budget allows";
        found->cause = pool_format(&result->memory, "there are %s, and --max-compiles allows %s",
                                   size.text, figure_count(rules->max_compiles).text);
        found->fix = "compile less often or, if this many are meant, raise --max-compiles";
        name_ranks_over(found, context, sizes, rules->max_compiles);
    }
}

void check_budgets(analysis_context *context, report *result)
{
    int64_t *sizes = measure_largest(context, result);
    each (graph, result->largest)
        check_graph(context, graph, sizes, result);
    free(sizes);
}

/* The first is only a warning, since such a gate has always passed. */
void doubt_unused_budgets(const gate *rules, report *result)
{
    bool has_nodes = false;
    each (graph, result->largest)
        has_nodes |= is_counted_in_nodes(graph) && graph->size > 0;
    if (rules->max_nodes != UNKNOWN && !has_nodes)
        push(result->warnings, "--max-nodes does not apply: the job ran no graph of nodes");
    if ((rules->max_memory != UNKNOWN || rules->max_memory_growth != UNKNOWN) &&
        result->totals.peak_tensor_bytes == 0)
        push(result->reasons,
             {"unobserved", "the memory budget does not apply: no tensor memory was counted, which "
                            "is done only for PyTorch and JAX, and not in captures of version 2"});
    result->verdict = verdict_of(result);
}
