#include "probes/pytorch/profile/parameters.h"

#include <pthread.h>
#include <stdlib.h>

#include "probes/base/index.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static word_index sizes; /* by storage */

void parameters_add(const void *storage, uint64_t bytes)
{
    pthread_mutex_lock(&lock);
    index_put(&sizes, (uintptr_t)storage, (void *)bytes);
    pthread_mutex_unlock(&lock);
}

bool is_parameter(const void *storage, uint64_t bytes)
{
    pthread_mutex_lock(&lock);
    bool is_known = index_get(&sizes, (uintptr_t)storage) == (void *)bytes;
    pthread_mutex_unlock(&lock);
    return is_known;
}

void parameters_clear(void)
{
    pthread_mutex_lock(&lock);
    free(sizes.slots);
    sizes = (word_index){0};
    pthread_mutex_unlock(&lock);
}

/* Only a thread with the GIL changes the index, and Python forks with the GIL. */
void parameters_unlock(void)
{
    lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
}
