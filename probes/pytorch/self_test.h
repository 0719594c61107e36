/* Tries the hooks on this build of PyTorch in another process, before they touch the job. The
 * result is remembered in the user's cache folder, by the builds of PyTorch and of this library. */
#ifndef GB_PYTORCH_CANARY_H
#define GB_PYTORCH_CANARY_H

#include <stdbool.h>

/* Returns NULL if the build is safe to watch, and else why not. Needs the GIL. */
const char *canary_failure(void);

/* Whether this is that other process, with the same build loaded. */
bool canary_is_this_process(void);

#endif
