#include "report/model/rank_set.h"

#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

enum {
    RANGES_SHOWN = 8
};

/* The index of the first range that does not end before `rank`. */
static size_t range_reaching(const rank_set *set, int64_t rank)
{
    size_t low = 0, high = set->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (set->items[middle].last < rank)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Inserts a range, merging it with any that it overlaps or adjoins. */
static void add_range(rank_set *set, rank_range range)
{
    size_t begin = range_reaching(set, range.first - 1), end = begin;
    for (; end < set->count && set->items[end].first <= range.last + 1; end++)
        range = (rank_range){MIN(range.first, set->items[end].first),
                             MAX(range.last, set->items[end].last)};
    size_t after = set->count - end;
    if (begin == end)
        push(*set, range);
    memmove(set->items + begin + 1, set->items + end, after * sizeof range);
    set->items[begin] = range;
    set->count = begin + 1 + after;
}

void rank_set_add(rank_set *set, int64_t rank, int64_t world_size)
{
    add_range(set, (rank_range){rank, rank});
    set->world_size = MAX(set->world_size, world_size);
}

void rank_set_join(rank_set *set, const rank_set *other)
{
    each (range, *other)
        add_range(set, *range);
    set->world_size = MAX(set->world_size, other->world_size);
}

bool rank_set_has(const rank_set *set, int64_t rank)
{
    size_t index = range_reaching(set, rank);
    return index < set->count && set->items[index].first <= rank;
}

int64_t rank_set_size(const rank_set *set)
{
    int64_t size = 0;
    each (range, *set)
        size += range->last - range->first + 1;
    return size;
}

rank_set rank_set_gaps(const rank_set *set)
{
    rank_set gaps = {.world_size = set->world_size};
    int64_t next = 0;
    each (range, *set) {
        if (range->first > next)
            push(gaps, {next, range->first - 1});
        next = range->last + 1;
    }
    if (set->world_size > next)
        push(gaps, {next, set->world_size - 1});
    return gaps;
}

const char *rank_set_name(const rank_set *set, pool *memory)
{
    int64_t unnamed = rank_set_size(set);
    const char *name = unnamed == 1 ? "rank" : "ranks";
    for (size_t i = 0; i < set->count && i < RANGES_SHOWN; i++) {
        rank_range range = set->items[i];
        name = pool_format(memory, "%s%s %" PRId64, name, i > 0 ? "," : "", range.first);
        if (range.last > range.first)
            name = pool_format(memory, "%s-%" PRId64, name, range.last);
        unnamed -= range.last - range.first + 1;
    }
    if (unnamed > 0)
        name = pool_format(memory, "%s and %" PRId64 " more", name, unnamed);
    return set->world_size > 0 ? pool_format(memory, "%s of %" PRId64, name, set->world_size)
                               : name;
}
