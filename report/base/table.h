/* An array whose elements are also found by a 64-bit key. */
#ifndef REPORT_BASE_TABLE_H
#define REPORT_BASE_TABLE_H

#include "report/base/map.h"
#include "report/base/memory.h"

/* Zero-initialised, it is empty. `each` visits the elements in the order of their making. */
#define TABLE(type)   \
    struct {          \
        type *items;  \
        size_t count; \
        map numbers;  \
    }

/* Returns the element with this key, or NULL. The pointer is good until the table grows. */
#define table_find(table, key)                                             \
    __extension__({                                                        \
        int64_t found_number = map_get(&(table).numbers, (uint64_t)(key)); \
        found_number != 0 ? &(table).items[found_number - 1] : NULL;       \
    })

/* Like table_find, but first makes a missing element from the initialiser that follows `key`. */
#define table_get(table, key, ...)                                                                 \
    __extension__({                                                                                \
        uint64_t wanted_key = (uint64_t)(key);                                                     \
        int64_t wanted_number = (table).items != NULL ? map_get(&(table).numbers, wanted_key) : 0; \
        if (wanted_number == 0) {                                                                  \
            push(table, __VA_ARGS__);                                                              \
            wanted_number = (int64_t)(table).count;                                                \
            map_put(&(table).numbers, wanted_key, wanted_number);                                  \
        }                                                                                          \
        &(table).items[wanted_number - 1];                                                         \
    })

#define table_free(table) (free((table).items), map_free(&(table).numbers))

/* Empties the table, which can then be used again. */
#define table_clear(table) (table_free(table), (table).items = NULL, (table).count = 0)

#endif
