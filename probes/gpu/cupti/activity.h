/* Gives CUPTI buffers, and decodes the kernels, copies and memsets that come back in them. */
#ifndef GB_GPU_CUPTI_ACTIVITY_H
#define GB_GPU_CUPTI_ACTIVITY_H

#include <stdbool.h>

bool gb_activity_enable(void);

/* Undoes as much as gb_activity_enable did. */
void gb_activity_disable(void);

/* A kernel has been launched, and so its record is due. */
void gb_activity_expect_kernel(void);

/* Fetches the buffers whose work has all ended. */
void gb_activity_flush(void);

/* Fetches all that there is, and counts as dropped what is still due. */
void gb_activity_flush_all(void);

#endif
