/* A lock-free map from the address of a runtime's object to our data about it. As with the
 * object itself, no thread may use an address while another adds or removes it. */
#ifndef GB_BASE_HANDLES_H
#define GB_BASE_HANDLES_H

#include <stdatomic.h>
#include <stdbool.h>

enum {
    GB_HANDLE_BUCKETS = 1024
};

/* Zero-initialised, it is empty. */
typedef struct gb_handles {
    struct gb_handle *_Atomic buckets[GB_HANDLE_BUCKETS];
} gb_handles;

/* Replaces any value that `object` had. Returns false if memory ran out. */
bool gb_handles_put(gb_handles *handles, const void *object, void *value);

/* These return NULL for an object that is not there. */
void *gb_handles_get(gb_handles *handles, const void *object);
void *gb_handles_take(gb_handles *handles, const void *object);

void gb_handles_visit(gb_handles *handles, void (*visit)(void *value));

#endif
