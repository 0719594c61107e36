/* Fills in the report's training profile. The figures never decide a finding. */
#ifndef REPORT_ANALYSIS_TRAINING_TRAINING_H
#define REPORT_ANALYSIS_TRAINING_TRAINING_H

#include "report/analysis/facts/context.h"

/* Call them in this order. */
void profile_steps(store *capture, training_profile *training);
void profile_peak(analysis_context *context, training_profile *training);
void profile_modules(store *capture, training_profile *training, pool *memory);
void profile_stacks(analysis_context *context, training_profile *training);

#endif
