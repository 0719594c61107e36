/* Rounds latencies for the table `block_latencies`. The rounding is part of the capture's
 * format. */
#ifndef REPORT_STORE_LATENCY_H
#define REPORT_STORE_LATENCY_H

#include <stdint.h>

enum {
    LATENCY_BITS = 7
};

/* Keeps the highest bits, and takes the middle of what the others could be. The result is within
 * 0.8%, and between the same powers of two. */
static inline int64_t latency_rounded(int64_t latency_ns)
{
    if (latency_ns < 1 << LATENCY_BITS)
        return latency_ns > 0 ? latency_ns : 0;
    int dropped = 64 - __builtin_clzll((uint64_t)latency_ns) - LATENCY_BITS;
    return (latency_ns >> dropped << 1 | 1) << (dropped - 1);
}

#endif
