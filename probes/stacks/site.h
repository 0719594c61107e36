/* Interns call stacks, so that an event carries a key instead of its frames. */
#ifndef GB_STACKS_SITE_H
#define GB_STACKS_SITE_H

#include "probes/recorder/recorder.h"

/* Returns the site of the calling thread's stack: Python's if it has one, else the native one.
 * `runtime` is any address in the watched runtime's library. A stack goes to the spool on first
 * sight, which may take the GIL, so hold no lock. Leaves errno alone. */
gb_site gb_site_here(const void *runtime);

/* For the two kinds of stack: defines `key` as these frames, innermost first. Returns `key`, or
 * GB_SITE_UNKNOWN if the spool is full. */
gb_site gb_site_define(uint64_t key, const uint64_t *frames, size_t depth);

#endif
