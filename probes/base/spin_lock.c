#include "probes/base/spin_lock.h"

#include <sched.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "probes/base/guest.h"

enum {
    SPINS = 1000,
    YIELDS = 10,
    NAP_NS = 50 * 1000,
};

/* In the end it sleeps, so that a holder of lower priority gets to run. nanosleep itself would be a
 * point where the thread can be cancelled. */
void spin_wait_for_lock(spin_lock *lock)
{
    GB_KEEP_ERRNO;
    for (unsigned tries = 0;
         atomic_load_explicit(lock, memory_order_relaxed) || !spin_try_lock(lock); tries++) {
        if (tries > SPINS + YIELDS)
            syscall(SYS_nanosleep, &(struct timespec){.tv_nsec = NAP_NS}, NULL);
        else if (tries > SPINS)
            sched_yield();
    }
}
