/* Running sums for each call stack in each module. Any thread may call these, also under the node
 * table's lock, unless it is said otherwise. */
#ifndef GB_PYTORCH_PROFILE_COSTS_H
#define GB_PYTORCH_PROFILE_COSTS_H

#include <stdatomic.h>

#include "probes/base/counter.h"
#include "probes/pytorch/profile/module_names.h"
#include "probes/recorder/recorder.h"

/* Neither kind is ever freed. The atomic figures count from the last flush. */
typedef struct cost {
    gb_site site;
    const module_name *module; /* may be NULL */
    counter nodes;             /* these two are added to under the node table's lock */
    counter saved_bytes;
    uint64_t flushed_nodes;
    uint64_t flushed_bytes;
    _Atomic uint64_t time_ns;
    _Atomic enum {
        CALLERS_UNKNOWN,
        CALLERS_PLAIN,
        CALLERS_HAVE_MODULE
    } callers; /* with no `module`: whether the stack is in one's call all the same */
    struct cost *next;
} cost;

typedef struct op_cost {
    const cost *place;
    const struct op_cost *outermost; /* the op that it ran inside, or NULL */
    bool is_backward;
    _Atomic uint64_t calls;
    _Atomic uint64_t self_ns;
    struct op_cost *next;
    char name[];
} op_cost;

static inline void cost_add(_Atomic uint64_t *sum, uint64_t amount)
{
    atomic_fetch_add_explicit(sum, amount, memory_order_relaxed);
}

/* These three never return NULL. Once there are too many sums, the rest share one, at the unknown
 * site. */
cost *cost_at(gb_site site, const module_name *module);
op_cost *op_cost_at(const cost *place, const op_cost *outermost, const char *name,
                    bool is_backward);

/* At the calling thread's stack. It may take the GIL, so hold no lock. */
cost *cost_here(const module_name *module);

/* Writes the sums that have changed to the spool. Returns false, and does not wait, if another
 * thread or an interrupted one is busy with them. */
bool costs_flush(void);

/* Starts again from nothing. */
void costs_reset(bool is_forked_child);

#endif
