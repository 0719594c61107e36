/* Hashes the calling thread's return addresses, faster than libunwind lists them. Only
 * keys come from here: the frames of a new site are listed by unwinder.h. */
#ifndef GB_STACKS_NATIVE_KEY_H
#define GB_STACKS_NATIVE_KEY_H

#include <stdint.h>

/* Where the walk begins. */
typedef struct gb_caller {
    uintptr_t address;
    uintptr_t rsp;
    uintptr_t rbp;
} gb_caller;

/* That of the function which this is written in, so that the frames within it cost nothing. */
#define GB_CALLER                                                                           \
    (&(gb_caller){(uintptr_t)__builtin_return_address(0), (uintptr_t)__builtin_dwarf_cfa(), \
                  *(const uintptr_t *)__builtin_frame_address(0)})

/* Returns a key, or 0 if a frame is unusual or the processor is no x86-64. It takes a lock only at
 * a return address that it has not met. */
uint64_t gb_native_stack_key(const gb_caller *from, uint64_t seed);

#endif
