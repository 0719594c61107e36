/* The set of keys that this process's stream has defined, so that an event can carry a key
 * instead of what it stands for. It is a cache: a key that it forgets is only defined again, so
 * there is no limit on sites or signatures. Lock-free, and empty again after fork. */
#ifndef GB_RECORDER_DEFINED_KEYS_H
#define GB_RECORDER_DEFINED_KEYS_H

#include <stdbool.h>
#include <stdint.h>

bool gb_is_defined(uint64_t key);

/* Call it only after the key's definition is in the log. */
void gb_mark_defined(uint64_t key);

void gb_forget_defined_keys(void);

#endif
