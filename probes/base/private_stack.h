/* Runs a function on a stack of the probe's own. The job's thread may have only a few kilobytes to
 * spare, and paths, the dynamic linker and the unwinders need tens. */
#ifndef GB_BASE_PRIVATE_STACK_H
#define GB_BASE_PRIVATE_STACK_H

#include <stdbool.h>

/* Signals wait until `function` returns, and an unwinder sees through to the caller's frames.
 * `function` must not call Python, which checks its stack's bounds. Returns false, without the
 * call, if there is no memory. Calls may nest. Async-signal-safe, and may change errno. */
bool gb_call_on_private_stack(void (*function)(void *argument), void *argument);

#endif
