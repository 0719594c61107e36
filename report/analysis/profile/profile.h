/* Measures where a job's time went. The figures explain findings, and never decide one. */
#ifndef REPORT_ANALYSIS_PROFILE_PROFILE_H
#define REPORT_ANALYSIS_PROFILE_PROFILE_H

#include "report/analysis/facts/context.h"

/* Fills in the profile's tables of lines and ops. */
void profile_lines(analysis_context *context, report *result);

/* Fills in the rest of the profile. It takes time in proportion to the number of runs. */
void profile_runs(analysis_context *context, report *result);

/* Says whether the GPU was watched and, if not, why. It is cheap enough for every depth. */
void judge_gpu_view(analysis_context *context, report *result);

/* Sums the GPU's work by line, op and kernel. */
void total_gpu_work(analysis_context *context, report *result);

/* Measures when the GPU was busy. Call it only if `result->gpu.has_work`. */
void time_gpu_work(analysis_context *context, report *result);

/* These put the tables in the order in which they are shown. */
void sort_profile(profile *figures);
void sort_gpu_profile(gpu_profile *gpu);

#endif
