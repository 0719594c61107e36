/* Gathers the trails that end in one line into one finding: `growth` if any of them is, else
 * `late` if any added to a graph that had run. */
#include "report/analysis/nodes/advice.h"
#include "report/analysis/nodes/cost.h"
#include "report/analysis/nodes/growth.h"
#include "report/analysis/rules.h"
#include "report/base/strings.h"

typedef struct line {
    ARRAY(const trail *) trails;
    const trail *example; /* the one whose stack is shown; NULL if there is nothing to report */
    bool is_growth;
    bool stopped_job;
} line;

typedef struct inquiry {
    evidence *known;
    TABLE(line) lines;
    map guilty_sites;
    graph_mass *per_iteration; /* by graph: what all its growing lines add */
} inquiry;

static void judge_trail(inquiry *state, const trail *path)
{
    const history *past = &state->known->past;
    const graph_history *graph = &past->graphs.items[path->graph];
    site_view site = site_look_up(&state->known->sites, path->site);
    if (site.place == NULL || !equals(graph->unit, "nodes"))
        return;
    line *at = table_get(state->lines, key_text(frame_line_key(site.place), graph->runtime), {0});
    push(at->trails, path);

    bool is_growth = trail_is_growth(past, path, state->known->has_ended);
    if (is_growth) {
        past->graphs.items[path->graph].has_growth = true;
        map_put(&state->guilty_sites, (uint64_t)path->site, true);
        graph_mass *rate = &state->per_iteration[path->graph];
        rate->nodes += (double)path->added / (double)path->visits.count;
        rate->constant_bytes += (double)path->bytes / (double)path->visits.count;
    }
    bool is_better =
        at->example == NULL || is_growth > at->is_growth ||
        (is_growth == at->is_growth && path->visits.count >= at->example->visits.count);
    bool stopped_job = path->site == state->known->stop_site && path->is_late;
    if (stopped_job || ((is_growth || path->is_late) && is_better && !at->stopped_job)) {
        at->stopped_job = stopped_job;
        at->example = path;
        at->is_growth = is_growth;
    }
}

/* A line may also be reached by call paths that do no harm, as a helper is during set-up. */
static bool takes_part(const line *at, const trail *path)
{
    return at->is_growth ? path->is_guilty : path->is_late;
}

static int by_round(const void *left, const void *right)
{
    return ORDER(((const visit *)left)->round, ((const visit *)right)->round);
}

static void count_iterations(finding *found, const inquiry *state, const line *at)
{
    TABLE(visit) visits = {0};
    int64_t added = 0;
    each (path, at->trails) {
        if (!takes_part(at, *path))
            continue;
        added += (*path)->added;
        each (visited, (*path)->visits)
            table_get(visits, visited->round, {visited->round, 0})->added += visited->added;
        if ((*path)->graph == at->example->graph && (*path)->first_position <= found->size_before)
            found->size_before = (*path)->first_position - 1;
    }
    sort(visits, by_round);
    found->iterations = (int64_t)visits.count;
    found->per_iteration = (double)added / (double)visits.count;
    measure_cost(found, &state->known->past, visits.items, visits.count);
    table_free(visits);
}

/* A call path that grows a graph on one rank may be taken only once on another. */
static void name_ranks(finding *found, const evidence *known, const line *at)
{
    if (known->ranks.count == 0)
        return;
    each (path, at->trails)
        if (at->is_growth ? trail_is_growth(&known->past, *path, known->has_ended)
                          : (*path)->is_late)
            add_rank_of(&found->ranks, known, known->past.graphs.items[(*path)->graph].process);
}

static finding describe_line(inquiry *state, const line *at)
{
    const graph_history *graph = &state->known->past.graphs.items[at->example->graph];
    site_view site = site_look_up(&state->known->sites, at->example->site);
    finding found =
        finding_at(&site, at->is_growth ? KIND_GROWTH : KIND_LATE, graph->runtime, graph->unit);
    found.message = at->is_growth ? "graph grows" : "graph is extended after its first run";
    found.stopped_job = at->stopped_job;
    found.is_error |= at->stopped_job || state->known->rules->is_strict;
    found.bytes = 0;
    each (path, at->trails) {
        found.added += (*path)->added;
        found.bytes += (*path)->bytes;
        found.cause = found.cause != NULL ? found.cause : (*path)->cause;
        each (op, (*path)->ops)
            op_counts_add(&found.ops, op->op, op->count);
    }
    found.during = at->example->during;
    found.size_before = found.size_after = graph->size;
    count_iterations(&found, state, at);
    name_ranks(&found, state->known, at);
    if (at->is_growth)
        found.iterations_to_limit = iterations_to_limit(
            graph->runtime, (graph_mass){(double)graph->size, (double)graph->bytes},
            state->per_iteration[at->example->graph]);
    found.fix = fix_for_additions(&found);
    if (at->stopped_job)
        found.cause = "--finalize ended the job at this addition";
    return found;
}

void find_additions(evidence *known, report *result)
{
    inquiry state = {
        .known = known,
        .per_iteration = allocate(known->past.graphs.count * sizeof(graph_mass)),
    };
    each (path, known->past.trails)
        judge_trail(&state, path);
    each (path, known->past.trails)
        path->is_guilty = map_get(&state.guilty_sites, (uint64_t)path->site) != 0;
    each (at, state.lines) {
        if (at->example != NULL)
            push(result->findings, describe_line(&state, at));
        free(at->trails.items);
    }
    table_free(state.lines);
    map_free(&state.guilty_sites);
    free(state.per_iteration);
}
