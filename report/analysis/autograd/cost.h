/* What a growing autograd graph costs, in nodes, bytes and time. */
#ifndef REPORT_ANALYSIS_AUTOGRAD_COST_H
#define REPORT_ANALYSIS_AUTOGRAD_COST_H

#include "report/analysis/autograd/sites.h"

typedef struct kept_share {
    double nodes;
    double bytes;
} kept_share;

/* What one site adds to its retainer's `growth`, over all the iterations of that. */
kept_share share_of_growth(const autograd_site *held, const period *growth);

/* Fills in the latencies, from the graph's costliest line of backward, in the finding's stretch. */
void time_backward(finding *found, store *capture, int64_t graph);

#endif
