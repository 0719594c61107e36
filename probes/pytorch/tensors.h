/* Tells the holder search about PyTorch's tensors. Needs the GIL, and takes the node table's lock.
 */
#ifndef GB_PYTORCH_TENSORS_H
#define GB_PYTORCH_TENSORS_H

#include "probes/holders/walk.h"
#include "probes/pytorch/node_table.h"

/* A tensor_reader. */
bool read_torch_tensor(py_object *object, tensor_facts *facts);

/* These need the lock. Each returns NULL if what the facts were read from has gone since. */
node *node_of_tensor(const tensor_facts *facts);
storage *storage_of_tensor(const tensor_facts *facts);

#endif
