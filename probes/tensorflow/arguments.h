/* Says which argument made a tf.function trace again, by comparing the latest keys of its cache.
 * A key has the shapes and dtypes of tensors and the values of Python scalars, but no tensor data.
 */
#ifndef GB_TENSORFLOW_ARGUMENTS_H
#define GB_TENSORFLOW_ARGUMENTS_H

#include "probes/cpython/objects.h"
#include "probes/spool/format.h"

enum {
    TF_CAUSE_SIZE = 512
};

/* `keys` lists the cache's (context, FunctionType) pairs, the new one last. Returns GB_CHANGE_NONE
 * for the trace that a function gets for having made variables, and for one that relaxes a shape.
 * Needs a scope. */
gb_build_change tf_explain_retrace(py_object *keys, const char *function,
                                   char cause[static TF_CAUSE_SIZE]);

#endif
