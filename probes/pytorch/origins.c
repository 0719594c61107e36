#include "probes/pytorch/origins.h"

#include <stdlib.h>

#include "probes/base/guest.h"
#include "probes/pytorch/site_stats.h"
#include "probes/spool/hash.h"
#include "probes/stacks/python.h"

enum {
    MOST_ORIGINS = 1 << 18
};

uint64_t origin_key(const site_stats *in_pass)
{
    uint64_t stack = in_pass != NULL ? in_pass->record.site : gb_python_fast_stack_key();
    return stack != 0 ? gb_key(gb_hash(stack, profile_context())) : 0;
}

static void remember(uint64_t key, origin found)
{
    origin *kept = table.origins.count < MOST_ORIGINS && index_get(&table.origins, key) == NULL
                       ? slab_take(&table.spare_origins, sizeof *kept)
                       : NULL;
    if (kept != NULL && index_put(&table.origins, key, kept))
        *kept = found;
}

GB_COLD static origin find(uint64_t key, site_stats *in_pass)
{
    GB_KEEP_ERRNO;
    bool is_lasting = false;
    spin_unlock(&table.lock);
    origin found = {.site = in_pass ?: site_stats_here()};
    if (found.site != NULL)
        found.profiled =
            profile_locate_birth(found.site->record.site, in_pass != NULL, &is_lasting);
    spin_take_lock(&table.lock);
    if (is_lasting && key != 0)
        remember(key, found);
    return found;
}

origin origin_of(uint64_t key, site_stats *in_pass)
{
    const origin *known = index_get(&table.origins, key);
    return known != NULL ? *known : find(key, in_pass);
}

void origins_clear(void)
{
    for (size_t i = 0; table.origins.slots != NULL && i <= table.origins.mask; i++)
        if (table.origins.slots[i].value != NULL)
            slab_give_back(&table.spare_origins, table.origins.slots[i].value);
    free(table.origins.slots);
}
