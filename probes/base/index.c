#include "probes/base/index.h"

#include <stdlib.h>

#include "probes/base/guest.h"
#include "probes/spool/hash.h"

enum {
    FIRST_SLOTS = 64
};

/* Fibonacci hashing: the product's upper half depends on all of an address's lower bits. */
static size_t home_of(const word_index *index, uintptr_t key)
{
    return (key * GB_HASH_FACTOR >> 32) & index->mask;
}

static struct index_slot *slot_for(const word_index *index, uintptr_t key)
{
    size_t at = home_of(index, key);
    while (gb_unlikely(index->slots[at].key != key) && index->slots[at].key != 0)
        at = (at + 1) & index->mask;
    return &index->slots[at];
}

void *index_get(const word_index *index, uintptr_t key)
{
    return index->slots != NULL ? slot_for(index, key)->value : NULL;
}

GB_COLD static bool grow(word_index *index)
{
    GB_KEEP_ERRNO;
    size_t before = index->slots != NULL ? index->mask + 1 : 0;
    size_t after = before > 0 ? 2 * before : FIRST_SLOTS;
    word_index larger = {calloc(after, sizeof *larger.slots), after - 1, index->count};
    if (larger.slots == NULL)
        return false;
    for (size_t i = 0; i < before; i++)
        if (index->slots[i].key != 0)
            *slot_for(&larger, index->slots[i].key) = index->slots[i];
    free(index->slots);
    *index = larger;
    return true;
}

bool index_put(word_index *index, uintptr_t key, void *value)
{
    if (2 * index->count >= index->mask && !grow(index))
        return false;
    struct index_slot *slot = slot_for(index, key);
    index->count += slot->key == 0;
    *slot = (struct index_slot){key, value};
    return true;
}

/* Later entries move back into the hole, so that no tombstones pile up. */
void *index_take(word_index *index, uintptr_t key)
{
    struct index_slot *slots = index->slots, *found = slots != NULL ? slot_for(index, key) : NULL;
    if (found == NULL || found->key == 0)
        return NULL;
    void *value = found->value;
    size_t mask = index->mask, hole = (size_t)(found - slots);
    for (size_t at = (hole + 1) & mask; slots[at].key != 0; at = (at + 1) & mask)
        if (((at - home_of(index, slots[at].key)) & mask) >= ((at - hole) & mask)) {
            slots[hole] = slots[at];
            hole = at;
        }
    slots[hole] = (struct index_slot){0};
    index->count--;
    return value;
}
