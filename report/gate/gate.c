#include "report/gate/gate.h"

const gate default_gate = {.max_nodes = UNKNOWN,
                           .max_compiles = UNKNOWN,
                           .max_memory = UNKNOWN,
                           .max_memory_growth = UNKNOWN};

int64_t gate_allowance(int64_t growth, int64_t size)
{
    __int128 allowance = size + (__int128)size * growth / GROWTH_PER_PERCENT / 100;
    return allowance < INT64_MAX ? (int64_t)allowance : INT64_MAX;
}

void gate_free(gate *rules)
{
    baseline_free(&rules->baseline);
    ignore_free(&rules->ignored);
}
