/* Holds the largest graph of each unit against the gate's budgets. */
#include "report/analysis/rules.h"
#include "report/base/figures.h"
#include "report/base/strings.h"

/* Ignored growth is left out, or the length of the job would decide whether a budget holds. */
static map excused_lines(const report *result)
{
    map lines = {0};
    each (found, result->suppressed)
        if (found->kind == KIND_GROWTH)
            map_put(&lines, frame_line_key(found->place), true);
    return lines;
}

static bool is_excused(evidence *known, const map *excused, const trail *path)
{
    return map_get(excused, frame_line_key(site_place(&known->sites, path->site))) != 0;
}

/* Lines with the same text in the same function are one, as they are in a baseline. */
static void list_lines(evidence *known, const map *excused, size_t graph, largest_graph *largest)
{
    TABLE(graph_line) lines = {0};
    each (path, known->past.trails) {
        const frame *place = site_place(&known->sites, path->site);
        if (path->graph == graph && !is_excused(known, excused, path))
            table_get(lines, frame_identity(place), {place, path->site, 0})->count += path->added;
    }
    each (line, lines)
        push(largest->lines, *line);
    table_free(lines);
}

static void measure_largest(evidence *known, report *result)
{
    const history *past = &known->past;
    map excused = excused_lines(result);
    int64_t *sizes = allocate(past->graphs.count * sizeof *sizes);
    each (path, past->trails)
        sizes[path->graph] -= is_excused(known, &excused, path) ? path->added : 0;
    TABLE(size_t) winners = {0};
    for (size_t i = 0; i < past->graphs.count; i++) {
        sizes[i] += past->graphs.items[i].size;
        size_t *winner = table_get(winners, key_text(0, past->graphs.items[i].unit), i);
        *winner = sizes[i] > sizes[*winner] ? i : *winner;
    }
    each (winner, winners) {
        const graph_history *graph = &past->graphs.items[*winner];
        list_lines(known, &excused, *winner,
                   push(result->largest,
                        {.unit = graph->unit, .runtime = graph->runtime, .size = sizes[*winner]}));
    }
    table_free(winners);
    free(sizes);
    map_free(&excused);
}

static int by_count(const void *left_line, const void *right_line)
{
    const graph_line *left = left_line, *right = right_line;
    return left->count != right->count ? ORDER(right->count, left->count)
                                       : frame_order(left->place, right->place);
}

/* The finding is at the line that grew most or, with no baseline, at the largest. */
static finding broken_budget(evidence *known, const largest_graph *graph,
                             const baseline_unit *before)
{
    ARRAY(graph_line) grown = {0};
    each (line, graph->lines) {
        int64_t count = line->count -
                        (before != NULL ? map_get(&before->lines, frame_identity(line->place)) : 0);
        if (count > 0)
            push(grown, {line->place, line->site, count});
    }
    sort(grown, by_count);
    site_view site = site_look_up(&known->sites, grown.count > 0 ? grown.items[0].site : 0);
    finding found = finding_at(&site, KIND_BUDGET, graph->runtime, graph->unit);
    found.message = "the largest graph is over its budget";
    found.added = grown.count > 0 ? grown.items[0].count : 0;
    found.per_iteration = (double)found.added;
    found.iterations = 1;
    each (line, grown)
        push(found.related, {before != NULL ? "grew" : "largest", line->place, line->count});
    free(grown.items);
    return found;
}

static void check_graph(evidence *known, const largest_graph *graph, report *result)
{
    const gate *rules = known->rules;
    const baseline_unit *before = baseline_find(&rules->baseline, graph->unit);
    figure size = figure_amount((double)graph->size, graph->unit);
    if (before != NULL && graph->size > gate_allowance(rules, before->size)) {
        finding *found = push(result->findings, broken_budget(known, graph, before));
        found->cause = pool_format(&result->memory,
                                   "it has %s; the baseline has %s, and --max-growth allows %s",
                                   size.text, figure_count(before->size).text,
                                   figure_count(gate_allowance(rules, before->size)).text);
        found->fix =
            "if the change is meant, write the baseline again with --update, and commit it";
    }
    if (rules->max_nodes != UNKNOWN && equals(graph->unit, "nodes") &&
        graph->size > rules->max_nodes) {
        finding *found = push(result->findings, broken_budget(known, graph, before));
        found->cause = pool_format(&result->memory, "it has %s, and --max-nodes allows %s",
                                   size.text, figure_count(rules->max_nodes).text);
        found->fix = "make the graph smaller or, if its size is meant, raise --max-nodes";
    }
}

void check_budgets(evidence *known, report *result)
{
    measure_largest(known, result);
    each (graph, result->largest)
        check_graph(known, graph, result);
}
