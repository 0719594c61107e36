/* Measures the time that a line's additions cost. This explains a finding, and never decides
 * one. */
#ifndef REPORT_ANALYSIS_NODES_COST_H
#define REPORT_ANALYSIS_NODES_COST_H

#include "report/analysis/facts/history.h"

/* Sets the finding's time lost and latencies. `shares` has one entry per round, in order. */
void measure_cost(finding *found, const history *past, const round_share *shares, size_t count);

#endif
