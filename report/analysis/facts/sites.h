/* Turns a site, which is the id of a call stack, into what a finding shows: the stack, the frame to
 * blame, and the loop around it. */
#ifndef REPORT_ANALYSIS_FACTS_SITES_H
#define REPORT_ANALYSIS_FACTS_SITES_H

#include "report/base/table.h"
#include "report/model/report.h"
#include "report/store/store.h"

typedef struct site_view {
    frames stack;
    const frame *location; /* NULL if the site is unknown */
    const frame *loop;
} site_view;

typedef struct site_cache {
    store *capture;
    pool *memory; /* owns all that the views point to */
    TABLE(site_view) views;
} site_cache;

site_view site_look_up(site_cache *sites, int64_t site);

/* Returns the site's blamed frame, or `unknown_frame`. */
const frame *site_location(site_cache *sites, int64_t site);

/* Returns the loop that goes round both: `other`'s if that is in a caller of `own`, else its own. A
 * logger's loop over its arguments is not the loop that feeds it. */
const frame *shared_loop(const site_view *own, const site_view *other);

/* Returns a finding at the site, with every figure unknown. */
finding finding_at(const site_view *site, finding_kind kind, const char *runtime, const char *unit);

#endif
