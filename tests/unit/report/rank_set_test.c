/* Sets of ranks, against an array of flags. */
#include "report/model/rank_set.h"
#include "tests/unit/unit.h"

enum {
    WORLD = 40
};

TEST_TIMES(a_set_has_what_was_added_in_the_fewest_ranges, 20)
{
    unsigned seed = (unsigned)_i;
    bool has[WORLD] = {0};
    rank_set set = {0}, other = {0};
    for (int i = 0; i < 2 + 4 * _i; i++) {
        int rank = rand_r(&seed) % WORLD;
        has[rank] = true;
        rank_set_add(i % 2 == 0 ? &set : &other, rank, WORLD);
    }
    rank_set_join(&set, &other);
    rank_set gaps = rank_set_gaps(&set);
    size_t ranges = 0;
    for (int rank = 0; rank < WORLD; rank++) {
        ck_assert_int_eq(rank_set_has(&set, rank), has[rank]);
        ck_assert_int_eq(rank_set_has(&gaps, rank), !has[rank]);
        ranges += has[rank] && (rank == 0 || !has[rank - 1]);
    }
    ck_assert_uint_eq(set.count, ranges);
    ck_assert_int_eq(rank_set_size(&set) + rank_set_size(&gaps), WORLD);
    free(set.items);
    free(other.items);
    free(gaps.items);
}
