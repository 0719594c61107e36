/* Sees modules being called, by replacing the call slot of their classes. Python code cannot see
 * that slot, and gets no extra frame. All of this needs an open py_scope. */
#ifndef GB_PYTORCH_PROFILE_MODULE_CALLS_H
#define GB_PYTORCH_PROFILE_MODULE_CALLS_H

#include "probes/cpython/functions.h"

/* What the slot held. It is the same for every class that is written in Python. */
extern py_function *real_module_call;

/* Has `replacement` called instead, for every subclass of nn.Module that exists now. Returns false
 * if this Python's types are not as we know them. */
bool module_calls_open(py_function *replacement);

/* For a class that has been defined since, or whose __call__ has been assigned. */
void module_calls_watch(py_object *class);

bool is_module(py_object *object);

#endif
