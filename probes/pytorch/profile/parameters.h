/* The storages of the models' parameters, which a graph saves at no cost. */
#ifndef GB_PYTORCH_PROFILE_PARAMETERS_H
#define GB_PYTORCH_PROFILE_PARAMETERS_H

#include <stdbool.h>
#include <stdint.h>

/* Any thread may call these, also under the node table's lock. A storage is known by its address
 * and its size together, since it may have been freed after it was added. */
void parameters_add(const void *storage, uint64_t bytes);
bool is_parameter(const void *storage, uint64_t bytes);
void parameters_clear(void);

/* For a forked child. */
void parameters_unlock(void);

#endif
