#include "report/analysis/nodes/cost.h"

enum {
    MOST_AVERAGED = 9
};

static int64_t median(int64_t *values, size_t count)
{
    qsort(values, count, sizeof *values, order_integers);
    return values[count / 2];
}

/* Returns the shortest execution among a line's plans that ran only once. Such a plan has no steady
 * time to compare with, but those of one line do the same work, so any time beyond the shortest was
 * overhead. */
static int64_t fastest_one_off(const history *past, const round_share *shares, size_t count)
{
    int64_t fastest = INT64_MAX;
    for (size_t i = 0; i < count; i++) {
        const round_history *round = &past->rounds.items[shares[i].round];
        if (round->is_late && round->one_off_ns > 0 && round->one_off_ns < fastest)
            fastest = round->one_off_ns;
    }
    return fastest;
}

void measure_cost(finding *found, const history *past, const round_share *shares, size_t count)
{
    int64_t baseline = fastest_one_off(past, shares, count);
    ARRAY(int64_t) latencies = {0};
    double lost_ns = 0;
    for (size_t i = 0; i < count; i++) {
        const round_history *round = &past->rounds.items[shares[i].round];
        if (!round->is_late || round->latency_ns <= 0 || round->added <= 0)
            continue;
        int64_t hidden_ns = round->one_off_ns > baseline ? round->one_off_ns - baseline : 0;
        /* The lines of one round share its cost by their nodes, so that no time counts twice. */
        lost_ns +=
            (double)(round->lost_ns + hidden_ns) * (double)shares[i].added / (double)round->added;
        push(latencies, round->latency_ns);
    }
    if (latencies.count > 0)
        found->lost_ns = (int64_t)lost_ns;
    if (latencies.count > 1) {
        size_t samples =
            latencies.count / 4 < MOST_AVERAGED ? (latencies.count + 3) / 4 : MOST_AVERAGED;
        found->first_latency_ns = median(latencies.items, samples);
        found->last_latency_ns = median(latencies.items + latencies.count - samples, samples);
    }
    free(latencies.items);
}
