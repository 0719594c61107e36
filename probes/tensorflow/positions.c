#include "probes/tensorflow/positions.h"

#include <stdlib.h>

#include "probes/spool/hash.h"

enum {
    FIRST_CAPACITY = 64
};

typedef struct tf_position {
    const TF_Operation *node;
    uint64_t position;
} tf_position;

/* Returns the node's slot, or the empty one where it belongs. */
static tf_position *find_slot(const tf_positions *positions, const TF_Operation *node)
{
    size_t mask = positions->capacity - 1;
    size_t index = gb_hash(0, (uintptr_t)node) & mask;
    while (positions->slots[index].node != NULL && positions->slots[index].node != node)
        index = (index + 1) & mask;
    return &positions->slots[index];
}

static bool grow(tf_positions *positions)
{
    tf_positions old = *positions, larger = old;
    larger.capacity = old.capacity > 0 ? 2 * old.capacity : FIRST_CAPACITY;
    larger.slots = calloc(larger.capacity, sizeof *larger.slots);
    if (larger.slots == NULL)
        return false;
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i].node != NULL)
            *find_slot(&larger, old.slots[i].node) = old.slots[i];
    *positions = larger;
    free(old.slots);
    return true;
}

bool tf_positions_add(tf_positions *positions, const TF_Operation *node, uint64_t position)
{
    if (2 * positions->count >= positions->capacity && !grow(positions))
        return false;
    *find_slot(positions, node) = (tf_position){node, position};
    positions->count++;
    return true;
}

uint64_t tf_positions_find(const tf_positions *positions, const TF_Operation *node)
{
    return positions->capacity > 0 ? find_slot(positions, node)->position : 0;
}

void tf_positions_free(tf_positions *positions)
{
    free(positions->slots);
    *positions = (tf_positions){0};
}
