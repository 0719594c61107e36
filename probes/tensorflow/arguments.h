/* Says which argument made a tf.function trace again, by comparing the latest keys of its cache.
 * A key has the shapes and dtypes of tensors and the values of Python scalars, but no tensor data.
 */
#ifndef GB_TENSORFLOW_ARGUMENTS_H
#define GB_TENSORFLOW_ARGUMENTS_H

#include "probes/cpython/objects.h"
#include "probes/recorder/builds.h"

/* Room for the texts that a cause points to. */
typedef struct tf_cause_texts {
    char subject[48];
    char detail[256];
} tf_cause_texts;

/* Sets the change and the cause of `build`. `keys` lists the cache's (context, FunctionType) pairs,
 * the new one last. There is no change for the trace that a function gets for having made
 * variables, or for one that relaxes a shape. Needs a scope. */
void tf_explain_retrace(py_object *keys, gb_build *build, tf_cause_texts *texts);

#endif
