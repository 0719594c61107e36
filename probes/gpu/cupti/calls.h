/* Follows the driver's calls that launch work, or that build and launch graphs. The CUDA runtime
 * makes them too, under the same correlation id, so its own calls need not be watched. */
#ifndef GB_GPU_CUPTI_CALLS_H
#define GB_GPU_CUPTI_CALLS_H

#include "probes/gpu/cupti/library.h"

bool gb_calls_enable(CUpti_SubscriberHandle subscriber);

void gb_on_driver_call(CUpti_CallbackId id, const CUpti_CallbackData *call);
void gb_on_resource(CUpti_CallbackId id, const CUpti_ResourceData *resource);

/* Whether any stream of the process is being captured into a graph. */
bool gb_is_capturing(void);

#endif
