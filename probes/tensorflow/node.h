/* What we ask TensorFlow about a node. */
#ifndef GB_TENSORFLOW_NODE_H
#define GB_TENSORFLOW_NODE_H

#include "probes/tensorflow/api.h"

enum {
    TF_MOST_CONTROLS = 32
};

typedef struct tf_controls {
    TF_Operation *nodes[TF_MOST_CONTROLS];
    int count;
} tf_controls;

/* These two take NULL, which is of no type and has no control inputs. */
bool tf_node_is(TF_Operation *node, const char *type);
tf_controls tf_node_controls(TF_Operation *node);

/* Returns NULL if there is no such input. */
TF_Operation *tf_node_input(TF_Operation *node, int index);

/* The size of a tensor with every element written out, with unknown sizes taken as 1. It is 0 if
 * the rank is unknown or the elements vary in size. Overwrites `status`. */
uint64_t tf_output_bytes(TF_Graph *graph, TF_Output output, TF_Status *status);

/* The variable that `node` assigns or reads, else its first input that is no constant, or the first
 * member of a group, or NULL. */
TF_Operation *tf_node_target(TF_Operation *node);

/* The bytes of tensor data that `node` embeds in its graph. Overwrites `status`. */
uint64_t tf_node_bytes(TF_Graph *graph, TF_Operation *node, TF_Status *status);

#endif
