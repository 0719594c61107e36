/* Tells a period that is growth from its healthy look-alikes. */
#include <sys/param.h>

#include "probes/spool/autograd.h"
#include "report/analysis/autograd/sites.h"
#include "report/analysis/facts/thresholds.h"

static bool is_consumed(const period *growth)
{
    return growth->rises > 0 &&
           gb_is_consumed((uint64_t)growth->height, (uint64_t)growth->consumed);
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

/* A short job: the site has freed nothing, and was still at it in the end. A few graphs with no
 * holder may be old garbage, such as a compiler leaves. */
static bool is_all_the_loop_had(const autograd_site *one, const period *growth,
                                const job_facts *facts)
{
    if (growth->role != PERIOD_CURRENT || growth->freed > 0 || facts->is_out_of_python ||
        one->periods[CLOCK_BACKWARD][PERIOD_DROPPED].rises > 0 ||
        facts->runs - growth->last_run > CLOSING_RUNS)
        return false;
    if (period_iterations(growth) >= MANY_KEPT_LOSSES)
        return true;
    bool rose_at_every_step = growth->first_step == FEW_REPEATS && growth->steps == growth->rises;
    return rose_at_every_step && !facts->compiler_may_hold &&
           (growth->rises > 1 || period_is_chain(growth) ||
            one->live >= FEW_REPEATS * growth->height);
}

typedef enum shape {
    BACKWARD_CHAIN,
    BACKWARD_PILE,
    FORWARD_PILE,
    RECURRENCE,
    ROLLOUT, /* a recurrence of a kind that starts afresh, or that backward has come for */
} shape;

/* The iterations that make a small period growth. One that is under way may yet end well. */
static const int64_t enough_iterations[][JOB_STATES] = {
    /*                 it has ended, the job was cut short, the job is running */
    [BACKWARD_CHAIN] = {SHORTEST_EPOCH, ENOUGH_REPEATS_SO_FAR, ENOUGH_REPEATS_SO_FAR},
    [BACKWARD_PILE] = {SHORTEST_EPOCH, VERY_MANY_REPEATS, LONGEST_WINDOW},
    [FORWARD_PILE] = {MANY_BATCHES, LONGEST_KILLED_ROLLOUT + 1, LONGEST_ROLLOUT + 1},
    [RECURRENCE] = {VERY_MANY_REPEATS, LONGEST_KILLED_ROLLOUT + 1, LONGEST_ROLLOUT + 1},
    [ROLLOUT] = {LONGEST_ROLLOUT + 1, LONGEST_ROLLOUT + 1, LONGEST_ROLLOUT + 1},
};

static shape shape_of(const autograd_site *one, const period *growth, const job_facts *facts)
{
    const period *all = one->periods[CLOCK_FORWARD];
    bool is_under_way = growth->role == PERIOD_CURRENT && facts->state != JOB_ENDED;
    if (growth->clock == CLOCK_BACKWARD)
        return period_is_chain(growth) ? BACKWARD_CHAIN : BACKWARD_PILE;
    if (is_under_way &&
        (facts->is_in_call || facts->longest_consumed[CLOCK_FORWARD] >= ENOUGH_REPEATS))
        return ROLLOUT;
    if (!period_is_chain(growth) || period_is_sum(growth))
        return FORWARD_PILE;
    bool is_repeated = all[PERIOD_DROPPED].times + (all[PERIOD_CURRENT].rises > 0) > 1 ||
                       (growth->role == PERIOD_DROPPED && facts->state != JOB_ENDED);
    bool is_large = facts->bytes[CLOCK_FORWARD][growth->role] >= MUCH_MEMORY;
    return is_repeated && (facts->is_in_call || !is_large) ? ROLLOUT : RECURRENCE;
}

/* Ten times the memory needs a tenth of the iterations. */
static int64_t iterations_needed(const autograd_site *one, const period *growth,
                                 const job_facts *facts)
{
    shape form = shape_of(one, growth, facts);
    job_state state = growth->role == PERIOD_DROPPED ? JOB_ENDED : facts->state;
    bool is_forward = growth->clock == CLOCK_FORWARD;
    int64_t needed = enough_iterations[form][state],
            bytes = facts->bytes[growth->clock][growth->role];
    int64_t small = is_forward && state == JOB_RUNNING ? MUCH_MEMORY : SOME_MEMORY;
    if (form == ROLLOUT || bytes <= small)
        return needed;
    return MAX(needed * small / bytes, is_forward ? SHORTEST_EPOCH : MANY_KEPT_LOSSES);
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
    bool is_forward = growth->clock == CLOCK_FORWARD;
    if (growth->rises == 0 || is_consumed(growth) || facts->is_window ||
        iterations <= 2 * facts->longest_consumed[growth->clock] ||
        (!facts->is_out_of_python && is_one_for_each_model(one, growth)) ||
        (is_forward && facts->is_in_call &&
         facts->bytes[growth->clock][growth->role] < MUCH_MEMORY))
        return false;
    if (period_has_levelled_off(growth))
        return growth->freed == 0 && iterations >= VERY_MANY_REPEATS;
    return iterations >= iterations_needed(one, growth, facts) ||
           (!is_forward && facts->state == JOB_ENDED && is_all_the_loop_had(one, growth, facts));
}

/* How much a site that makes garbage retains depends on the collector, so a search must agree. */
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
