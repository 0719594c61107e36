/* Rewrites a line of Python that stores tensors, so that it stores them without their graphs. It
 * knows a few common forms of statement, and leaves any other alone. */
#ifndef REPORT_ANALYSIS_TENSORS_REWRITE_H
#define REPORT_ANALYSIS_TENSORS_REWRITE_H

#include <stdbool.h>

#include "report/base/memory.h"

typedef struct store_line {
    const char *source; /* may be NULL */
    const char *forms;  /* of the item that it stored, as in probes/spool/holders.h */
    bool has_graphs;    /* if not, only views are changed */
    bool is_chain;      /* it replaces one tensor by another, and does not add to a container */
    bool also_stores_others;
} store_line;

/* Returns the statement, with no indent or comment, or NULL. */
const char *rewrite_store(const store_line *line, pool *memory);

#endif
