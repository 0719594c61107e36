/* Where a node comes from. It is asked at every birth, so the answer is remembered under one key
 * for the stack and the module. */
#ifndef GB_PYTORCH_ORIGINS_H
#define GB_PYTORCH_ORIGINS_H

#include "probes/pytorch/node_table.h"

typedef struct origin {
    site_stats *site; /* NULL if memory ran out */
    cost *profiled;   /* may be NULL */
} origin;

/* The calling thread's key, or 0. `in_pass` is the site of the pass that it works for, or NULL. */
uint64_t origin_key(const site_stats *in_pass);

/* Needs the node table's lock. Outside a pass, it may let go of that and take the GIL. */
origin origin_of(uint64_t key, site_stats *in_pass);

/* For node_table_clear. */
void origins_clear(void);

#endif
