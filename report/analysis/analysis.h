/* The entry point of the analysis, which reads a capture, runs every rule and returns a report. */
#ifndef REPORT_ANALYSIS_ANALYSIS_H
#define REPORT_ANALYSIS_ANALYSIS_H

#include "report/gate/gate.h"
#include "report/model/report.h"
#include "report/store/store.h"

typedef enum depth {
    DEPTH_FINDINGS, /* only the findings, as for a live warning */
    DEPTH_REPORT,   /* also checks the file and the budgets, and profiles lines and ops */
    DEPTH_RUNS,     /* also reads every run */
} depth;

typedef struct analysis_options {
    const gate *gate; /* must outlive the report; NULL for none */
    depth depth;
} analysis_options;

/* Judges the capture as it is now, even if its job is still running. On success the caller frees
 * `result` with report_free. */
bool analyse(store *capture, const analysis_options *asked, report *result, problem *trouble);

#endif
