/* Remembers the traces of one piece of code at one site, by weak references, so as to say how many
 * of them the program holds on to. Everything here needs a scope: the GIL is the lock. */
#ifndef GB_TENSORFLOW_LINEAGE_H
#define GB_TENSORFLOW_LINEAGE_H

#include "probes/cpython/objects.h"
#include "probes/recorder/recorder.h"

typedef struct tf_lineage {
    uint64_t functions; /* the tf.function objects that began here; the caller counts them */
    uint64_t traces;
    py_object *owner;
    py_object **survivors;
    size_t survivor_count;
    bool is_counting;
    bool was_mostly_held; /* at the last count */
} tf_lineage;

/* Lives as long as the process. NULL if memory ran out. */
tf_lineage *tf_lineage_of(gb_site site, uint64_t code);

/* Notes whose the new function is, or NULL. Returns whether the last one was that object's too. */
bool tf_lineage_swap_owner(tf_lineage *lineage, py_object *owner);

/* Notes a new trace by its FuncGraph, which a registered gradient can pin after its function has
 * gone. Returns gb_build's `held`, which is counted only now and then. */
uint64_t tf_lineage_add(tf_lineage *lineage, py_object *graph);

#endif
