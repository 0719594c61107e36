/* Weighs each call stack, for the flame graph. */
#include "report/analysis/training/training.h"

typedef TABLE(stack_profile) stack_table;

static int64_t *weights_at(stack_table *all, site_cache *sites, int64_t site, const char *op)
{
    frames stack = site_look_up(sites, site).stack;
    return table_get(*all, key_text((uint64_t)site, op),
                     {stack, .op = pool_copy(sites->memory, op)})
        ->weights;
}

void profile_stacks(analysis_context *context, training_profile *training)
{
    stack_table all = {0};
    site_cache *sites = &context->sites;
    each (at_site, context->past.additions)
        weights_at(&all, sites, at_site->site, NULL)[WEIGHT_NODES] += at_site->added;
    for (rows row = store_query(context->capture, "stack_costs"); rows_next(&row);) {
        int64_t *weights = weights_at(&all, sites, row_integer(&row, "site"), row_text(&row, "op"));
        weights[WEIGHT_TIME] += row_integer(&row, "time_ns");
        weights[WEIGHT_SAVED_BYTES] += row_integer(&row, "saved_bytes");
    }
    for (rows row = store_query(context->capture, "sites_at_peak"); rows_next(&row);)
        weights_at(&all, sites, row_integer(&row, "site"), NULL)[WEIGHT_PEAK_BYTES] +=
            row_integer(&row, "bytes");
    each (one, all)
        push(training->stacks, *one);
    table_free(all);
}
