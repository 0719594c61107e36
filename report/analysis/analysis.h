/* From a capture to a report. */
#ifndef REPORT_ANALYSIS_ANALYSIS_H
#define REPORT_ANALYSIS_ANALYSIS_H

#include "report/analysis/report.h"
#include "report/store/store.h"

/* Judges the capture as it is now, even if its job is still running. On success the caller frees
 * `result` with report_free. */
bool analyse(store *capture, report *result, problem *trouble);

#endif
