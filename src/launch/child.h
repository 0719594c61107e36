/* Starts the job with the probe preloaded, and waits for it. It stays in our process group with our
 * descriptors, so the terminal treats it as it would with no wrapper. */
#ifndef SRC_LAUNCH_CHILD_H
#define SRC_LAUNCH_CHILD_H

#include <signal.h>
#include <sys/types.h>

#include "probes/spool/job_config.h"
#include "report/base/problem.h"
#include "src/launch/signal_sentinel.h"

typedef struct child {
    pid_t pid;
    sigset_t original_mask;
    signal_sentinel group;
} child;

bool find_probe(char path[PATH_MAX], problem *trouble);

/* Starts the job. Returns 0, or the exit status for the failure: 125, 126 or 127, as env has them.
 * If `config` is NULL, the job runs unwatched. */
int child_start(child *job, char *const *command, const gb_job_config *config, problem *trouble);

/* Waits for the job, passing on the signals that were meant for it, and returns its wait status. */
int child_wait(child *job);

/* Passes on signals until the job or `other`, which is another child or -1, has ended. It reaps
 * neither, and returns whether `other` ended first. */
bool child_outlives(child *job, pid_t other);

#endif
