/* Finds modules on the calling thread's Python stack. It is slow, and needs an open py_scope. */
#ifndef GB_PYTORCH_PROFILE_MODULE_FRAMES_H
#define GB_PYTORCH_PROFILE_MODULE_FRAMES_H

#include "probes/cpython/api.h"

/* Either may be NULL. */
typedef struct stack_modules {
    py_object *innermost_called;
    py_object *outermost; /* the `self` of any method; before Python 3.11, only of a call */
} stack_modules;

stack_modules modules_on_stack(void);

#endif
