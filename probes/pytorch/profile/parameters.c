#include "probes/pytorch/profile/parameters.h"

#include <stdlib.h>

#include "probes/base/index.h"
#include "probes/base/spin_lock.h"

static spin_lock lock;
static word_index sizes; /* by storage */

void parameters_add(const void *storage, uint64_t bytes)
{
    spin_take_lock(&lock);
    index_put(&sizes, (uintptr_t)storage, (void *)bytes);
    spin_unlock(&lock);
}

bool is_parameter(const void *storage, uint64_t bytes)
{
    spin_take_lock(&lock);
    bool is_known = index_get(&sizes, (uintptr_t)storage) == (void *)bytes;
    spin_unlock(&lock);
    return is_known;
}

void parameters_clear(void)
{
    spin_take_lock(&lock);
    free(sizes.slots);
    sizes = (word_index){0};
    spin_unlock(&lock);
}

/* Only a thread with the GIL changes the index, and Python forks with the GIL. */
void parameters_unlock(void)
{
    spin_unlock(&lock);
}
