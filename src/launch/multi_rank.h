/* How `run` behaves inside a launcher, as one of what may be a thousand that share a terminal and a
 * folder. Rank 0 speaks for them all, and the others say in a line what is wrong with their own. */
#ifndef SRC_LAUNCH_MULTI_RANK_H
#define SRC_LAUNCH_MULTI_RANK_H

#include "report/model/report.h"

/* Whether this command is one of several ranks and, if so, not the first. */
bool is_multi_rank(void);
bool is_secondary_rank(void);

/* Each of these says one line, or for a clean report none. */
void warn_in_a_line(const report *result, const finding *found);
void report_in_a_line(const report *result, const char *capture);

/* The name that a report of this rank is written to: in a crowd, %p, %h and %r are expanded. Takes
 * NULL. */
const char *name_for_rank(const char *name, pool *memory);

/* Whether the ranks that the job's capture lacks are those of other wrappers. */
bool is_part_of_a_job(const report *result);

#endif
