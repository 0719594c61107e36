/* The captures that `report` and `check` read when they are given none. */
#ifndef SRC_CLI_CAPTURES_H
#define SRC_CLI_CAPTURES_H

#include "report/base/memory.h"

typedef ARRAY(const char *) capture_names;

/* graphbloat.db or, where there is none, the graphbloat.N.db that a launcher's ranks wrote, in the
 * order of N. Never empty. `memory` owns the names; free the list's `items`. */
capture_names default_captures(pool *memory);

#endif
