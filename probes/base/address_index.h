/* Finds entries by the address of what they describe. It is for millions of entries that come and
 * go at every op, where index.h would miss the processor's caches. The caller does the locking. */
#ifndef GB_BASE_ADDRESS_INDEX_H
#define GB_BASE_ADDRESS_INDEX_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* An entry starts with this. */
typedef struct address_link {
    const void *address;
    struct address_link *next;
} address_link;

/* Zero-initialised, it is empty. */
typedef struct address_index {
    uintptr_t *buckets;
    size_t bucket_count;
    size_t count;
} address_index;

/* These return the entry, or NULL. */
void *address_index_get(const address_index *index, const void *address);
void *address_index_take(address_index *index, const void *address);

/* The address must not be there yet. Returns false if memory ran out. */
bool address_index_add(address_index *index, void *entry, const void *address);

/* Hands every entry to `drop`, which may overwrite it, and leaves the index empty. */
void address_index_clear(address_index *index, void (*drop)(void *entry));

#endif
