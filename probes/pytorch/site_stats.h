/* The sums for each site that makes nodes, and how its retained periods and falls: spool/autograd.h
 * has the terms. All but site_stats_here need the node table's lock. */
#ifndef GB_PYTORCH_SITE_STATS_H
#define GB_PYTORCH_SITE_STATS_H

#include "probes/pytorch/node_table.h"

/* The site of the calling thread's stack, or NULL if memory ran out. May take the GIL. */
site_stats *site_stats_here(void);

/* Has the next flush record it. */
void site_stats_mark_changed(site_stats *changed);

/* `deepest` is the node's deepest input, or NULL. Returns false if memory ran out. */
bool site_stats_count_birth(node *born, const node *deepest);

void site_stats_count_backpropagated(node *backpropagated, const pass *by);
void site_stats_count_death(node *dying);

#endif
