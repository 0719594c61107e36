/* The index of PyTorch's nodes and storages, with entries from a slab cache, against a plain array.
 */
#include <stdlib.h>

#include "probes/base/address_index.h"
#include "probes/base/slab.h"
#include "tests/unit/unit.h"

enum {
    ADDRESSES = 5000,
    CHANGES = 100 * 1000,
};

typedef struct entry {
    address_link link;
    size_t number;
} entry;

/* As from a NumPy array of bytes, malloc, CUDA's allocator, and mmap. */
static const size_t strides[] = {1, 64, 512, 4096, 2 << 20};

static size_t dropped;

static void drop(void *old)
{
    dropped += ((entry *)old)->number;
    *(entry *)old = (entry){0};
}

TEST_EACH(it_finds_what_was_added_and_not_taken, strides)
{
    address_index index = {0};
    slab_cache spare = {0};
    entry *expected[ADDRESSES] = {0};
    size_t sum = 0, faults = 0;
    unsigned seed = 1;
    for (int change = 0; change < CHANGES; change++) {
        size_t number = (size_t)rand_r(&seed) % ADDRESSES;
        const void *address = (const void *)(UINT64_C(0x7f0000000040) + number * strides[_i]);
        entry *known = expected[number];
        faults += address_index_get(&index, address) != known;
        if (rand_r(&seed) % 3 == 0) {
            faults += address_index_take(&index, address) != known;
            expected[number] = NULL;
            if (known != NULL) {
                sum -= known->number;
                slab_give_back(&spare, known);
            }
        } else if (known == NULL) {
            entry *added = expected[number] = slab_take(&spare, sizeof *added);
            faults += added->link.address != NULL || added->link.next != NULL || added->number != 0;
            faults += !address_index_add(&index, added, address);
            added->number = number;
            sum += number;
        }
    }
    ck_assert_uint_eq(faults, 0);
    ck_assert_uint_gt(index.count, ADDRESSES / 2);
    ck_assert_ptr_null(address_index_get(&index, NULL));
    dropped = 0;
    address_index_clear(&index, drop);
    ck_assert_uint_eq(dropped, sum);
    ck_assert_uint_eq(index.count, 0);
}
