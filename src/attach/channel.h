/* The socket between `graphbloat attach` and its script in the job. The block lasts for as long as
 * the socket is open, so the job stops recording even if the command is killed. */
#ifndef SRC_ATTACH_CHANNEL_H
#define SRC_ATTACH_CHANNEL_H

#include <stdint.h>

#include "report/base/problem.h"

/* Has the process begin a block that records into `capture`. Returns the socket, or -1. */
int channel_open(int pid, const char *probe, const char *capture, problem *trouble);

/* Waits until the job ends, a signal asks us to stop, or the time is up. A negative time never is.
 */
void channel_wait(int channel, int64_t milliseconds);

/* Ends the block, and closes the socket. Returns false if the job did not answer in time. */
bool channel_close(int channel);

#endif
