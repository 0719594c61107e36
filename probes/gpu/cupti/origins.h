/* Remembers who launched what, by CUPTI's correlation id, until the GPU's record of it comes.
 * Lock-free and of a fixed size: a later launch may displace an old one. */
#ifndef GB_GPU_CUPTI_ORIGINS_H
#define GB_GPU_CUPTI_ORIGINS_H

#include "probes/gpu/bridge.h"

void gb_origin_remember(uint32_t correlation, const gb_gpu_origin *origin);

/* All zero if the launch was not seen, or has been displaced. */
gb_gpu_origin gb_origin_recall(uint32_t correlation);

#endif
