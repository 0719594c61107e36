/* The steps that follow the rules: naming, suppressing, adding to and ordering their findings. */
#ifndef REPORT_ANALYSIS_FINDINGS_H
#define REPORT_ANALYSIS_FINDINGS_H

#include "report/analysis/facts/context.h"

/* Gives an id to each finding that has none. */
void identify_findings(report *result);

/* Moves what the ignore file names to `suppressed`, and warns of patterns that name nothing. */
void suppress_findings(const ignore_file *ignored, report *result);

/* Measures the largest graphs, and adds a finding for each budget that one breaks. */
void check_budgets(analysis_context *context, report *result);

/* Says which of the gate's budgets had nothing to measure. Call it on the whole job's report, once
 * any captures have been merged. */
void doubt_unused_budgets(const gate *rules, report *result);

/* Moves to `folded` each note that has the cause of an earlier finding, which then refers to it. */
void fold_notes(report *result);

/* Gives the findings their order, their hints and their references to each other, and folds. */
void arrange_findings(report *result);

#endif
