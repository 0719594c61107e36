/* Notices another profiler in the job, such as torch.profiler, as it is about to use CUPTI. CUPTI
 * serves one client, and tells none that a later one has taken its records or changed its clock. */
#ifndef GB_CUPTI_HANDOVER_H
#define GB_CUPTI_HANDOVER_H

/* From now on, `leave` is called before each call with which a client starts or ends CUPTI. That
 * covers the modules that are loaded and link CUPTI, but not one that finds it with dlsym. */
void gb_handover_prepare(void (*leave)(void));

#endif
