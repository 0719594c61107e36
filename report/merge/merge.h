/* Makes one report of those of several captures: the ranks of a job, or any jobs at all. It takes
 * them one at a time, and its memory grows with what is new in them, not with their number. */
#ifndef REPORT_MERGE_MERGE_H
#define REPORT_MERGE_MERGE_H

#include "report/gate/gate.h"
#include "report/model/report.h"

typedef struct merger merger;

/* `rules` are those that the parts were judged by. */
merger *merger_open(const gate *rules);

/* Takes over `part`, the report of the capture `name`. One that it has had before is left out. */
void merger_add(merger *state, const char *name, report *part);

/* Frees the merger, and returns the whole, which the caller frees. Ranks that no part has make it
 * inconclusive. */
report merger_close(merger *state);

/* That last step alone, for a report that is not merged. */
void doubt_missing_ranks_alone(report *result);

#endif
