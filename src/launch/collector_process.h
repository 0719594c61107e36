/* The collector as a process of its own, which follows a job to its end. It is in a session of its
 * own too, so whatever kills the job leaves it to complete the capture. */
#ifndef SRC_LAUNCH_COLLECTOR_PROCESS_H
#define SRC_LAUNCH_COLLECTOR_PROCESS_H

#include <sys/types.h>

#include "report/gate/gate.h"
#include "src/launch/claim.h"

/* Forks the follower, and hands it the spool's lock. Unless `warnings` is NULL, it reports each
 * line that fails that gate on standard error while the job runs. Returns its id, or -1: the spool
 * is then collected later. `gpu_obstacle` is NULL without --gpu, and empty if there is none. */
pid_t start_collector_process(claim *published, const gate *warnings, const char *gpu_obstacle);

#endif
