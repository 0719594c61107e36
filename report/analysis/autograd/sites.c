#include "report/analysis/autograd/sites.h"

#include "report/base/strings.h"

/* The graph's size is that of its largest backward pass, which the job's length does not affect. */
void read_autograd_nodes(analysis_context *context)
{
    history *past = &context->past;
    for (rows row = store_query(context->capture, "autograd_ops"); rows_next(&row);) {
        graph_history *graph = table_find(past->graphs, row_integer(&row, "graph"));
        if (graph == NULL)
            continue;
        size_t index = (size_t)(graph - past->graphs.items);
        int64_t site = row_integer(&row, "site"), count = row_integer(&row, "count");
        site_additions *at_site = table_get(past->additions, key_pair(index, (uint64_t)site),
                                            {.graph = index, .site = site});
        int64_t in_pass = at_site->ops.count == 0 ? row_integer(&row, "in_pass") : 0;
        const char *op = row_text(&row, "op");
        op_counts_add(&at_site->ops, pool_copy(context->sites.memory, op != NULL ? op : ""), count);
        at_site->added += count;
        at_site->transient += count - in_pass;
        graph->added += count;
        graph->size += in_pass;
        graph->parent = 0; /* a forked child counts only its own */
    }
}

static uint64_t key_of(int64_t graph, int64_t site)
{
    return key_pair((uint64_t)graph, (uint64_t)site);
}

autograd_sites autograd_sites_load(store *capture)
{
    autograd_sites all = {0};
    for (rows row = store_query(capture, "autograd_sites"); rows_next(&row);) {
        autograd_site one = {
            .graph = row_integer(&row, "graph"),
            .site = row_integer(&row, "site"),
            .live = row_integer(&row, "live"),
            .backpropagated = row_integer(&row, "spent"),
            .source = row_integer(&row, "source"),
            .retainer = row_integer(&row, "holder"),
            .next_user = row_integer(&row, "user"),
            .reachable = row_integer(&row, "reachable"),
            .models = row_integer(&row, "models"),
            .garbage = row_integer(&row, "garbage"),
        };
        (void)table_get(all, key_of(one.graph, one.site), one);
    }
    for (rows row = store_query(capture, "autograd_climbs"); rows_next(&row);) {
        autograd_site *one =
            table_find(all, key_of(row_integer(&row, "graph"), row_integer(&row, "site")));
        period growth = period_read(&row);
        if (one != NULL)
            one->periods[growth.clock][growth.role] = growth;
    }
    return all;
}

const autograd_site *autograd_site_beside(const autograd_sites *all, const autograd_site *one,
                                          int64_t site)
{
    return site != 0 ? table_find(*all, key_of(one->graph, site)) : NULL;
}
