/* The module through which the Python adapters reach the recorder: see host.pyi. */
#ifndef GB_PYTHON_HOST_H
#define GB_PYTHON_HOST_H

#include "probes/cpython/functions.h"

/* Returns a new module, or NULL with an exception set. */
py_object *gb_host_module(void);

#endif
