/* A hash map from non-zero words to non-zero words, such as addresses. Unlike handles.h, it grows,
 * and the caller does the locking. */
#ifndef GB_BASE_INDEX_H
#define GB_BASE_INDEX_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Zero-initialised, it is empty. Free its `slots`. */
typedef struct word_index {
    struct index_slot {
        uintptr_t key;
        void *value;
    } * slots;
    size_t mask; /* one less than the number of slots */
    size_t count;
} word_index;

/* These return NULL for a key that is not there, as 0 never is. */
void *index_get(const word_index *index, uintptr_t key);
void *index_take(word_index *index, uintptr_t key);

/* Returns false if memory ran out. */
bool index_put(word_index *index, uintptr_t key, void *value);

#endif
