/* Decides whether the hooks count. Until PyTorch first works they only pass calls on, and they stay
 * so if the self-test fails. */
#ifndef GB_PYTORCH_ARMING_H
#define GB_PYTORCH_ARMING_H

#include <stdatomic.h>
#include <stdbool.h>

#include "probes/base/guest.h"

typedef enum torch_state {
    TORCH_UNSEEN,
    TORCH_IMPORTED,
    TORCH_ARMED,
    TORCH_REFUSED,
} torch_state;

extern _Atomic torch_state torch_arming;

/* The program uses libtorch from C++, with no Python. It is set before the hooks are armed. */
extern bool torch_is_native;

/* PyTorch is making a tensor for Python, or else a node. The caller holds the GIL for the first,
 * and it may be taken for the second. Returns whether the hooks are armed. */
GB_COLD bool torch_consider_arming(bool is_node);

/* The hooks count nothing until PyTorch next works. */
void torch_disarm(void);

static inline bool torch_is_armed(void)
{
    return gb_likely(atomic_load_explicit(&torch_arming, memory_order_acquire) == TORCH_ARMED);
}

#endif
