#include "probes/base/small_vector.h"

#include <stdlib.h>
#include <string.h>

/* The list is full whenever its count is a power of two. */
GB_COLD static bool make_room(small_vector *list)
{
    GB_KEEP_ERRNO;
    uint32_t count = list->count;
    if ((count & (count - 1)) != 0)
        return true;
    void **larger =
        realloc(count > SMALL_VECTOR_INLINE ? list->heap_items : NULL, sizeof *larger * 2 * count);
    if (larger == NULL)
        return false;
    if (count == SMALL_VECTOR_INLINE)
        memcpy(larger, list->inline_items, sizeof list->inline_items);
    list->heap_items = larger;
    return true;
}

bool small_vector_add(small_vector *list, void *item)
{
    uint32_t count = list->count;
    if (count >= SMALL_VECTOR_INLINE && !make_room(list))
        return false;
    list->count = count + 1;
    small_vector_items(list)[count] = item;
    return true;
}

GB_COLD static void free_items(small_vector *list)
{
    GB_KEEP_ERRNO;
    free(list->heap_items);
}

void small_vector_clear(small_vector *list)
{
    if (list->count > SMALL_VECTOR_INLINE)
        free_items(list);
    list->count = 0;
}
