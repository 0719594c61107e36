/* Whether a series of builds is bloat. No rule here asks when a build was freed, since in Python
 * that is up to the cycle collector. */
#include "report/analysis/facts/recurrence.h"
#include "report/analysis/facts/thresholds.h"
#include "report/analysis/retracing/builds.h"
#include "report/base/strings.h"

typedef struct trial {
    const build_log *log;
    bool job_has_ended;
} trial;

static const build *last_of(const build_list *builds)
{
    return builds->items[builds->count - 1];
}

/* Builds within one call into the runtime are one repeat: the program did not come round again. */
static void add_repeat(build_list *repeats, const build *next)
{
    if (repeats->count == 0 || next->occasion == 0 || next->occasion != last_of(repeats)->occasion)
        push(*repeats, next);
}

static bool lasts(const build_list *repeats, int64_t end)
{
    repeat_times times = {0};
    each (one, *repeats)
        push(times, (*one)->moment);
    bool result = lasts_until(&times, end);
    free(times.items);
    return result;
}

static bool fills_half_the_job(const trial *on, const build_list *repeats)
{
    return 2 * (last_of(repeats)->moment - repeats->items[0]->moment) >=
           on->log->end - CLOSING_RUNS;
}

/* A loop over a model's parameters compiles an op for each shape, but is a small part of a job. */
static bool recurs(const trial *on, const build_list *repeats)
{
    size_t needed = on->job_has_ended ? ENOUGH_REPEATS : ENOUGH_REPEATS_SO_FAR;
    return repeats->count >= VERY_MANY_REPEATS ||
           (repeats->count >= needed && lasts(repeats, on->log->end) &&
            (!repeats->items[0]->is_op || fills_half_the_job(on, repeats)));
}

/* A function that missed its cache all its life is bloated even if the job then went on. */
static bool never_settled(const build_list *pile)
{
    int64_t last_call = 0;
    each (one, *pile)
        last_call = (*one)->last_call > last_call ? (*one)->last_call : last_call;
    return pile->count >= MANY_BUILDS && !pile->items[0]->is_op && pile->items[0]->calls > 0 &&
           lasts(pile, last_call);
}

/* A short job that does nothing but call a function with a new Python value. A few shapes could be
 * those of the data's splits, and a few values at the end of a long job those of its metrics. */
static bool is_all_the_job_does(const trial *on, const build_list *pile)
{
    if (!on->job_has_ended || pile->count < FEW_REPEATS || pile->items[0]->is_op)
        return false;
    each (one, *pile)
        if ((*one)->calls != 1 || (one > pile->items && !equals((*one)->change, "value") &&
                                   !equals((*one)->change, "identity")))
            return false;
    return fills_half_the_job(on, pile) && lasts(pile, on->log->end);
}

static bool has_busy_function(const build *from, const build *until)
{
    for (const build *one = from; one < until; one++)
        if (!one->is_op && one->calls > BARELY_USED_RUNS)
            return true;
    return false;
}

/* Eager ops make a model's parameters: before the job's first step, or before each trial's. A job
 * that only converts or inspects them has no step. */
static bool is_set_up(const trial *on, const build_list *pile)
{
    const char *change = last_of(pile)->change;
    if (!pile->items[0]->is_op ||
        !(equals(change, "shape") || equals(change, "value") || equals(change, "dtype")))
        return false;
    const build *first = on->log->builds.items, *end = first + on->log->builds.count;
    size_t trials = 0;
    for (size_t i = 1; i < pile->count; i++)
        trials += has_busy_function(pile->items[i - 1], pile->items[i]);
    size_t most = has_busy_function(last_of(pile), end) ? VERY_MANY_REPEATS : MANY_BUILDS;
    return 2 * trials >= pile->count ||
           (pile->count < most && !has_busy_function(first, last_of(pile)));
}

