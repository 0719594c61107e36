/* A list of pointers that is usually so short that it needs no allocation. */
#ifndef GB_BASE_SMALL_VECTOR_H
#define GB_BASE_SMALL_VECTOR_H

#include <stdbool.h>
#include <stdint.h>

#include "probes/base/guest.h"

enum {
    SMALL_VECTOR_INLINE = 2
};

/* Zero-initialised, it is empty. */
typedef struct small_vector {
    uint32_t count;
    union {
        void *inline_items[SMALL_VECTOR_INLINE];
        void **heap_items;
    };
} small_vector;

static inline void **small_vector_items(small_vector *list)
{
    return gb_likely(list->count <= SMALL_VECTOR_INLINE) ? list->inline_items : list->heap_items;
}

/* Returns false if memory ran out. */
bool small_vector_add(small_vector *list, void *item);

void small_vector_clear(small_vector *list);

#endif
