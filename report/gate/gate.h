/* The gate: the budgets and the ignore file that a user adds to the rules which always apply. */
#ifndef REPORT_GATE_GATE_H
#define REPORT_GATE_GATE_H

#include "report/gate/baseline.h"
#include "report/gate/ignore.h"

/* Growth is kept in millionths of a percent, so that budgets are exact. */
enum {
    GROWTH_PER_PERCENT = 1000 * 1000
};

typedef struct gate {
    baseline baseline;
    int64_t max_growth;
    int64_t max_nodes;  /* UNKNOWN for no limit */
    int64_t max_memory; /* these three likewise */
    int64_t max_compiles;
    int64_t max_memory_growth;
    bool is_strict;
    ignore_file ignored;
} gate;

/* The gate that asks for nothing more. Start any other gate from a copy of it. */
extern const gate default_gate;

/* The largest size that passes, for something that has `size` in the baseline. */
int64_t gate_allowance(int64_t growth, int64_t size);

void gate_free(gate *rules);

#endif
