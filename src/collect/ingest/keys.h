/* Maps the spool's keys to the rows that they became. The capture holds the whole map until it is
 * complete, so that another collector can carry on where a killed one stopped, and so that memory
 * need hold only part of it. */
#ifndef SRC_COLLECT_INGEST_KEYS_H
#define SRC_COLLECT_INGEST_KEYS_H

#include "report/base/map.h"
#include "report/store/store.h"

typedef struct key_table {
    store *capture;
    map rows;
    bool has_forgotten; /* the capture has keys that `rows` lacks */
} key_table;

/* The scope of keys that come from content, and so mean the same in every process. */
enum {
    ANY_PROCESS = 0
};

enum {
    MOST_KEYS_IN_MEMORY = 750 * 1000 /* 16 MB */
};

void keys_init(key_table *keys, store *capture);

/* Returns 0 for a key that has no row. */
int64_t keys_find(key_table *keys, int64_t process, uint64_t key);

/* Records that the key became `row`, and returns `row`. */
int64_t keys_add(key_table *keys, int64_t process, uint64_t key, int64_t row);

#endif
