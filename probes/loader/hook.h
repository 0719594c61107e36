/* Defines functions that stand in for a runtime's own, and finds the originals. */
#ifndef GB_LOADER_HOOK_H
#define GB_LOADER_HOOK_H

#include <stdatomic.h>

#include "probes/base/guest.h"

/* Returns the definition of `symbol` that ours hides, and stores it in `*cached`. A program may
 * find our definition with dlsym and call it when there is no other. The probe then says so, and
 * the result is a function that does nothing and returns NULL. */
GB_COLD void *gb_find_original(void *_Atomic *cached, const char *symbol);

/* Begins the definition of `name`, exported as `symbol`. Its body calls real_NAME(). */
#define GB_HOOK(type, name, symbol, ...) GB_DEFINE_HOOK(, , type, name, symbol, __VA_ARGS__)

/* Likewise, for a function that is called at every op. */
#define GB_HOT_HOOK(type, name, symbol, ...) \
    GB_DEFINE_HOOK(GB_HOT, GB_HOT_DATA, type, name, symbol, __VA_ARGS__)

#define GB_DEFINE_HOOK(of_code, of_data, type, name, symbol, ...) \
    GB_EXPORT of_code type name(__VA_ARGS__) __asm__(symbol);     \
    static __typeof__(&(name)) real_##name(void)                  \
    {                                                             \
        static of_data void *_Atomic cached;                      \
        void *known = cached;                                     \
        return known ? known : gb_find_original(&cached, symbol); \
    }                                                             \
    type name(__VA_ARGS__)

#endif
