/* The rules about memory that need no growing graph. */
#ifndef REPORT_ANALYSIS_TENSORS_TENSORS_H
#define REPORT_ANALYSIS_TENSORS_TENSORS_H

#include "report/analysis/tensors/holders.h"

/* Tensors with no graph that pile up. Call it after find_kept_graphs. */
void find_kept_tensors(analysis_context *context, tensor_facts *tensors, report *result);

/* Resident memory that climbs steadily, where no other finding explains it. */
void find_memory_growth(analysis_context *context, report *result);

/* What held the memory of a job that ran out of it. */
void find_lack_of_memory(analysis_context *context, report *result);

/* Adds an error for each budget that the peak of tensor memory breaks. */
void check_memory_budgets(analysis_context *context, report *result);

#endif
