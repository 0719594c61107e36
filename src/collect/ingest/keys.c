#include "src/collect/ingest/keys.h"

void keys_init(key_table *keys, store *capture)
{
    *keys = (key_table){.capture = capture, .has_forgotten = store_do(capture, "has_keys") != 0};
}

static int64_t remember(key_table *keys, uint64_t scoped, int64_t row)
{
    if (keys->rows.count >= MOST_KEYS_IN_MEMORY) {
        map_free(&keys->rows);
        keys->has_forgotten = true;
    }
    map_put(&keys->rows, scoped, row);
    return row;
}

int64_t keys_find(key_table *keys, int64_t process, uint64_t key)
{
    uint64_t scoped = key_pair((uint64_t)process, key);
    int64_t row = map_get(&keys->rows, scoped);
    if (row != 0 || !keys->has_forgotten)
        return row;
    return remember(keys, scoped, store_do(keys->capture, "find_key", INTEGER(scoped)));
}

int64_t keys_add(key_table *keys, int64_t process, uint64_t key, int64_t row)
{
    uint64_t scoped = key_pair((uint64_t)process, key);
    if (row != 0)
        store_do(keys->capture, "add_key", INTEGER(scoped), INTEGER(row));
    return remember(keys, scoped, row);
}
