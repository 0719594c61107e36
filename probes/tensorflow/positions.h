/* Maps the nodes of one graph to their positions in it. Not for two threads at once. */
#ifndef GB_TENSORFLOW_POSITIONS_H
#define GB_TENSORFLOW_POSITIONS_H

#include "probes/tensorflow/api.h"

/* Zero-initialised, it is empty. */
typedef struct tf_positions {
    struct tf_position *slots;
    size_t capacity;
    size_t count;
} tf_positions;

/* Returns false if memory ran out. */
bool tf_positions_add(tf_positions *positions, const TF_Operation *node, uint64_t position);

/* Returns 0 for NULL, or for a node that was not added. */
uint64_t tf_positions_find(const tf_positions *positions, const TF_Operation *node);

void tf_positions_free(tf_positions *positions);

#endif
