/* A sum that one thread at a time changes, under a lock, and that any thread may read without it.
 * That needs no atomic addition, which would stall the processor. */
#ifndef GB_BASE_COUNTER_H
#define GB_BASE_COUNTER_H

#include <stdatomic.h>
#include <stdint.h>

typedef struct counter {
    _Atomic uint64_t value;
} counter;

static inline uint64_t counter_read(const counter *sum)
{
    return atomic_load_explicit(&sum->value, memory_order_relaxed);
}

/* Returns the new value. Add the negation to subtract. */
static inline uint64_t counter_add(counter *sum, uint64_t amount)
{
    uint64_t value = counter_read(sum) + amount;
    atomic_store_explicit(&sum->value, value, memory_order_relaxed);
    return value;
}

#endif
