/* Reads the ranks of one capture, and says which of them a finding affects and which did
 * nothing. */
#include "report/analysis/facts/context.h"
#include "report/base/strings.h"

enum activity {
    RAN = 1,
    WAS_USED = 2,
    BUILT_NODES = 4
};

/* Returns the set of ranks with this world size, and adds it if it is new. Different sizes mean
 * different launches, as when a script calls mpirun twice. */
static rank_set *world_of_size(worlds *all, int64_t size)
{
    each (world, *all)
        if (world->world_size == size)
            return world;
    return push(*all, {.world_size = size});
}

void read_ranks(analysis_context *context, report *result)
{
    job_summary *job = &result->job;
    for (rows row = store_query(context->capture, "ranks"); rows_next(&row);) {
        process_rank own = {row_integer(&row, "rank"), row_integer(&row, "world_size")};
        job->is_launched_by_host = equals(row_text(&row, "launcher"), "torchrun");
        rank_set_add(&job->ranks, own.number, own.world_size);
        rank_set_add(world_of_size(&job->worlds, own.world_size), own.number, own.world_size);
        if (row_has(&row, "process"))
            table_get(context->ranks, row_integer(&row, "process"), own);
    }
}

int64_t rank_of(const analysis_context *context, int64_t process)
{
    const process_rank *own = table_find(context->ranks, process);
    return own != NULL ? own->number : UNKNOWN;
}

void add_rank_of(rank_set *set, const analysis_context *context, int64_t process)
{
    const process_rank *own = table_find(context->ranks, process);
    if (own != NULL)
        rank_set_add(set, own->number, own->world_size);
}

static uint64_t rank_key(int64_t rank, int64_t world_size)
{
    return key_pair((uint64_t)rank, (uint64_t)world_size);
}

/* Returns a map from each rank to what its processes did, as `activity` flags. */
static map read_activities(const analysis_context *context)
{
    map activities = {0};
    for (rows row = store_query(context->capture, "process_deeds"); rows_next(&row);) {
        const process_rank *own = table_find(context->ranks, row_integer(&row, "id"));
        int64_t done = RAN * row_integer(&row, "ran") | WAS_USED * row_integer(&row, "was_used") |
                       BUILT_NODES * row_integer(&row, "built_nodes");
        if (own == NULL || done == 0)
            continue;
        uint64_t key = rank_key(own->number, own->world_size);
        map_put(&activities, key, map_get(&activities, key) | done);
    }
    return activities;
}

/* A rank worked if it ran a graph, or if it used an eager runtime and built no nodes. */
static bool is_work(int64_t activities)
{
    return (activities & RAN) != 0 || activities == WAS_USED;
}

void doubt_idle_ranks(const analysis_context *context, report *result)
{
    if (result->job.worlds.count == 0)
        return;
    map activities = read_activities(context);
    each (world, result->job.worlds) {
        rank_set idle = {0};
        each (range, *world)
            for (int64_t rank = range->first; rank <= range->last; rank++)
                if (!is_work(map_get(&activities, rank_key(rank, world->world_size))))
                    rank_set_add(&idle, rank, world->world_size);
        if (idle.count > 0)
            push(result->reasons,
                 {"rank-idle", pool_format(&result->memory, "%s: no supported runtime ran anything",
                                           rank_set_name(&idle, &result->memory))});
        free(idle.items);
    }
    map_free(&activities);
}
