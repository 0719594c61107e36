#include "probes/base/small_vector.h"

#include <stdlib.h>
#include <string.h>

/* The list is full whenever its count is a power of two. */
bool few_add(few *list, void *item)
{
    uint32_t count = list->count;
    if (count >= FEW_NEAR && (count & (count - 1)) == 0) {
        void **larger = realloc(count > FEW_NEAR ? list->far : NULL, sizeof *larger * 2 * count);
        if (larger == NULL)
            return false;
        if (count == FEW_NEAR)
            memcpy(larger, list->near, sizeof list->near);
        list->far = larger;
    }
    list->count++;
    few_items(list)[count] = item;
    return true;
}

void few_clear(few *list)
{
    if (list->count > FEW_NEAR)
        free(list->far);
    list->count = 0;
}
