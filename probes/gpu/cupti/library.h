/* libgraphbloat-cupti.so: turns what CUPTI tells into the probe's events. */
#ifndef GB_GPU_CUPTI_LIBRARY_H
#define GB_GPU_CUPTI_LIBRARY_H

#include <cupti.h>

#include "probes/gpu/bridge.h"

extern const gb_gpu_host *gb_host;

/* False before the start, after a fatal error or a handover, and in a forked child. */
extern _Atomic bool gb_is_watching;

/* Records any other result as the reason why the GPU is not seen, or not wholly. */
bool gb_cupti_succeeded(const char *function, CUptiResult result);

/* Records that as the reason. */
void gb_cupti_was_taken(void);

#define GB_CUPTI(function, ...) gb_cupti_succeeded(#function, function(__VA_ARGS__))

#endif
