/* Walks from the program's variables to the tensors that they lead to, breadth first. The result is
 * a tree, in which a tensor may occur several times and anything else once.
 *
 * A walk borrows every reference. So it needs the GIL throughout, and nothing may free an object or
 * run the cycle collector until it is over. It is bounded: it has a budget, and of a large
 * container it reads only the ends. */
#ifndef GB_HOLDERS_WALK_H
#define GB_HOLDERS_WALK_H

#include "probes/base/index.h"
#include "probes/base/vector.h"
#include "probes/cpython/referents.h"
#include "probes/recorder/recorder.h"

/* What a runtime knows of a tensor. */
typedef struct tensor_facts {
    uint64_t number; /* higher for a newer tensor. 0 unless its site's tensors are piling up. */
    uint64_t step;   /* the same for tensors of one step, or 0 if that is unknown */
    gb_site site;
    gb_tensor_form form;
    bool has_graph;
    bool is_backpropagated;
    bool is_used; /* by another node */
    bool is_parameter;
    const void *node; /* these two are the runtime's own */
    const void *storage;
} tensor_facts;

/* Returns false if the object is no tensor. It must not allocate in Python. */
typedef bool tensor_reader(py_object *object, tensor_facts *facts);

/* Where a walk started: a frame's variable or globals, a module, a class, or something nameless. */
typedef struct walk_root {
    py_object *frame; /* or NULL */
    int slot;         /* of the variable, or one of those below */
    bool is_library;  /* a library's name, and not the user's */
    bool is_in_call;  /* a variable inside a call of a library or of an nn.Module */
} walk_root;

enum {
    ROOT_GLOBALS = -1,
    ROOT_MODULE_OR_CLASS = -2,
    ROOT_NAMELESS = -3,
};

/* These refer to each other by index. Entry 0 stands for none. A parent comes before its children.
 */
typedef struct walk_entry {
    py_object *object;
    uint32_t parent;
    uint32_t root;
    uint32_t tensor;    /* one more than its index in `tensors`, or 0 */
    bool is_sampled;    /* some of its referents have not been read */
    bool has_tensors;   /* somewhere below it */
    bool has_parameter; /* as a referent. An optimizer's state does. */
} walk_entry;

typedef VECTOR(py_object *) object_list;

/* Zero-initialise it, but for `read`. */
typedef struct walk {
    tensor_reader *read;
    VECTOR(walk_entry) entries;
    VECTOR(tensor_facts) tensors;
    VECTOR(walk_root) roots;
    object_list namespaces; /* the modules and classes that it has met, and not entered */
    word_index seen;
    bool skips_code;  /* functions, descriptors and the like, of which libraries are full */
    size_t expanded;  /* how many of the entries have been */
    uint32_t current; /* the one that is being expanded */
    size_t cost;      /* so far, in about the time that one object takes */
} walk;

void walk_add_root(walk *tree, py_object *object, walk_root root);

/* Goes on from the roots until the budget is spent, and then gives the rest up. */
void walk_run(walk *tree, size_t budget);

/* Reads far more of the sampled containers: of all, or of those that lead to tensors. */
void walk_widen(walk *tree, bool all, size_t budget);

/* Whether a container with tensors is too large to have been read whole. */
bool walk_has_missed_tensors(const walk *tree);

/* NULL unless the entry is a tensor that may be part of a pile. */
static inline const tensor_facts *walk_tensor(const walk *tree, size_t entry)
{
    uint32_t tensor = tree->entries.items[entry].tensor;
    return tensor != 0 ? &tree->tensors.items[tensor - 1] : NULL;
}

void walk_free(walk *tree);

#endif
