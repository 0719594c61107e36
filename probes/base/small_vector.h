/* A list of pointers that is usually so short that it needs no allocation. */
#ifndef GB_PYTORCH_FEW_H
#define GB_PYTORCH_FEW_H

#include <stdbool.h>
#include <stdint.h>

enum {
    FEW_NEAR = 2
};

/* Zero-initialised, it is empty. */
typedef struct few {
    uint32_t count;
    union {
        void *near[FEW_NEAR];
        void **far;
    };
} few;

static inline void **few_items(few *list)
{
    return list->count <= FEW_NEAR ? list->near : list->far;
}

/* Returns false if memory ran out. */
bool few_add(few *list, void *item);

void few_clear(few *list);

#endif
