/* Tries the hooks on this build of PyTorch in another process, before they touch the job. The
 * result is remembered in the user's cache folder, by the builds of PyTorch and of this library. */
#ifndef GB_PYTORCH_SELF_TEST_H
#define GB_PYTORCH_SELF_TEST_H

#include <stdbool.h>

/* Returns NULL if the build is safe to watch, and else why not. Needs the GIL. */
const char *self_test_failure(void);

/* Whether this is that other process, with the same build loaded. */
bool self_test_is_this_process(void);

#endif
