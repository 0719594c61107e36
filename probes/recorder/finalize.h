/* `run --finalize`: the one case in which the probe ends the job. It costs a branch when it is off.
 */
#ifndef GB_RECORDER_FINALIZE_H
#define GB_RECORDER_FINALIZE_H

#include <stdbool.h>
#include <stdint.h>

/* These take a graph's key. */
void gb_finalize_open(uint64_t graph);
void gb_finalize_count_run(uint64_t graph);
void gb_finalize_close(uint64_t graph);

/* Whether the graph has had the runs after which nothing may be added. */
bool gb_is_final(uint64_t graph);

#endif
