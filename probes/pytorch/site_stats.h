/* The sums for each place that makes nodes, and how its floor climbs and falls: spool/autograd.h
 * has the terms. All but place_here need the ledger's lock. */
#ifndef GB_PYTORCH_PLACES_H
#define GB_PYTORCH_PLACES_H

#include "probes/pytorch/node_table.h"

/* The place of the calling thread's stack, or NULL if memory ran out. May take the GIL. */
place *place_here(void);

/* Has the next census record it. */
void place_touch(place *changed);

/* `deepest` is the node's deepest input, or NULL. Returns false if memory ran out. */
bool place_count_birth(node *born, const node *deepest);

void place_count_spent(node *spent, const pass *by);
void place_count_death(node *dying);

#endif
