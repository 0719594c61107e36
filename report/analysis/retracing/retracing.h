/* The rules for functions that are traced or compiled: tf.function, JAX and torch.compile. */
#ifndef REPORT_ANALYSIS_RETRACING_RETRACING_H
#define REPORT_ANALYSIS_RETRACING_RETRACING_H

#include "report/analysis/facts/context.h"

/* Adds `growth`, `churn` and `late` findings to the report, one per line, in any order. */
void find_rebuilding(analysis_context *context, report *result);

/* Adds a `graph-break` note for each line that a compiler could not trace. */
void find_graph_breaks(analysis_context *context, report *result);

#endif
