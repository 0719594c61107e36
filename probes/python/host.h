/* The module through which the shim's Python code reaches the recorder: see host.pyi. */
#ifndef GB_SHIM_HOST_H
#define GB_SHIM_HOST_H

#include "probes/cpython/functions.h"
#include "probes/recorder/builds.h"

/* Returns a new module, or NULL with an exception set. */
py_object *gb_host_module(void);

/* `runtime` is a value of Runtime in events.py. */
gb_builder *gb_shim_builder(uint64_t runtime);

#endif