/* Inputs that are sorted by length reach their last bucket only at the end of the job. */
static bool are_buckets(const build_list *pile)
{
    int64_t calls = 0;
    each (one, *pile) {
        if ((*one)->is_op || (one > pile->items && !equals((*one)->change, "shape")))
            return false;
        calls += (*one)->calls;
    }
    return pile->count < MANY_BUILDS && calls > BARELY_USED_RUNS * (int64_t)pile->count;
}

/* A function object keeps all its builds, however often each is used. */
static bool one_cache_grows(const trial *on, const build_list *builds)
{
    TABLE(build_list) piles = {0};
    each (one, *builds)
        add_repeat(table_get(piles, (*one)->cache, {0}), *one);
    bool grows = false;
    each (pile, piles) {
        grows |= (recurs(on, pile) && !is_set_up(on, pile) && !are_buckets(pile)) ||
                 never_settled(pile) || is_all_the_job_does(on, pile);
        free(pile->items);
    }
    table_free(piles);
    return grows;
}

static build_list first_of_each_cache(const build_list *builds)
{
    build_list firsts = {0};
    map seen = {0};
    each (one, *builds) {
        if (map_get(&seen, (uint64_t)(*one)->cache) == 0)
            add_repeat(&firsts, *one);
        map_put(&seen, (uint64_t)(*one)->cache, true);
    }
    map_free(&seen);
    return firsts;
}

/* Use is counted for all that was built from one repeat to the next, so that a trial's evaluation
 * shares in the many calls of the trial's train step. What serves one input is no trial. */
static bool are_barely_used(const trial *on, const build_list *repeats)
{
    size_t barely_used = 0;
    for (size_t i = 0; i < repeats->count; i++) {
        const build *first = repeats->items[i], *one = first;
        const build *end = i + 1 < repeats->count ? repeats->items[i + 1]
                                                  : on->log->builds.items + on->log->builds.count;
        while (one < end && (one->calls <= BARELY_USED_RUNS || (one->is_op && one != first)))
            one++;
        barely_used += one == end || first->is_for_one_input;
    }
    return 2 * barely_used > repeats->count;
}

/* By the latest count of those that the program could still reach. A window over the last few
 * stops rising once it is full. */
static bool are_held(const build_list *builds)
{
    int64_t before = 0, latest = 0, of = 0;
    for (size_t i = 0; i < builds->count; i++)
        if (builds->items[i]->held > 0) {
            before = latest;
            latest = builds->items[i]->held;
            of = (int64_t)i + 1;
        }
    return 2 * latest > of && latest > FEW_REPEATS && latest > before;
}

/* A function that is never called, like a dataset's, is used by something that we do not see. */
static finding_kind judge_new_functions(const trial *on, const build_list *builds)
{
    build_list repeats = first_of_each_cache(builds);
    bool keeps_coming = recurs(on, &repeats), is_called = false;
    bool is_wasteful = keeps_coming && are_barely_used(on, &repeats);
    free(repeats.items);
    each (one, *builds)
        is_called |= (*one)->calls > 0;
    if (are_held(builds) && (is_called ? is_wasteful : keeps_coming))
        return KIND_GROWTH;
    return is_called && is_wasteful ? KIND_CHURN : KIND_LATE;
}

bool may_become_bloat(const build_series *sequence)
{
    build_list repeats = {0};
    each (one, sequence->builds)
        add_repeat(&repeats, *one);
    bool result =
        repeats.count >= FEW_REPEATS && are_barely_used(&(trial){.log = sequence->log}, &repeats);
    free(repeats.items);
    return result;
}

bool reached_limit(const build_series *sequence)
{
    each (one, sequence->builds)
        if ((*one)->is_at_limit)
            return true;
    return false;
}

finding_kind judge_series(const build_series *sequence, bool job_has_ended)
{
    if (reached_limit(sequence))
        return KIND_CHURN;
    trial on = {sequence->log, job_has_ended};
    return one_cache_grows(&on, &sequence->builds) ? KIND_GROWTH
                                                   : judge_new_functions(&on, &sequence->builds);
}
