/* The sums for each site, and when they call for a search: spool/autograd.h has the terms. */
#ifndef GB_PYTORCH_SITE_STATS_H
#define GB_PYTORCH_SITE_STATS_H

#include "probes/pytorch/node_table.h"

/* The site of the calling thread's stack, or NULL if memory ran out. May take the GIL. */
site_stats *site_stats_here(void);

/* Likewise, but it may be NULL for a new site in a job that has very many. */
site_stats *site_stats_here_if_room(void);

/* Never takes the GIL, and so is NULL for a new site. */
site_stats *site_stats_if_known(void);

/* The rest need the node table's lock. This one has the next flush record the site. */
void site_stats_mark_changed(site_stats *changed);

/* For node_table_clear. */
void site_stats_clear(void);

/* `deepest` is the node's deepest input, or NULL. Returns false if memory ran out. */
bool site_stats_count_birth(node *born, const node *deepest);

/* The site retains more bytes than before in this period. */
void site_stats_note_more_bytes(const site_stats *site, gb_clock clock);

static inline bool site_has_old_nodes(const site_stats *site)
{
    return site->growth[GB_CLOCK_BACKWARD].retained > 0 ||
           site->growth[GB_CLOCK_FORWARD].retained > 0;
}

/* `site` may be NULL. */
static inline bool site_has_piled_bytes(const site_stats *site)
{
    return site != NULL && (site->bytes.growth[GB_CLOCK_BACKWARD].retained > 0 ||
                            site->bytes.growth[GB_CLOCK_FORWARD].retained > 0);
}

/* Whether it has grown enough since the last search to take this one's result. */
bool site_has_due_nodes(const site_stats *site);
bool site_has_due_bytes(const site_stats *site);
void site_stats_end_search(site_stats *site);

void site_stats_count_backpropagated(node *backpropagated, const pass *by);
void site_stats_count_death(node *dying);

#endif
