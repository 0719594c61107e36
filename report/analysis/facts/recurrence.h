/* Decides whether something that a program did repeatedly was still going on, or had stopped. Time
 * is counted in runs, never by the clock, so that the answer is the same on every machine. */
#ifndef REPORT_ANALYSIS_FACTS_RECURRENCE_H
#define REPORT_ANALYSIS_FACTS_RECURRENCE_H

#include <stdbool.h>
#include <stdint.h>

#include "report/base/memory.h"

/* For each repeat, in order, how many runs its process had finished by then. */
typedef ARRAY(int64_t) repeat_times;

/* Whether a fair share of the repeats fall in the second half of the time from the first of them
 * to `end`, which is also a count of runs. */
bool lasts_until(const repeat_times *repeats, int64_t end);

#endif
