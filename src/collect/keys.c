#include "src/collect/keys.h"

void keys_load(key_book *keys, store *capture)
{
    *keys = (key_book){.capture = capture};
    for (rows row = store_query(capture, "all_keys"); rows_next(&row);)
        map_put(&keys->rows, (uint64_t)row_integer(&row, "key"), row_integer(&row, "id"));
}

int64_t keys_find(const key_book *keys, int64_t process, uint64_t key)
{
    return map_get(&keys->rows, key_pair((uint64_t)process, key));
}

int64_t keys_add(key_book *keys, int64_t process, uint64_t key, int64_t row)
{
    uint64_t scoped = key_pair((uint64_t)process, key);
    map_put(&keys->rows, scoped, row);
    store_do(keys->capture, "add_key", INTEGER(scoped), INTEGER(row));
    return row;
}
