/* What we ask TensorFlow about a new node. */
#ifndef GB_TENSORFLOW_NODE_H
#define GB_TENSORFLOW_NODE_H

#include "probes/tensorflow/api.h"

/* The variable that `node` assigns or reads, else its first input that is no constant, or NULL. */
TF_Operation *tf_node_target(TF_Operation *node);

/* The bytes of tensor data that `node` embeds in its graph. Overwrites `status`. */
uint64_t tf_node_bytes(TF_Graph *graph, TF_Operation *node, TF_Status *status);

#endif
