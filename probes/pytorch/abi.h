/* All that we assume about PyTorch's objects. They are C++ internals, so nothing here is used
 * before the self-test has tried it on the same build. */
#ifndef GB_PYTORCH_ABI_H
#define GB_PYTORCH_ABI_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "probes/cpython/api.h"

#define TORCH_SET_EDGE "_ZN5torch8autograd4impl17set_gradient_edgeERKN2at6TensorENS0_4EdgeE"
#define TORCH_SEQUENCE_NUMBER "_ZN2at15sequence_number4peekEv"
#define TORCH_NODE_TYPE "N5torch8autograd4NodeE"

typedef struct torch_node torch_node;
typedef struct torch_tensor torch_tensor; /* a TensorImpl. An at::Tensor is a pointer to one. */

/* A std::vector. Being larger than two words, it is returned as C++ returns one. */
typedef struct torch_vector {
    const char *begin;
    const char *end;
    const char *limit;
} torch_vector;

typedef struct node_type {
    const void *vtable;
    void (*destructors[2])(torch_node *node);
    bool is_leaf; /* AccumulateGrad, which stands for a parameter and is not counted */
    bool is_cast; /* to another type or device */
    bool is_copy_slices;
    bool is_clone;
    char name[64];
} node_type;

/* Learns which layout the loaded library has. `on_death` will be called before a node of any type
 * that torch_type_of has seen is destroyed. Returns false if the library is not as we know it. */
bool torch_learn_layout(void (*on_death)(const torch_node *node));

/* Returns NULL if the node's death cannot be watched. Not for two threads at once. */
const node_type *torch_type_of(const torch_node *node);

const torch_vector *torch_inputs(const torch_node *node);

/* An Edge starts with its node, which may be NULL. */
typedef const torch_node *const *torch_edge;
torch_edge torch_next_edge(torch_edge edge);

#define each_edge(edge, edges)                                                           \
    for (torch_edge edge = (torch_edge)(edges)->begin; edge != (torch_edge)(edges)->end; \
         edge = torch_next_edge(edge))

size_t torch_edge_count(const torch_vector *edges);
const torch_node *torch_edge_at(const torch_vector *edges, size_t index); /* may be NULL */

/* Returns the address of the storage's memory, or NULL. Meta, fake and sparse tensors have none,
 * nor has one that wraps others, as a DTensor does. */
const void *torch_storage(const torch_tensor *tensor, uint64_t *bytes);

/* Whether it has a size and no memory. A DTensor, which wraps a real one, does too. */
bool torch_is_fake(const torch_tensor *tensor);

/* Returns NULL unless the Python object is a tensor. Needs the GIL. */
const torch_tensor *torch_unwrap(const py_object *object);

/* Unlike Python's grad_fn, it makes no node for a view whose base has changed. May be NULL. */
const torch_node *torch_grad_fn(const torch_tensor *tensor);

/* Only for a plain tensor with a storage. Returns -1 if it is not known. */
int64_t torch_element_count(const torch_tensor *tensor);

#endif
