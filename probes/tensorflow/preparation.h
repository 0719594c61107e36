/* Times what TensorFlow does before it can execute a run, which is most of what bloat costs:
 * copying new nodes into the session, and planning for fetches that it has not seen. */
#ifndef GB_TENSORFLOW_PREPARATION_H
#define GB_TENSORFLOW_PREPARATION_H

#include <stdint.h>

/* Returns the nanoseconds that this thread has spent preparing since it last asked. */
uint64_t tf_preparation_take(void);

uint64_t tf_preparation_begin(void);
void tf_preparation_end(const uint64_t *begin_ns);

/* Counts the rest of the enclosing block as preparation. Such blocks may nest. */
#define TF_COUNT_AS_PREPARATION                                                          \
    __attribute__((cleanup(tf_preparation_end), unused)) uint64_t preparation_begin_ns = \
        tf_preparation_begin()

#endif
