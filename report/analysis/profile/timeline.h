/* Builds the profile's series over time, which the charts draw. */
#ifndef REPORT_ANALYSIS_PROFILE_TIMELINE_H
#define REPORT_ANALYSIS_PROFILE_TIMELINE_H

#include "report/analysis/profile/profile.h"

/* Sets the timeline's span, and fills in the live units. Call it once the findings and the
 * profile's lines are there. */
void timeline_begin(analysis_context *context, report *result);

/* Adds a series with no values. The pointer is good until the list grows. */
series *series_add(series_list *list, const char *label, const frame *location);

/* Raises the value of the slice that holds `time_ns` to at least `amount`. */
void series_note(series *line, const timeline *span, int64_t time_ns, int64_t amount);

/* Adds the series of one process, whose last event was at `last_ns`. */
void timeline_add_memory(timeline *span, store *capture, int64_t process, int64_t last_ns,
                         const char *label);

#endif
