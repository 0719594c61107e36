/* Looks for a process of the job that has loaded a runtime but does not record into its capture, as
 * happens to a child that is started with an environment of its own, or is statically linked. */
#ifndef SRC_PROCESS_UNWATCHED_H
#define SRC_PROCESS_UNWATCHED_H

#include "report/base/map.h"

/* Returns a sentence about one such descendant of `pid`, for the caller to free, or NULL.
 * `harmless` remembers, from one call to the next, the programs that need not be read again. */
char *find_unwatched_process(int pid, map *harmless);

/* The same for a block of process `pid` that records into `spool`. Its descendants that are older
 * than the block are not watched, which matters only if they work. `busy_ticks` remembers how much
 * each had worked by the last call. */
char *find_process_outside_block(int pid, const char *spool, map *busy_ticks);

#endif
