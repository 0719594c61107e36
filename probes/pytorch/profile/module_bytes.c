#include "probes/pytorch/profile/module_bytes.h"

#include <stdlib.h>

#include "probes/base/guest.h"
#include "probes/recorder/log.h"

GB_COLD static module_bytes *add_module(word_index *by_module, const module_name *name)
{
    GB_KEEP_ERRNO;
    module_bytes *sums = calloc(1, sizeof *sums);
    if (sums == NULL)
        return NULL;
    sums->name = name;
    if (index_put(by_module, (uintptr_t)name, sums))
        return sums;
    free(sums);
    return NULL;
}

module_bytes *module_bytes_of(word_index *by_module, const module_name *name)
{
    if (gb_likely(name == NULL))
        return NULL;
    return index_get(by_module, (uintptr_t)name) ?: add_module(by_module, name);
}

/* A module notes its share of the peak only before that changes, so a new peak costs nothing. */
void module_bytes_add(module_bytes *sums, int64_t bytes, uint64_t peak)
{
    if (gb_likely(sums == NULL))
        return;
    if (gb_unlikely(sums->record.peak != peak))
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
