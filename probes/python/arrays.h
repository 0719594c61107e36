/* Records the samples that jax/arrays.py takes of JAX's live arrays, and seeks their holders. All
 * of it needs the GIL. */
#ifndef GB_PYTHON_ARRAYS_H
#define GB_PYTHON_ARRAYS_H

#include "probes/cpython/functions.h"

/* A call of a jitted function has returned. No exception may be set. */
void arrays_count_call(void);

/* host.pyi describes these. */
py_function gb_host_sample_with, gb_host_last_sample, gb_host_array_bytes, gb_host_site_bytes,
    gb_host_site_pile;

#endif
