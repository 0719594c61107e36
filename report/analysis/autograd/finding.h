/* Makes the finding for an autograd graph that has been judged to grow. */
#ifndef REPORT_ANALYSIS_AUTOGRAD_FINDING_H
#define REPORT_ANALYSIS_AUTOGRAD_FINDING_H

#include "report/analysis/autograd/sites.h"

enum {
    MOST_HOPS = 8 /* along sites that name each other, which may go round in a circle */
};

typedef struct suspect {
    const graph_history *graph;
    const climber *holder;
    ARRAY(const climber *) held; /* the holder among them */
    const climb *growth;
} suspect;

site_view site_to_blame(analysis_context *context, const climbers *all, const climber *one);

/* Leaves the ranks to the caller. */
finding describe_kept_graph(analysis_context *context, const climbers *all, const suspect *group);

#endif
