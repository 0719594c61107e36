/* Sets the message that mf_error returns, as when memory runs out. */
#ifndef MF_CORE_ERROR_H
#define MF_CORE_ERROR_H

#include "miniflow.h"

/* Sets the message, as printf would, and returns false. */
bool mf_fail(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Puts `culprit` before the message of a failure that has just happened. Returns false. */
bool mf_blame(const char *culprit);

/* calloc, with the failure described. */
void *mf_allocate(size_t count, size_t size);

/* Grows `items` to hold `wanted` items of `size` bytes, and returns it, perhaps moved. The new room
 * is not cleared. On failure it returns NULL, and `items` is unchanged. */
void *mf_reserve(void *items, size_t *capacity, size_t wanted, size_t size);

#endif
