/* Writes the sums of the places that have changed to the spool: at every tick to begin with, then
 * ever more rarely, but at least every second in which a clock ticks. A kill loses only the rest.
 * The three that take a census need the ledger's lock. */
#ifndef GB_PYTORCH_CENSUS_H
#define GB_PYTORCH_CENSUS_H

#include "probes/recorder/recorder.h"

/* Has this process take a last census when it exits. */
void census_prepare(void);

void census_if_due(void);
void census_take(void);

/* Takes the last census. */
void census_close(void);

/* The session that this process's backward passes run in. Its graph has been recorded. */
gb_session census_session(void);

#endif
