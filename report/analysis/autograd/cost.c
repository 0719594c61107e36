#include "report/analysis/autograd/cost.h"

enum {
    MOST_AVERAGED = 9
};

/* The site may have been visited once more or less than its retainer, or in an inner loop. Bytes
 * are taken from the slope, which leaves out the parameters that the first iteration saved. */
kept_share share_of_growth(const autograd_site *held, const period *growth)
{
    const period *own = &held->periods[growth->clock][growth->role];
    if (own->rises == 0)
        own = &held->periods[growth->clock]
                            [growth->role == PERIOD_CURRENT ? PERIOD_DROPPED : PERIOD_CURRENT];
    if (own->rises == 0)
        return (kept_share){0};
    bool is_in_step = llabs(own->rises - growth->rises) <= 1;
    double steps = (double)period_iterations(is_in_step ? growth : own);
    double slope = own->rises > 1
                       ? (double)(own->last_bytes - own->first_bytes) / (double)(own->rises - 1)
                       : (double)own->last_bytes / 2;
    return (kept_share){steps * (double)own->nodes / (double)own->rises,
                        slope > 0 ? steps * slope : 0};
}

typedef struct typical_pass {
    int64_t latency_ns;
    int64_t nodes;
} typical_pass;

static typical_pass median_pass(rows row)
{
    int64_t latencies[MOST_AVERAGED], sizes[MOST_AVERAGED];
    size_t count = 0;
    for (; rows_next(&row); count++) {
        latencies[count] = row_integer(&row, "execute_ns");
        sizes[count] = row_integer(&row, "graph_size");
    }
    if (count == 0)
        return (typical_pass){UNKNOWN, 0};
    qsort(latencies, count, sizeof *latencies, order_integers);
    qsort(sizes, count, sizeof *sizes, order_integers);
    return (typical_pass){latencies[count / 2], sizes[count / 2]};
}

/* Time is put down to the growth only if backward has more nodes to go through. */
void time_backward(finding *found, store *capture, int64_t graph)
{
    int64_t signature = 0, runs = 0, total_ns = 0;
    for (rows row = store_query(capture, "backward_passes", INTEGER(graph)); rows_next(&row);) {
        signature = row_integer(&row, "id");
        runs = row_integer(&row, "runs");
        total_ns = row_integer(&row, "execute_ns");
    }
    int64_t samples = (found->iterations + 3) / 4;
    value limit = INTEGER(samples > 0 && samples < MOST_AVERAGED ? samples : MOST_AVERAGED);
    value begin = INTEGER(found->during.begin_ns), end = INTEGER(found->during.end_ns);
    typical_pass early =
        median_pass(store_query(capture, "early_passes", INTEGER(signature), begin, end, limit));
    typical_pass late =
        median_pass(store_query(capture, "late_passes", INTEGER(signature), begin, end, limit));
    found->first_latency_ns = early.latency_ns;
    found->last_latency_ns = late.latency_ns;
    double lost_ns = (double)total_ns - (double)runs * (double)early.latency_ns;
    if (late.nodes > early.nodes && late.latency_ns > early.latency_ns && lost_ns > 0)
        found->lost_ns = (int64_t)lost_ns;
}
