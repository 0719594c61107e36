/* Finds the code of a cause, in a capture of any version. */
#ifndef REPORT_STORE_CAUSES_H
#define REPORT_STORE_CAUSES_H

#include "report/base/memory.h"
#include "report/store/store.h"

/* `cause` is that of a birth in `graph`. Returns NULL if it is NULL. `memory` owns the code. */
const char *store_cause_code(store *capture, int64_t graph, const char *cause, pool *memory);

#endif
