#include "report/analysis/facts/recurrence.h"

#include "report/analysis/facts/thresholds.h"

bool lasts_until(const repeat_times *repeats, int64_t end)
{
    if (repeats->count == 0)
        return false;
    int64_t first = repeats->items[0], last = repeats->items[repeats->count - 1];
    end = end - CLOSING_RUNS > last ? end - CLOSING_RUNS : last + 1;
    size_t in_second_half = 0;
    each (moment, *repeats)
        in_second_half += 2 * (*moment - first) >= end - first;
    return in_second_half * SECOND_HALF_ONE_IN >= repeats->count;
}
