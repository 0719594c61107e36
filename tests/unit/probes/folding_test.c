/* Which frames of a stack count once its recursion is folded, against a plain array. */
#include <stdlib.h>

#include "probes/stacks/folding.h"
#include "tests/unit/unit.h"

enum {
    MOST_FRAMES = 2 * GB_MAX_STACK_DEPTH
};

/* The last two have every frame in one bucket. */
static const struct {
    int frames;
    uint64_t stride;
} stacks[] = {{3, 2}, {100, 46}, {MOST_FRAMES, 2}, {100, 1 << 20}, {MOST_FRAMES, 1 << 20}};

TEST_EACH(a_frame_is_new_once_and_only_while_a_site_has_room, stacks)
{
    gb_folding folding;
    memset(&folding, 0xff, sizeof folding);
    gb_folding_begin(&folding);
    bool is_seen[MOST_FRAMES] = {0};
    unsigned seed = 1, count = 0;
    for (int depth = 0; depth < 2000; depth++) {
        int frame = rand_r(&seed) % stacks[_i].frames;
        bool is_new = !is_seen[frame] && count < GB_MAX_STACK_DEPTH;
        ck_assert(gb_is_new_frame(&folding, (uint64_t)frame * stacks[_i].stride) == is_new);
        is_seen[frame] = true;
        count += is_new;
    }
}
