/* Waits for a started job to end, and keeps a collector running beside it. */
#ifndef SRC_LAUNCH_SUPERVISOR_H
#define SRC_LAUNCH_SUPERVISOR_H

#include "src/launch/child.h"
#include "src/launch/collector_process.h"

/* Returns the job's wait status once all that can be stored has been, and closes the claim's spool.
 * The last two arguments are start_collector_process's. */
int supervise(child *job, claim *published, const gate *warnings, const char *gpu_obstacle);

#endif
