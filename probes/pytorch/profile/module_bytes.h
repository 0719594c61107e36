/* The live tensor bytes that each module's calls have made, and its share of their peak. The
 * caller does the locking. */
#ifndef GB_PYTORCH_PROFILE_MODULE_BYTES_H
#define GB_PYTORCH_PROFILE_MODULE_BYTES_H

#include "probes/base/index.h"
#include "probes/pytorch/profile/module_names.h"
#include "probes/spool/profile.h"

typedef struct module_bytes {
    const module_name *name;
    gb_module_bytes_record record;
    bool is_changed;
} module_bytes;

/* `by_module` is empty at first. Returns NULL if `name` is NULL, or if memory ran out. */
module_bytes *module_bytes_of(word_index *by_module, const module_name *name);

/* `sums` may be NULL. `peak` is the process's, before this change. */
void module_bytes_add(module_bytes *sums, int64_t bytes, uint64_t peak);

void module_bytes_flush(const word_index *by_module);
void module_bytes_free(word_index *by_module);

#endif
