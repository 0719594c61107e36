/* Tells a signal that was sent to the wrapper alone from one sent to its whole process group.
 *
 * The job gets the second kind by itself, and must not get it twice: another SIGINT would break
 * into the handler that is saving its checkpoint. Nothing in a signal says which kind it is, so an
 * idle process, the sentinel, sits in the group and is asked whether it got the signal too. */
#ifndef SRC_LAUNCH_SIGNAL_SENTINEL_H
#define SRC_LAUNCH_SIGNAL_SENTINEL_H

#include <stdbool.h>
#include <sys/types.h>

/* The command's argv[0] when it is the sentinel. It must not match `pkill -f graphbloat`. */
#define SENTINEL_NAME "signal-sentinel"

typedef struct signal_sentinel {
    pid_t pid;
    int channel;
} signal_sentinel;

/* Starts the sentinel. Call it with the signals blocked. If it fails, sentinel_saw always returns
 * false. */
void sentinel_start(signal_sentinel *group);

bool sentinel_saw(const signal_sentinel *group, int number);
void sentinel_stop(signal_sentinel *group);

/* The main function of the sentinel process. */
int sentinel_main(void);

#endif
