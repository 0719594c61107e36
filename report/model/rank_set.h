/* A set of a job's ranks, kept as ranges. */
#ifndef REPORT_MODEL_RANK_SET_H
#define REPORT_MODEL_RANK_SET_H

#include <stdbool.h>
#include <stdint.h>

#include "report/base/memory.h"

typedef struct rank_range {
    int64_t first;
    int64_t last;
} rank_range;

/* Zero-initialised, it is empty. Free its `items`. */
typedef struct rank_set {
    rank_range *items; /* in order, with a gap after each */
    size_t count;
    int64_t world_size; /* the largest that any of them is of, or 0 if that is not known */
} rank_set;

void rank_set_add(rank_set *set, int64_t rank, int64_t world_size);
void rank_set_join(rank_set *set, const rank_set *other);
bool rank_set_has(const rank_set *set, int64_t rank);
int64_t rank_set_size(const rank_set *set);

/* Returns the ranks that the set lacks: up to its world size or, if that is not known, up to its
 * highest rank. */
rank_set rank_set_gaps(const rank_set *set);

/* Returns "rank 3 of 8", "ranks 0-2, 5 of 8" or, for a long list, "ranks 0, 2, 4 and 497 more". */
const char *rank_set_name(const rank_set *set, pool *memory);

#endif
