/* Reads from the Python stack on whose behalf TensorFlow is making a trace or a graph. */
#ifndef GB_TENSORFLOW_CALLER_H
#define GB_TENSORFLOW_CALLER_H

#include "probes/cpython/objects.h"

typedef struct tf_caller {
    /* The innermost outside TensorFlow itself, whose own frames differ from a function's first
     * trace to its second. NULL if there are no frames. */
    py_object *frame;
    py_object *options;          /* TensorFlow's TracingOptions, if it is tracing */
    py_object *dataset_function; /* what tf.data was given, if it is tracing that */
    bool is_reducing;            /* and it is for Dataset.reduce */
    bool is_internal;            /* as GB_ROLE_INTERNAL has it */
} tf_caller;

/* Needs a scope, which owns the objects. */
tf_caller tf_caller_read(void);

/* Whether a node is being added to a function's body or to scratch space, which nobody means to run
 * in a session. It takes the GIL. */
bool tf_caller_fills_scratch(void);

bool tf_is_keras_file(const char *file);

#endif
