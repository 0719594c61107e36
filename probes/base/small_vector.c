#include "probes/base/small_vector.h"

#include <stdlib.h>
#include <string.h>

/* The list is full whenever its count is a power of two. */
bool small_vector_add(small_vector *list, void *item)
{
    uint32_t count = list->count;
    if (count >= SMALL_VECTOR_INLINE && (count & (count - 1)) == 0) {
        void **larger = realloc(count > SMALL_VECTOR_INLINE ? list->heap_items : NULL,
                                sizeof *larger * 2 * count);
        if (larger == NULL)
            return false;
        if (count == SMALL_VECTOR_INLINE)
            memcpy(larger, list->inline_items, sizeof list->inline_items);
        list->heap_items = larger;
    }
    list->count++;
    small_vector_items(list)[count] = item;
    return true;
}

void small_vector_clear(small_vector *list)
{
    if (list->count > SMALL_VECTOR_INLINE)
        free(list->heap_items);
    list->count = 0;
}
