/* Sets the message that mf_error returns. */
#ifndef MF_ERROR_H
#define MF_ERROR_H

#include "miniflow.h"

/* Returns false. */
bool mf_fail(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Puts the op's name before the message of a failure that has just happened. Returns false. */
bool mf_blame(const char *op);

/* calloc, with the failure described. */
void *mf_allocate(size_t count, size_t size);

#endif
