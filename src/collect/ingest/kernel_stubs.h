/* Recognises the host code that nvcc generates for a kernel: a function with the kernel's own name
 * and line, which calls a stub, which launches the kernel. Neither is the user's code, so the line
 * to blame is that of the <<<>>>. */
#ifndef SRC_COLLECT_INGEST_KERNEL_STUBS_H
#define SRC_COLLECT_INGEST_KERNEL_STUBS_H

#include "src/collect/ingest/keys.h"

/* Whether `function`, which may be NULL, is such code. Call it for each native frame from the
 * innermost outwards: the stub comes first and names its kernel, which is then recognised too. */
bool is_kernel_stub(key_table *keys, int64_t process, const char *function);

#endif
