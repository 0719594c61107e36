/* A thread that fetches CUPTI's records, now and then and at exit. By itself CUPTI hands over only
 * full buffers, which a killed job would never see. */
#ifndef GB_GPU_CUPTI_FLUSHER_H
#define GB_GPU_CUPTI_FLUSHER_H

#include <stdbool.h>

bool gb_flusher_start(void);

/* Fetches all that there is, as at exit, and ends the regular fetching. */
void gb_flusher_finish(void);

/* Call it at each launch. By the first, CUDA has registered its own exit handlers, and ours is
 * registered again so that it runs before them. */
void gb_flusher_note_launch(void);

#endif
