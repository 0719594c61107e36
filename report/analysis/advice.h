/* What we know about particular runtimes: the fix for each mistake, and their limits. */
#ifndef REPORT_ANALYSIS_ADVICE_H
#define REPORT_ANALYSIS_ADVICE_H

#include "report/analysis/report.h"

/* Chooses by the finding's kind, cause, ops and bytes. */
const char *fix_for_additions(const finding *found);

const char *fix_for_churn(void);
const char *fix_for_sessions(bool they_pile_up);

/* An estimate of the bytes that nodes take in a saved graph. */
double saved_size(int64_t nodes, int64_t constant_bytes);

/* How many more iterations the graph's saved form can take. UNKNOWN if the runtime has no limit,
 * or the job would have slowed to a halt long before. */
int64_t iterations_to_limit(const char *runtime, double size, double size_per_iteration);

#endif
