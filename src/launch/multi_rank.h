/* How `run` behaves inside a launcher, where it may be one of a thousand ranks that share a
 * terminal and a folder. Rank 0 prints the full report, and each other rank prints one line if
 * something is wrong. */
#ifndef SRC_LAUNCH_MULTI_RANK_H
#define SRC_LAUNCH_MULTI_RANK_H

#include "report/model/report.h"

/* The first says whether this command is one of several ranks. The second says whether it is one of
 * those, and not rank 0. */
bool is_multi_rank(void);
bool is_secondary_rank(void);

/* These print a live warning, or the final report, as one line. A clean report prints nothing. */
void warn_in_a_line(const report *result, const finding *found);
void report_in_a_line(const report *result, const char *capture);

/* Returns the file name for this rank's report. With several ranks, %p, %h and %r are expanded.
 * `name` may be NULL. */
const char *name_for_rank(const char *name, pool *memory);

/* Whether this wrapper sees only part of its job, so that the ranks which its capture lacks belong
 * to other wrappers. */
bool is_part_of_a_job(const report *result);

#endif
