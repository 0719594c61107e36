#include "report/analysis/autograd/cost.h"

#include <math.h>

enum {
    MOST_AVERAGED = 9
};

/* The first iteration often differs by a node or two, as when a sum starts from 0. */
static double nodes_per_iteration(const period *growth)
{
    double rises = (double)growth->rises, mean = (double)growth->height / rises,
           usual = round(mean);
    double excess = fabs(mean - usual) * rises;
    return usual > 0 && excess <= usual + 0.5 && excess < rises / 4 ? usual : mean;
}

kept_share share_of_growth(const autograd_site *held, const period *growth)
{
    const period *own = period_beside(held->periods[growth->clock], growth);
    if (own == NULL)
        return (kept_share){0};
    double steps = (double)period_iterations_beside(own, growth);
    return (kept_share){steps * nodes_per_iteration(own), steps * period_bytes_per_iteration(own)};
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
