/* The fix for each reason why a function is traced or compiled again. */
#ifndef REPORT_ANALYSIS_RETRACING_ADVICE_H
#define REPORT_ANALYSIS_RETRACING_ADVICE_H

#include "report/analysis/retracing/builds.h"

const char *fix_for_builds(const char *runtime, const build *typical);

#endif
