/* A lock for what is taken a hundred times in a training step, and seldom by two threads at once.
 * It costs half of what a mutex does, since letting go is a plain store. Zero-initialised, it is
 * free. */
#ifndef GB_BASE_SPIN_LOCK_H
#define GB_BASE_SPIN_LOCK_H

#include <stdatomic.h>
#include <stdbool.h>

#include "probes/base/guest.h"

typedef _Atomic bool spin_lock;

static inline bool spin_try_lock(spin_lock *lock)
{
    return !atomic_exchange_explicit(lock, true, memory_order_acquire);
}

GB_COLD void spin_wait_for_lock(spin_lock *lock);

static inline void spin_take_lock(spin_lock *lock)
{
    if (!spin_try_lock(lock))
        spin_wait_for_lock(lock);
}

static inline void spin_unlock(spin_lock *lock)
{
    atomic_store_explicit(lock, false, memory_order_release);
}

#endif
