#include "probes/pytorch/profile/module_bytes.h"

#include <stdlib.h>

#include "probes/recorder/log.h"

module_bytes *module_bytes_of(word_index *by_module, const module_name *name)
{
    module_bytes *sums = index_get(by_module, (uintptr_t)name);
    if (sums != NULL || name == NULL || (sums = calloc(1, sizeof *sums)) == NULL)
        return sums;
    sums->name = name;
    if (index_put(by_module, (uintptr_t)name, sums))
        return sums;
    free(sums);
    return NULL;
}

/* A module notes its share of the peak only before that changes, so a new peak costs nothing. */
void module_bytes_add(module_bytes *sums, int64_t bytes, uint64_t peak)
{
    if (sums == NULL)
        return;
    if (sums->record.peak != peak)
        sums->record.at_peak = sums->record.live;
    sums->record.peak = peak;
    sums->record.live += (uint64_t)bytes;
    sums->is_changed = true;
}

void module_bytes_flush(const word_index *by_module)
{
    for (size_t i = 0; by_module->slots != NULL && i <= by_module->mask; i++) {
        module_bytes *sums = by_module->slots[i].value;
        if (sums == NULL || !sums->is_changed)
            continue;
        sums->is_changed = false;
        sums->record.module = module_name_define(sums->name);
        GB_LOG(GB_RECORD_MODULE_BYTES, GB_BODY(sums->record));
    }
}

void module_bytes_free(word_index *by_module)
{
    for (size_t i = 0; by_module->slots != NULL && i <= by_module->mask; i++)
        free(by_module->slots[i].value);
    free(by_module->slots);
}
