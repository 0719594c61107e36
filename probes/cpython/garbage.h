/* Tells the Python objects that the program can still reach from those that only await the cycle
 * collector. It reckons as the collector does, but on a table of its own: nothing is freed, and no
 * finalizer runs. It looks at a bounded part of the heap, and takes any reference from outside that
 * part for a live one. So what it calls garbage is garbage, and it may miss some. */
#ifndef GB_CPYTHON_GARBAGE_H
#define GB_CPYTHON_GARBAGE_H

#include <stddef.h>

#include "probes/cpython/api.h"

/* Returns how many of these weak references lead to an object that a collection would spare, or 0
 * if that cannot be found out. Hold no strong reference to an object that may be garbage. */
size_t gb_python_count_reachable(py_object *const *weakrefs, size_t count);

typedef enum gb_standing {
    GB_GARBAGE,
    GB_HELD_FROM_OUTSIDE, /* by an older object, a running frame or C code */
} gb_standing;

/* Calls `visit` with each such object among the `count` newest. It must not allocate in Python. */
void gb_python_visit_newest(size_t count,
                            void (*visit)(py_object *object, gb_standing standing, void *context),
                            void *context);

#endif
