#include "report/analysis/nodes/growth.h"

#include "report/analysis/facts/recurrence.h"
#include "report/analysis/facts/thresholds.h"

/* The first round of each of a site's repeats. */
typedef ARRAY(const round_history *) repeats;

/* Marks the nodes that the round works on, and that are older than the site's first addition, as
 * belonging to `repeat`. Returns whether any of them was new to that repeat. */
static bool mark_older_nodes(const round_history *round, const site_additions *at_site,
                             map *last_repeat, int64_t repeat)
{
    bool any_new = false;
    each (reference, round->references)
        if (reference->position < at_site->first_position) {
            any_new |= map_get(last_repeat, (uint64_t)reference->position) != repeat;
            map_put(last_repeat, (uint64_t)reference->position, repeat);
        }
    return any_new;
}

/* Groups a site's rounds into repeats. Rounds that each work on a different one of the older nodes
 * are one sweep over the model, which the model's size bounds, so they count as one repeat. So do
 * rounds with no run between them. */
static repeats find_repeats(const history *past, const site_additions *at_site)
{
    repeats starts = {0};
    map last_repeat = {0};
    each (share, at_site->shares) {
        const round_history *round = &past->rounds.items[share->round];
        if (starts.count > 0 &&
            (mark_older_nodes(round, at_site, &last_repeat, (int64_t)starts.count) ||
             round->runs_before == starts.items[starts.count - 1]->runs_before))
            continue;
        push(starts, round);
        mark_older_nodes(round, at_site, &last_repeat, (int64_t)starts.count);
    }
    map_free(&last_repeat);
    return starts;
}

/* Whether most repeats served only a few runs. Uses are counted for all that the graph gained from
 * one repeat to the next, so that a stage's initializer or saver shares in the many runs of the
 * stage's train op. */
static bool are_barely_used(const repeats *starts, const graph_history *graph)
{
    size_t barely_used = 0;
    for (size_t i = 0; i < starts->count; i++) {
        int64_t uses_after =
            i + 1 < starts->count ? starts->items[i + 1]->uses_before : graph->uses;
        barely_used += uses_after - starts->items[i]->uses_before <= BARELY_USED_RUNS;
    }
    return 2 * barely_used > starts->count;
}

/* Whether each repeat's session was closed before the next one ran. That marks the trials of a
 * search, which leave their nodes unused, whereas a stage of training builds on the stage
 * before. */
static bool each_starts_over(const repeats *starts)
{
    for (size_t i = 1; i < starts->count; i++) {
        int64_t closed_ns = starts->items[i - 1]->session_closed_ns;
        if (closed_ns == 0 || closed_ns > starts->items[i]->run_begin_ns)
            return false;
    }
    return true;
}

static size_t repeats_needed(const site_additions *at_site, const repeats *starts,
                             const graph_history *graph, bool job_has_ended)
{
    if (!job_has_ended)
        return ENOUGH_REPEATS_SO_FAR;
    if (are_barely_used(starts, graph) ||
        at_site->bytes / MUCH_DATA_PER_REPEAT >= (int64_t)starts->count)
        return FEW_REPEATS;
    return each_starts_over(starts) ? FEW_RESTARTS : ENOUGH_REPEATS;
}

/* Whether the repeats went on to the end of the process, or of the graph's use. A graph that grew
 * all its life is bloated even if the job then went on with another. */
static bool persists(const repeats *starts, const graph_history *graph)
{
    repeat_times times = {0};
    each (round, *starts)
        push(times, (*round)->runs_before);
    bool result = lasts_until(&times, graph->process_runs) ||
                  (times.count >= ENOUGH_REPEATS && lasts_until(&times, graph->last_run));
    free(times.items);
    return result;
}

static bool multiplies_graph(const history *past, const site_additions *at_site)
{
    int64_t added = 0; /* leaves out the first round, which may hold the model too */
    for (size_t i = 1; i < at_site->shares.count; i++) {
        const round_history *round = &past->rounds.items[at_site->shares.items[i].round];
        if (round->runs_before > past->rounds.items[at_site->shares.items[i - 1].round].runs_before)
            added += round->added;
    }
    return added / SWEEP_GROWTH_FACTOR >= at_site->first_position;
}

bool additions_are_growth(const history *past, const site_additions *at_site, bool job_has_ended)
{
    if (at_site->shares.count < FEW_REPEATS)
        return false;
    const graph_history *graph = &past->graphs.items[at_site->graph];
    repeats starts = find_repeats(past, at_site);
    bool is_growth;
    if (!at_site->is_late) /* it grew while another graph ran, as a new model does */
        is_growth = starts.count >= VERY_MANY_REPEATS && graph->runs == 0;
    else if (at_site->shares.count >= VERY_MANY_REPEATS &&
             (starts.count >= FEW_REPEATS || multiplies_graph(past, at_site)))
        is_growth = true;
    else
        is_growth = starts.count >= repeats_needed(at_site, &starts, graph, job_has_ended) &&
                    persists(&starts, graph);
    free(starts.items);
    return is_growth;
}
