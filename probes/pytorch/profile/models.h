/* Names modules by walking their models. A model is an outermost module. It keeps none alive.
 * All of this needs the GIL. */
#ifndef GB_PYTORCH_PROFILE_MODELS_H
#define GB_PYTORCH_PROFILE_MODELS_H

#include "probes/cpython/api.h"
#include "probes/pytorch/profile/module_names.h"

/* Returns what identifies the storage of a Python tensor, and its size. For any other object it
 * returns NULL. */
typedef const void *storage_reader(py_object *tensor, uint64_t *bytes);

void models_open(storage_reader *read_storage);

/* Returns the name of a module that is being called, or NULL if it is no part of a model. */
const module_name *name_called_module(py_object *module, bool is_outermost);

/* For a call that module_calls.h did not see: returns the name of the innermost module whose call
 * is on the thread's stack, or NULL. It takes the GIL itself. */
const module_name *name_module_on_stack(void);

#endif
