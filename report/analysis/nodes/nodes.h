/* The rules for graphs that are built node by node, as in TensorFlow and miniflow. Each rule adds
 * its findings to the report, one per line, in any order. */
#ifndef REPORT_ANALYSIS_NODES_NODES_H
#define REPORT_ANALYSIS_NODES_NODES_H

#include "report/analysis/facts/context.h"

/* Finds lines that add to a graph after it has run: `growth` if they keep on, and else `late`. */
void find_additions(analysis_context *context, report *result);

/* Finds lines that build one graph after another, and barely use each. */
void find_churn(analysis_context *context, report *result);

/* Finds lines that leave many sessions open, or open one for each few runs. */
void find_session_use(analysis_context *context, report *result);

/* Finds lines that make many runs which are too small to pay for their overhead. */
void find_run_overhead(analysis_context *context, report *result);

/* Finds nodes that an in-graph loop waits for, though they were built outside it. */
void find_outside_loop(analysis_context *context, report *result);

#endif
