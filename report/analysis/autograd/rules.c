/* Tells a period that is growth from its healthy look-alikes. */
#include "probes/spool/autograd.h"
#include "report/analysis/autograd/sites.h"
#include "report/analysis/facts/thresholds.h"

static bool is_consumed(const period *growth)
{
    return growth->rises > 0 && gb_is_consumed((uint64_t)growth->nodes, (uint64_t)growth->consumed);
}

int64_t longest_consumed_period(const autograd_site *one, step_clock clock)
{
    int64_t longest = 0;
    for (const period *growth = one->periods[clock]; growth < one->periods[clock] + PERIOD_ROLES;
         growth++)
        if (is_consumed(growth) && period_iterations(growth) > longest)
            longest = period_iterations(growth);
    return longest;
}

/* It has gone without a rise for twice as long as it used to. */
static bool has_levelled_off(const period *growth)
{
    return (double)growth->stall * (double)growth->rises >
           2 * (double)(growth->steps - growth->stall);
}

/* A short job: the site has freed nothing, and was still at it in the end. */
static bool is_all_the_loop_had(const autograd_site *one, const period *growth,
                                const job_facts *facts)
{
    if (growth->role != PERIOD_CURRENT || growth->freed > 0 ||
        one->periods[CLOCK_BACKWARD][PERIOD_DROPPED].rises > 0 ||
        facts->runs - growth->last_run > CLOSING_RUNS)
        return false;
    if (period_iterations(growth) >= MANY_KEPT_LOSSES)
        return true;
    bool rose_at_every_step = growth->first_step == FEW_REPEATS && growth->steps == growth->rises;
    return rose_at_every_step && (growth->rises > 1 || period_is_chain(growth) ||
                                  one->live >= FEW_REPEATS * growth->nodes);
}

static bool grows_by_backward_steps(const autograd_site *one, const period *growth,
                                    const job_facts *facts)
{
    int64_t iterations = period_iterations(growth);
    if (growth->role == PERIOD_DROPPED || facts->state == JOB_ENDED)
        return iterations >= SHORTEST_EPOCH || is_all_the_loop_had(one, growth, facts);
    if (period_is_chain(growth) || facts->bytes >= MUCH_SAVED_DATA)
        return iterations >= ENOUGH_REPEATS_SO_FAR;
    return iterations >= (facts->state == JOB_RUNNING ? LONGEST_WINDOW : VERY_MANY_REPEATS);
}

static bool grows_by_forward_steps(const autograd_site *one, const period *growth,
                                   const job_facts *facts)
{
    int64_t iterations = period_iterations(growth);
    const period *all = one->periods[CLOCK_FORWARD];
    if (growth->role == PERIOD_CURRENT && facts->state != JOB_ENDED) {
        bool is_running = facts->state == JOB_RUNNING;
        if (facts->longest_consumed[CLOCK_FORWARD] >= ENOUGH_REPEATS)
            return iterations > LONGEST_ROLLOUT;
        if (facts->bytes >= MUCH_SAVED_DATA && !is_running)
            return iterations >= MANY_BATCHES;
        if (facts->bytes >= MUCH_SAVED_DATA && (!period_is_chain(growth) || period_is_sum(growth)))
            return iterations >= VERY_MANY_REPEATS;
        return iterations > (is_running ? LONGEST_ROLLOUT : LONGEST_KILLED_ROLLOUT);
    }
    if (!period_is_chain(growth) || period_is_sum(growth))
        return iterations >= MANY_BATCHES;
    /* A recurrence that starts afresh time and again is one forward pass each time. */
    bool is_repeated = all[PERIOD_DROPPED].times + (all[PERIOD_CURRENT].rises > 0) > 1 ||
                       (growth->role == PERIOD_DROPPED && facts->state != JOB_ENDED);
    return is_repeated ? iterations > LONGEST_ROLLOUT : iterations >= VERY_MANY_REPEATS;
}

/* A module may hold its latest result, as with spectral_norm or an attention map. Then each fold's
 * model, or each expert, comes to hold one graph, which replaces the one that it had before. */
static bool is_one_for_each_model(const autograd_site *one, const period *growth)
{
    bool are_replaced = growth->freed > 0 || !period_is_dense(growth);
    return are_replaced && !period_is_chain(growth) && one->models >= FEW_REPEATS &&
           2 * one->models > one->reachable && period_iterations(growth) <= MOST_MODELS;
}

static bool is_growth(const autograd_site *one, const period *growth, const job_facts *facts)
{
    int64_t iterations = period_iterations(growth);
    if (growth->rises == 0 || is_consumed(growth) || is_one_for_each_model(one, growth) ||
        iterations <= 2 * facts->longest_consumed[growth->clock])
        return false;
    if (has_levelled_off(growth))
        return growth->freed == 0 && iterations >= VERY_MANY_REPEATS;
    return growth->clock == CLOCK_BACKWARD ? grows_by_backward_steps(one, growth, facts)
                                           : grows_by_forward_steps(one, growth, facts);
}

/* The retained of a site that makes garbage depends on the collector, so it must be borne out. */
const period *find_growth(const autograd_site *one, const job_facts *facts)
{
    if (one->garbage > 0 && one->reachable < VERY_MANY_REPEATS)
        return NULL;
    const period *longest = NULL;
    for (step_clock clock = 0; clock < STEP_CLOCKS && longest == NULL; clock++)
        for (period_role role = PERIOD_CURRENT; role <= PERIOD_DROPPED; role++) {
            const period *growth = &one->periods[clock][role];
            if (is_growth(one, growth, facts) &&
                (longest == NULL || growth->rises > longest->rises))
                longest = growth;
        }
    return longest;
}
