/* Lists the calling thread's return addresses: with libunwind where that is safe, else with
 * glibc's backtrace, which is some twenty times slower. */
#ifndef GB_STACKS_UNWINDER_H
#define GB_STACKS_UNWINDER_H

#include <stddef.h>

/* Returns how many addresses it stored, innermost first. May change errno. */
size_t gb_unwind(void **addresses, size_t capacity);

#endif
