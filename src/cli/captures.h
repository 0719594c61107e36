/* Chooses the captures that `report` and `check` read when they are given none. */
#ifndef SRC_CLI_CAPTURES_H
#define SRC_CLI_CAPTURES_H

#include "report/base/memory.h"

typedef ARRAY(const char *) capture_names;

/* Returns graphbloat.db or, if there is none, the files graphbloat.N.db that a launcher's ranks
 * wrote, in the order of N. The list is never empty. `memory` owns the names, and the caller frees
 * the list's `items`. */
capture_names default_captures(pool *memory);

#endif
