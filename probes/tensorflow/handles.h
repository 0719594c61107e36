/* Finds what we keep about one of TensorFlow's objects, by its address. Lock-free. As with the
 * object itself, no thread may use an address while another adds or removes it. */
#ifndef GB_TENSORFLOW_HANDLES_H
#define GB_TENSORFLOW_HANDLES_H

#include <stdatomic.h>
#include <stdbool.h>

enum {
    TF_HANDLE_BUCKETS = 1024
};

/* Zero-initialised, it is empty. */
typedef struct tf_handles {
    struct tf_handle *_Atomic buckets[TF_HANDLE_BUCKETS];
} tf_handles;

/* Replaces any value that `object` had. Returns false if memory ran out. */
bool tf_handles_put(tf_handles *handles, const void *object, void *value);

/* These return NULL for an object that is not there. */
void *tf_handles_get(tf_handles *handles, const void *object);
void *tf_handles_take(tf_handles *handles, const void *object);

void tf_handles_visit(tf_handles *handles, void (*visit)(void *value));

#endif
