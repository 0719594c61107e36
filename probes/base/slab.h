/* Memory for many small entries of one size. It is faster than malloc, and keeps our entries out
 * from between the job's own. It gives nothing back to the system. The caller does the locking. */
#ifndef GB_BASE_SLAB_H
#define GB_BASE_SLAB_H

#include <stddef.h>

/* Zero-initialised, it is empty. */
typedef struct slab_cache {
    struct spare_entry *spare;
} slab_cache;

/* `size` is the same each time, and a multiple of 8. Returns zeros, or NULL if memory ran out. */
void *slab_take(slab_cache *from, size_t size);

/* Overwrites the entry's first word. */
void slab_give_back(slab_cache *to, void *entry);

#endif
