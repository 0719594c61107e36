/* For each kernel, nvcc makes a host function with the kernel's own name and line, which calls a
 * stub, which launches it. Neither is the user's code: the line to blame is that of the <<<>>>. */
#ifndef SRC_COLLECT_INGEST_KERNEL_STUBS_H
#define SRC_COLLECT_INGEST_KERNEL_STUBS_H

#include "src/collect/ingest/keys.h"

/* Give it each native function, or NULL, from the innermost frame outwards. A stub names its
 * kernel, which is how that is known when it comes. */
bool is_kernel_stub(key_table *keys, int64_t process, const char *function);

#endif
