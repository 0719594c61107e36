/* Puts a holder, its bytes and the advice for it into a finding. */
#ifndef REPORT_ANALYSIS_TENSORS_KEEPING_H
#define REPORT_ANALYSIS_TENSORS_KEEPING_H

#include "report/analysis/tensors/advice.h"

/* Needs the finding's location and iterations. Sets its message, holder, kept bytes, cause, fix and
 * hint, and adds its related lines. */
void describe_keeping(finding *found, analysis_context *context, tensor_facts *tensors,
                      keeping *how, const period *growth, pool *memory);

/* Makes a note of an error. */
void excuse_as_a_librarys(finding *found);

/* Moves the findings to the report. Where one line has many, as it does with a list for each layer,
 * the first stands for them all. */
void add_folded_by_line(findings *list, report *result);

#endif
