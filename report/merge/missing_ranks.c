/* Finds the ranks that no capture holds. The captures are first grouped into jobs, so that a
 * capture which an earlier job left behind cannot hide a missing rank. */
#include <sys/param.h>

#include "report/analysis/facts/thresholds.h"
#include "report/merge/merging.h"

typedef struct launch {
    const captured_ranks *first;
    const captured_ranks *end;
    int64_t ended_s;
    rank_set ranks;
    rank_set repeated;
} launch;

static int by_world_and_time(const void *left_entry, const void *right_entry)
{
    const captured_ranks *left = left_entry, *right = right_entry;
    int order = ORDER(left->ranks.world_size, right->ranks.world_size);
    if (order == 0)
        order = ORDER(left->began_s, right->began_s);
    return order != 0 ? order : ORDER(left->ranks.items[0].first, right->ranks.items[0].first);
}

static void add_capture(launch *job, const captured_ranks *entry)
{
    each (range, entry->ranks)
        for (int64_t rank = range->first; rank <= range->last; rank++)
            rank_set_add(rank_set_has(&job->ranks, rank) ? &job->repeated : &job->ranks, rank,
                         entry->ranks.world_size);
    job->ended_s = MAX(job->ended_s, entry->ended_s);
}

/* Returns the job that `first` begins: the captures that have its world size, and overlap in
 * time. */
static launch next_launch(const captured_ranks *first, const captured_ranks *end)
{
    launch job = {.first = first, .end = first, .ended_s = first->began_s};
    while (job.end < end && job.end->ranks.world_size == first->ranks.world_size &&
           job.end->began_s <= job.ended_s + SECONDS_BETWEEN_JOBS)
        add_capture(&job, job.end++);
    return job;
}

static const char *explain_absence(const launch *job, const rank_set *absent,
                                   const ranks_by_capture *present, pool *memory)
{
    const char *news = pool_format(memory, "%s %s missing", rank_set_name(absent, memory),
                                   rank_set_size(absent) == 1 ? "is" : "are");
    if ((size_t)(job->end - job->first) == present->count || job->first->capture == NULL)
        return pool_format(memory, "%s: give every rank's capture, and see that each is watched",
                           news);
    return pool_format(
        memory,
        "%s from the job that wrote %s. By their sizes or times, the captures are of "
        "several jobs: remove those that an earlier one left",
        news, job->first->capture);
}

static void judge_launch(const launch *job, const ranks_by_capture *present, report *result)
{
    pool *memory = &result->memory;
    rank_set absent = rank_set_gaps(&job->ranks);
    /* A single RANK with no world size may not come from a launcher. It may be a matrix's rank. */
    if (absent.count > 0 && (job->ranks.world_size > 0 || rank_set_size(&job->ranks) > 1))
        push(result->reasons, {"rank-missing", explain_absence(job, &absent, present, memory)});
    free(absent.items);
    if (job->repeated.count > 0)
        push(result->warnings,
             pool_format(memory, "more than one capture holds %s, and all of them are counted",
                         rank_set_name(&job->repeated, memory)));
}

void doubt_missing_ranks(ranks_by_capture *present, report *result)
{
    sort(*present, by_world_and_time);
    for (size_t next = 0; next < present->count;) {
        launch job = next_launch(present->items + next, present->items + present->count);
        judge_launch(&job, present, result);
        next += (size_t)(job.end - job.first);
        free(job.ranks.items);
        free(job.repeated.items);
    }
    result->verdict = verdict_of(result);
}

void doubt_missing_ranks_alone(report *result)
{
    ranks_by_capture present = {0};
    each (world, result->job.worlds)
        push(present, {.ranks = *world});
    doubt_missing_ranks(&present, result);
    free(present.items);
}
