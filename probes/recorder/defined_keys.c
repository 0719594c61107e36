#include "probes/recorder/defined_keys.h"

#include <pthread.h>
#include <stdatomic.h>

#include "probes/base/guest.h"
#include "probes/spool/hash.h"

enum {
    BUCKETS = 1 << 13,
    WAYS = 8, /* one cache line */
};

static _Alignas(64) _Atomic uint64_t buckets[BUCKETS][WAYS];
static _Atomic unsigned evictions;

/* Changing the salt forgets every key without touching the table. */
static _Atomic uint64_t salt;

void gb_forget_defined_keys(void)
{
    salt = gb_hash(salt, 1);
}

__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, gb_forget_defined_keys);
}

GB_HOT bool gb_is_defined(uint64_t key)
{
    key ^= salt;
    _Atomic uint64_t *bucket = buckets[key % BUCKETS];
    for (int way = 0; way < WAYS; way++)
        if (atomic_load_explicit(&bucket[way], memory_order_acquire) == key)
            return true;
    return false;
}

void gb_mark_defined(uint64_t key)
{
    key ^= salt;
    _Atomic uint64_t *bucket = buckets[key % BUCKETS];
    for (int way = 0; way < WAYS; way++) {
        uint64_t empty = 0;
        if (atomic_compare_exchange_strong(&bucket[way], &empty, key))
            return;
    }
    bucket[evictions++ % WAYS] = key;
}
