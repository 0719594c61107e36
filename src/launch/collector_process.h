/* Runs the collector in a process of its own until the job ends. That process has a session of its
 * own too, so whatever kills the job leaves it to complete the capture. */
#ifndef SRC_LAUNCH_COLLECTOR_PROCESS_H
#define SRC_LAUNCH_COLLECTOR_PROCESS_H

#include <sys/types.h>

#include "report/gate/gate.h"
#include "src/launch/claim.h"

/* Forks the collector process, and hands it the spool's lock. Unless `warnings` is NULL, it reports
 * each line that fails that gate on standard error while the job runs. Returns its id, or -1, in
 * which case the spool is collected later. `gpu_obstacle` is NULL without --gpu, and empty if the
 * GPU can be watched. */
pid_t start_collector_process(claim *published, const gate *warnings, const char *gpu_obstacle);

#endif
