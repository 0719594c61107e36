/* Tells the Python objects that the program can still reach from those that only await the cycle
 * collector. It reckons as the collector does, but on a table of its own: nothing is freed, and no
 * finalizer runs. That takes a pass over the whole heap, so do it seldom. */
#ifndef GB_CPYTHON_GARBAGE_H
#define GB_CPYTHON_GARBAGE_H

#include <stddef.h>

#include "probes/cpython/api.h"

/* Returns how many of these weak references lead to an object that a collection would spare, or 0
 * if that cannot be found out. Hold no strong reference to an object that may be garbage. */
size_t gb_python_count_reachable(py_object *const *weakrefs, size_t count);

/* Calls `visit`, which must not allocate in Python, with each object that a collection would free.
 */
void gb_python_visit_garbage(void (*visit)(const py_object *garbage, void *context), void *context);

#endif
