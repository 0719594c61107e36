/* The rule for PyTorch's autograd graphs that a program keeps alive. */
#ifndef REPORT_ANALYSIS_AUTOGRAD_AUTOGRAD_H
#define REPORT_ANALYSIS_AUTOGRAD_AUTOGRAD_H

#include "report/analysis/tensors/holders.h"

/* Adds an entry to the history's additions for each site that made autograd nodes. */
void read_autograd_nodes(analysis_context *context);

/* Adds `growth` findings to the report, one for each holder, in any order. */
void find_kept_graphs(analysis_context *context, tensor_facts *tensors, report *result);

#endif
