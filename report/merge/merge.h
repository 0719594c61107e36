/* Merges the reports of several captures, called parts, into one. They may be the ranks of a job,
 * or any jobs at all. The merger takes them one at a time, and its memory grows with what is new in
 * them, not with their number. */
#ifndef REPORT_MERGE_MERGE_H
#define REPORT_MERGE_MERGE_H

#include "report/gate/gate.h"
#include "report/model/report.h"

typedef struct merger merger;

/* Starts a merge. `rules` are those that the parts were judged by. */
merger *merger_open(const gate *rules);

/* Adds and takes over `part`, the report of the capture `name`. A job that was added before is left
 * out. */
void merger_add(merger *state, const char *name, report *part);

/* Frees the merger, and returns the merged report, which the caller frees. The report is
 * inconclusive if a rank is missing from all the parts. */
report merger_close(merger *state);

/* Makes that check for missing ranks on a report that is not merged. */
void doubt_missing_ranks_alone(report *result);

#endif
