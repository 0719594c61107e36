/* A hash map from 64-bit keys to non-zero integers, such as row ids or indexes plus one. */
#ifndef REPORT_BASE_MAP_H
#define REPORT_BASE_MAP_H

#include <stddef.h>
#include <stdint.h>

/* Zero-initialised, a map is empty. */
typedef struct map {
    struct map_slot *slots;
    size_t capacity;
    size_t count;
} map;

/* Returns 0 for a key that is not there. */
int64_t map_get(const map *table, uint64_t key);

void map_put(map *table, uint64_t key, int64_t value);
void map_free(map *table);

/* These hash several values into one key. Finding ids and capture digests come from them, so their
 * results must never change. */
uint64_t key_pair(uint64_t first, uint64_t second);
uint64_t key_text(uint64_t first, const char *text); /* NULL is like "" */

#endif
