/* What we know about particular runtimes: the fix for each mistake, and their limits. */
#ifndef REPORT_ANALYSIS_NODES_ADVICE_H
#define REPORT_ANALYSIS_NODES_ADVICE_H

#include "report/model/report.h"

/* Chooses by the finding's kind, cause, ops and bytes. */
const char *fix_for_additions(const finding *found);

const char *fix_for_churn(const char *runtime);
const char *fix_for_sessions(const char *runtime, bool they_pile_up);

/* Whether it is good practice to build many graphs at once, one for each shape that may come. */
bool builds_graphs_ahead(const char *runtime);

typedef struct graph_mass {
    double nodes;
    double constant_bytes;
} graph_mass;

/* How many more iterations the graph's saved form can take. UNKNOWN if the runtime has no limit,
 * or the job would run out of memory before it. */
int64_t iterations_to_limit(const char *runtime, graph_mass now, graph_mass per_iteration);

#endif
