/* A growing array. The probe must outlive a failed allocation, so adding can fail. */
#ifndef GB_BASE_VECTOR_H
#define GB_BASE_VECTOR_H

#include <stdbool.h>
#include <stdlib.h>

/* Zero-initialised, it is empty. Free its `items`. */
#define VECTOR(type)     \
    struct {             \
        type *items;     \
        size_t count;    \
        size_t capacity; \
    }

static inline void *vector_grow(void *items, size_t *capacity, size_t item_size)
{
    size_t wanted = 2 * *capacity + 16;
    void *larger = realloc(items, wanted * item_size);
    *capacity = larger != NULL ? wanted : *capacity;
    return larger != NULL ? larger : items;
}

/* Appends an item with that initialiser. Returns its address, or NULL if memory ran out. */
#define vector_add(vector, ...)                                                                  \
    __extension__({                                                                              \
        __typeof__(*(vector).items) added_item = __VA_ARGS__, *added_place = NULL;               \
        if ((vector).count == (vector).capacity)                                                 \
            (vector).items = vector_grow((vector).items, &(vector).capacity, sizeof added_item); \
        if ((vector).count < (vector).capacity)                                                  \
            *(added_place = &(vector).items[(vector).count++]) = added_item;                     \
        added_place;                                                                             \
    })

#define vector_each(item, vector)                            \
    for (__typeof__(*(vector).items) *item = (vector).items; \
         item < (vector).items + (vector).count; item++)

#endif
