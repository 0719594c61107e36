/* Default options for AddressSanitizer.
 *
 * It aborts a program in which it is not the first library, unless told not to. A
 * program that sets default options of its own overrides these. */
#include "probes/base/guest.h"

GB_EXPORT const char *__asan_default_options(void)
{
    return "verify_asan_link_order=0";
}
