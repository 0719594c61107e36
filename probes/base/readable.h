/* Asks the kernel whether an address can be read, with no risk of a fault. */
#ifndef GB_BASE_READABLE_H
#define GB_BASE_READABLE_H

#include <errno.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Of the 8 bytes at `address`. The kernel reads the signal set before it rejects the invalid first
 * argument. Changes errno. */
static inline bool gb_is_readable(uintptr_t address)
{
    return address != 0 && syscall(SYS_rt_sigprocmask, -1, address, NULL, _NSIG / 8) == -1 &&
           errno == EINVAL;
}

#endif
