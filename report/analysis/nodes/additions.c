/* Makes one finding of all the sites that are blamed on one line: `growth` if any of them grows a
 * graph, or else `late` if any added to a graph that had run. */
#include "report/analysis/nodes/advice.h"
#include "report/analysis/nodes/cost.h"
#include "report/analysis/nodes/growth.h"
#include "report/analysis/nodes/nodes.h"
#include "report/base/strings.h"
#include "report/store/causes.h"

typedef struct line {
    ARRAY(const site_additions *) additions;
    const site_additions
        *example; /* the one whose stack is shown; NULL if there is nothing to report */
    bool is_growth;
    bool stopped_job;
} line;

typedef struct additions_by_line {
    analysis_context *context;
    TABLE(line) lines;
    map growing_sites;
    graph_mass *per_iteration; /* by graph: what all its growing lines add */
} additions_by_line;

static void judge_additions(additions_by_line *state, const site_additions *at_site)
{
    const history *past = &state->context->past;
    const graph_history *graph = &past->graphs.items[at_site->graph];
    site_view site = site_look_up(&state->context->sites, at_site->site);
    if (site.location == NULL || !equals(graph->unit, "nodes"))
        return;
    line *at =
        table_get(state->lines, key_text(frame_line_key(site.location), graph->runtime), {0});
    push(at->additions, at_site);

    bool is_growth = additions_are_growth(past, at_site, state->context->has_ended);
    if (is_growth) {
        past->graphs.items[at_site->graph].has_growth = true;
        map_put(&state->growing_sites, (uint64_t)at_site->site, true);
        graph_mass *rate = &state->per_iteration[at_site->graph];
        rate->nodes += (double)at_site->added / (double)at_site->shares.count;
        rate->constant_bytes += (double)at_site->bytes / (double)at_site->shares.count;
    }
    bool is_better =
        at->example == NULL || is_growth > at->is_growth ||
        (is_growth == at->is_growth && at_site->shares.count >= at->example->shares.count);
    bool stopped_job = at_site->site == state->context->stop_site && at_site->is_late;
    if (stopped_job || ((is_growth || at_site->is_late) && is_better && !at->stopped_job)) {
        at->stopped_job = stopped_job;
        at->example = at_site;
        at->is_growth = is_growth;
    }
}

/* Whether a site counts towards its line's finding. A line may also be reached by call paths that
 * do no harm, as a helper is during set-up. */
static bool takes_part(const line *at, const site_additions *at_site)
{
    return at->is_growth ? at_site->is_growing : at_site->is_late;
}

static int by_round(const void *left, const void *right)
{
    return ORDER(((const round_share *)left)->round, ((const round_share *)right)->round);
}

static void count_iterations(finding *found, const additions_by_line *state, const line *at)
{
    TABLE(round_share) shares = {0};
    int64_t added = 0;
    each (at_site, at->additions) {
        if (!takes_part(at, *at_site))
            continue;
        added += (*at_site)->added;
        each (share, (*at_site)->shares)
            table_get(shares, share->round, {share->round, 0})->added += share->added;
        if ((*at_site)->graph == at->example->graph &&
            (*at_site)->first_position <= found->size_before)
            found->size_before = (*at_site)->first_position - 1;
    }
    sort(shares, by_round);
    found->iterations = (int64_t)shares.count;
    found->per_iteration = (double)added / (double)shares.count;
    measure_cost(found, &state->context->past, shares.items, shares.count);
    table_free(shares);
}

/* Adds the ranks that the finding affects. Each is judged alone, since a call path that grows a
 * graph on one rank may be taken only once on another. */
static void name_ranks(finding *found, const analysis_context *context, const line *at)
{
    if (context->ranks.count == 0)
        return;
    each (at_site, at->additions)
        if (at->is_growth ? additions_are_growth(&context->past, *at_site, context->has_ended)
                          : (*at_site)->is_late)
            add_rank_of(&found->ranks, context,
                        context->past.graphs.items[(*at_site)->graph].process);
}

static void name_cause(finding *found, const analysis_context *context, const line *at,
                       pool *memory)
{
    each (at_site, at->additions)
        if (found->cause == NULL) {
            int64_t graph = context->past.graphs.items[(*at_site)->graph].id;
            found->cause = (*at_site)->cause;
            found->cause_code = store_cause_code(context->capture, graph, found->cause, memory);
        }
}

static finding describe_line(additions_by_line *state, const line *at, pool *memory)
{
    const graph_history *graph = &state->context->past.graphs.items[at->example->graph];
    site_view site = site_look_up(&state->context->sites, at->example->site);
    finding found =
        finding_at(&site, at->is_growth ? KIND_GROWTH : KIND_LATE, graph->runtime, graph->unit);
    found.message = at->is_growth ? "graph grows" : "graph is extended after its first run";
    found.stopped_job = at->stopped_job;
    found.is_error |= at->stopped_job || state->context->rules->is_strict;
    found.bytes = 0;
    each (at_site, at->additions) {
        found.added += (*at_site)->added;
        found.bytes += (*at_site)->bytes;
        each (op, (*at_site)->ops)
            op_counts_add(&found.ops, op->op, op->count);
    }
    found.during = at->example->during;
    found.size_before = found.size_after = graph->size;
    count_iterations(&found, state, at);
    name_ranks(&found, state->context, at);
    if (at->is_growth)
        found.iterations_to_limit = iterations_to_limit(
            graph->runtime, (graph_mass){(double)graph->size, (double)graph->bytes},
            state->per_iteration[at->example->graph]);
    name_cause(&found, state->context, at, memory);
    found.fix = fix_for_additions(&found);
    if (!found.is_error)
        found.cause_key = key_text(key_text(0, graph->runtime), found.fix);
    if (at->stopped_job) {
        found.cause = "--finalize ended the job at this addition";
        found.cause_code = NULL;
    }
    return found;
}

void find_additions(analysis_context *context, report *result)
{
    additions_by_line state = {
        .context = context,
        .per_iteration = allocate(context->past.graphs.count * sizeof(graph_mass)),
    };
    each (at_site, context->past.additions)
        judge_additions(&state, at_site);
    each (at_site, context->past.additions)
        at_site->is_growing = map_get(&state.growing_sites, (uint64_t)at_site->site) != 0;
    each (at, state.lines) {
        if (at->example != NULL)
            push(result->findings, describe_line(&state, at, &result->memory));
        free(at->additions.items);
    }
    table_free(state.lines);
    map_free(&state.growing_sites);
    free(state.per_iteration);
}
