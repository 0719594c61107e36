/* Makes the finding for an autograd graph that has been judged to grow. */
#ifndef REPORT_ANALYSIS_AUTOGRAD_FINDING_H
#define REPORT_ANALYSIS_AUTOGRAD_FINDING_H

#include "report/analysis/autograd/sites.h"

enum {
    MOST_HOPS = 8 /* along sites that name each other, which may go round in a circle */
};

typedef struct retained_group {
    const graph_history *graph;
    const autograd_site *retainer;
    ARRAY(const autograd_site *) held; /* the retainer among them */
    const period *growth;
} retained_group;

site_view site_to_blame(analysis_context *context, const autograd_sites *all,
                        const autograd_site *one);

/* Leaves the ranks to the caller. */
finding describe_kept_graph(analysis_context *context, const autograd_sites *all,
                            const retained_group *group);

#endif
