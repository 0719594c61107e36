/* Tells a signal that was sent to the wrapper alone from one sent to its whole process group.
 *
 * The job gets the second kind by itself, and must not get it twice: another SIGINT would break
 * into the handler that is saving its checkpoint. Nothing in a signal says which kind it is, so an
 * idle process sits in the group, and is asked whether it got the signal too. */
#ifndef SRC_LAUNCH_SIGNAL_SENTINEL_H
#define SRC_LAUNCH_SIGNAL_SENTINEL_H

#include <stdbool.h>
#include <sys/types.h>

/* The command's argv[0] when it is the witness. It must not match `pkill -f graphbloat`. */
#define WITNESS_NAME "signal-witness"

typedef struct witness {
    pid_t pid;
    int channel;
} witness;

/* Call it with the signals blocked. If it fails, the witness sees nothing. */
void witness_start(witness *group);

bool witness_saw(const witness *group, int number);
void witness_stop(witness *group);

/* The witness's own main function. */
int witness_main(void);

#endif
