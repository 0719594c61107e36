/* Folds recursion out of a stack: only a frame's innermost occurrence counts. Without that, a
 * recursive model has a site for every path through its tree. The collector folds in the same way.
 */
#ifndef GB_STACKS_FOLDING_H
#define GB_STACKS_FOLDING_H

#include <stdbool.h>

#include "probes/spool/format.h"

enum {
    GB_FOLDING_SLOTS = 2 * GB_MAX_STACK_DEPTH
};

/* Zero-initialised, it has seen no frame. It is small, since it lies on the job's stack. */
typedef struct gb_folding {
    uint32_t seen[GB_FOLDING_SLOTS];
    size_t count;
} gb_folding;

/* `frame` is a hash. Once a site's worth of frames have been seen, none is new. */
static inline bool gb_is_new_frame(gb_folding *stack, uint64_t frame)
{
    uint32_t mark = (uint32_t)(frame >> 16) | 1;
    size_t at = frame % GB_FOLDING_SLOTS;
    while (stack->seen[at] != 0 && stack->seen[at] != mark)
        at = (at + 1) % GB_FOLDING_SLOTS;
    if (stack->seen[at] == mark || stack->count == GB_MAX_STACK_DEPTH)
        return false;
    stack->seen[at] = mark;
    stack->count++;
    return true;
}

#endif
