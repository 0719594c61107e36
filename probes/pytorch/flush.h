/* Writes the sums of the sites that have changed to the spool: at every tick to begin with, then
 * ever more rarely, but at least every second in which a clock ticks. A kill loses only the rest.
 * Those that may flush need the node table's lock. */
#ifndef GB_PYTORCH_FLUSH_H
#define GB_PYTORCH_FLUSH_H

#include "probes/recorder/recorder.h"

/* Has this process take a last flush when it exits. */
void flush_at_exit(void);

void flush_if_due(uint64_t now_ns);
void flush_now(void);

/* Takes the last flush. */
void flush_and_close(void);

/* Call it before counting a death. What Python frees as it shuts down was alive when the program
 * ended, so this then takes the last flush. */
bool flush_is_open(void);

/* The session that this process's backward passes run in. */
gb_session autograd_session(void);

/* Records that session's graph, unless that has been done, and returns its key. */
uint64_t autograd_define_graph(void);

#endif
