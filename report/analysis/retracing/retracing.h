/* The rule for functions that are traced or compiled again and again: tf.function, JAX and
 * torch.compile. */
#ifndef REPORT_ANALYSIS_RETRACING_RETRACING_H
#define REPORT_ANALYSIS_RETRACING_RETRACING_H

#include "report/analysis/facts/context.h"

/* Adds `growth`, `churn` and `late` findings to the report, one per line, in any order. */
void find_rebuilding(analysis_context *context, report *result);

#endif
