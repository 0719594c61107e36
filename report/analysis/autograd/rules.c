/* Tells a climb that is growth from its healthy look-alikes. */
#include "report/analysis/autograd/sites.h"
#include "report/analysis/facts/thresholds.h"

static bool is_served(const climb *path)
{
    return path->rises > 0 && 3 * path->served >= path->nodes;
}

int64_t climber_longest_served(const climber *one, pace clock)
{
    int64_t longest = 0;
    for (const climb *path = one->climbs[clock]; path < one->climbs[clock] + CLIMB_ROLES; path++)
        if (is_served(path) && climb_iterations(path) > longest)
            longest = climb_iterations(path);
    return longest;
}

/* It has gone without a rise for twice as long as it used to. */
static bool has_levelled_off(const climb *path)
{
    return (double)path->stall * (double)path->rises > 2 * (double)(path->steps - path->stall);
}

/* A short job: the site has freed nothing, and was still at it in the end. */
static bool is_all_the_loop_had(const climber *one, const climb *path, const circumstances *around)
{
    if (path->role != CLIMB_CURRENT || path->freed > 0 ||
        one->climbs[PACE_RUNS][CLIMB_DROPPED].rises > 0 ||
        around->runs - path->last_run > CLOSING_RUNS)
        return false;
    if (climb_iterations(path) >= MANY_KEPT_LOSSES)
        return true;
    bool rose_at_every_step = path->first_step == FEW_REPEATS && path->steps == path->rises;
    return rose_at_every_step &&
           (path->rises > 1 || climb_is_chain(path) || one->live >= FEW_REPEATS * path->nodes);
}

static bool grows_by_runs(const climber *one, const climb *path, const circumstances *around)
{
    int64_t iterations = climb_iterations(path);
    if (path->role == CLIMB_DROPPED || around->state == JOB_ENDED)
        return iterations >= SHORTEST_EPOCH || is_all_the_loop_had(one, path, around);
    if (climb_is_chain(path) || around->bytes >= MUCH_SAVED_DATA)
        return iterations >= ENOUGH_REPEATS_SO_FAR;
    return iterations >= (around->state == JOB_RUNNING ? LONGEST_WINDOW : VERY_MANY_REPEATS);
}

static bool grows_by_laps(const climber *one, const climb *path, const circumstances *around)
{
    int64_t iterations = climb_iterations(path);
    const climb *all = one->climbs[PACE_LAPS];
    if (path->role == CLIMB_CURRENT && around->state != JOB_ENDED) {
        bool is_running = around->state == JOB_RUNNING;
        if (around->longest_served[PACE_LAPS] >= ENOUGH_REPEATS)
            return iterations > LONGEST_ROLLOUT;
        if (around->bytes >= MUCH_SAVED_DATA && !is_running)
            return iterations >= MANY_BATCHES;
        if (around->bytes >= MUCH_SAVED_DATA && (!climb_is_chain(path) || climb_is_sum(path)))
            return iterations >= VERY_MANY_REPEATS;
        return iterations > (is_running ? LONGEST_ROLLOUT : LONGEST_KILLED_ROLLOUT);
    }
    if (!climb_is_chain(path) || climb_is_sum(path))
        return iterations >= MANY_BATCHES;
    /* A recurrence that starts afresh time and again is one forward pass each time. */
    bool is_repeated = all[CLIMB_DROPPED].times + (all[CLIMB_CURRENT].rises > 0) > 1 ||
                       (path->role == CLIMB_DROPPED && around->state != JOB_ENDED);
    return is_repeated ? iterations > LONGEST_ROLLOUT : iterations >= VERY_MANY_REPEATS;
}

/* A module may hold its latest result, as with spectral_norm or an attention map. Then each fold's
 * model, or each expert, comes to hold one graph, which replaces the one that it had before. */
static bool is_one_for_each_model(const climber *one, const climb *path)
{
    bool are_replaced = path->freed > 0 || !climb_is_dense(path);
    return are_replaced && !climb_is_chain(path) && one->models >= FEW_REPEATS &&
           2 * one->models > one->reachable && climb_iterations(path) <= MOST_MODELS;
}

static bool is_growth(const climber *one, const climb *path, const circumstances *around)
{
    int64_t iterations = climb_iterations(path);
    if (path->rises == 0 || is_served(path) || is_one_for_each_model(one, path) ||
        iterations <= 2 * around->longest_served[path->clock])
        return false;
    if (has_levelled_off(path))
        return path->freed == 0 && iterations >= VERY_MANY_REPEATS;
    return path->clock == PACE_RUNS ? grows_by_runs(one, path, around)
                                    : grows_by_laps(one, path, around);
}

/* The floor of a site that makes garbage depends on the collector, so it must be borne out. */
const climb *climber_growth(const climber *one, const circumstances *around)
{
    if (one->garbage > 0 && one->reachable < VERY_MANY_REPEATS)
        return NULL;
    const climb *longest = NULL;
    for (pace clock = 0; clock < PACES && longest == NULL; clock++)
        for (climb_role role = CLIMB_CURRENT; role <= CLIMB_DROPPED; role++) {
            const climb *path = &one->climbs[clock][role];
            if (is_growth(one, path, around) && (longest == NULL || path->rises > longest->rises))
                longest = path;
        }
    return longest;
}
