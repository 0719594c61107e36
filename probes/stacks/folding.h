/* Folds recursion out of a stack: only a frame's innermost occurrence counts. Without that, a
 * recursive model has a site for every path through its tree. The collector folds in the same way.
 */
#ifndef GB_STACKS_FOLDING_H
#define GB_STACKS_FOLDING_H

#include <stdbool.h>
#include <string.h>

#include "probes/base/guest.h"
#include "probes/spool/format.h"

enum {
    GB_FOLDING_BUCKETS = 64
};

/* A hash table with chains, of which little has to be cleared. Frames are numbered from 1.
 * Zero-initialised, it has begun. */
typedef struct gb_folding {
    uint8_t newest[GB_FOLDING_BUCKETS];
    uint8_t older[GB_MAX_STACK_DEPTH]; /* in the same bucket */
    uint64_t frames[GB_MAX_STACK_DEPTH];
    size_t count;
} gb_folding;

_Static_assert(GB_MAX_STACK_DEPTH <= UINT8_MAX + 1, "only the last frame's number may not fit");

static inline void gb_folding_begin(gb_folding *stack)
{
    memset(stack->newest, 0, sizeof stack->newest);
    stack->count = 0;
}

/* `frame` is a key, or an instruction's address. Once a site's worth of frames have been seen, none
 * is new. */
static inline bool gb_is_new_frame(gb_folding *stack, uint64_t frame)
{
    uint8_t *newest = &stack->newest[frame / 2 % GB_FOLDING_BUCKETS];
    for (size_t seen = *newest; gb_unlikely(seen != 0); seen = stack->older[seen - 1])
        if (stack->frames[seen - 1] == frame)
            return false;
    if (gb_unlikely(stack->count == GB_MAX_STACK_DEPTH))
        return false;
    stack->frames[stack->count] = frame;
    stack->older[stack->count] = *newest;
    *newest = (uint8_t)++stack->count;
    return true;
}

#endif
