/* Identifies a thread's own Python stack without the GIL, by reading the interpreter's frames.
 * That is safe because only the thread itself changes them. */
#ifndef GB_STACKS_PYTHON_PEEK_H
#define GB_STACKS_PYTHON_PEEK_H

#include <stdint.h>

#include "probes/cpython/api.h"

/* Turns peeking on if this version's layout is known and agrees with the public API about the
 * current stack. Needs the GIL. Only the first call does anything. */
void gb_python_layout_load(void *thread_state);

/* Returns a key for the stack, or 0 if peeking is off. The key is made of addresses, so it means
 * this stack only for as long as the code objects live. */
uint64_t gb_python_stack_key(void *thread_state);

#endif
