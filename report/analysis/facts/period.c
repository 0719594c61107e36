#include "report/analysis/facts/period.h"

#include <stdlib.h>

#include "report/base/strings.h"

period period_read(rows *row)
{
    const char *role = row_text(row, "role");
    return (period){
        .clock = equals(row_text(row, "clock"), "runs") ? CLOCK_BACKWARD : CLOCK_FORWARD,
        .role = equals(role, "current")   ? PERIOD_CURRENT
                : equals(role, "dropped") ? PERIOD_DROPPED
                                          : PERIOD_CONSUMED,
        .times = row_integer(row, "times"),
        .first_step = row_integer(row, "first_step"),
        .steps = row_integer(row, "steps"),
        .rises = row_integer(row, "rises"),
        .stall = row_integer(row, "stall"),
        .deepenings = row_integer(row, "deepenings"),
        .sums = row_integer(row, "sums"),
        .height = row_integer(row, "nodes"),
        .consumed = row_integer(row, "served"),
        .freed = row_integer(row, "freed"),
        .first_bytes = row_integer(row, "first_bytes"),
        .last_bytes = row_integer(row, "last_bytes"),
        .begin_ns = row_integer(row, "begin_ns"),
        .end_ns = row_integer(row, "end_ns"),
        .last_run = row_integer(row, "last_run"),
    };
}

const period *period_beside(const period own[PERIOD_ROLES], const period *growth)
{
    const period *found = &own[growth->role];
    if (found->rises == 0)
        found = &own[growth->role == PERIOD_CURRENT ? PERIOD_DROPPED : PERIOD_CURRENT];
    return found->rises > 0 ? found : NULL;
}

int64_t period_iterations_beside(const period *own, const period *growth)
{
    return period_iterations(llabs(own->rises - growth->rises) <= 1 ? growth : own);
}

double period_bytes_per_iteration(const period *growth)
{
    double slope = growth->rises > 1 ? (double)(growth->last_bytes - growth->first_bytes) /
                                           (double)(growth->rises - 1)
                                     : (double)growth->last_bytes / 2;
    return slope > 0 ? slope : 0;
}
