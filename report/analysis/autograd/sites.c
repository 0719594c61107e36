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

static climb read_climb(rows *row)
{
    const char *role = row_text(row, "role");
    return (climb){
        .clock = equals(row_text(row, "clock"), "runs") ? PACE_RUNS : PACE_LAPS,
        .role = equals(role, "current")   ? CLIMB_CURRENT
                : equals(role, "dropped") ? CLIMB_DROPPED
                                          : CLIMB_SERVED,
        .times = row_integer(row, "times"),
        .first_step = row_integer(row, "first_step"),
        .steps = row_integer(row, "steps"),
        .rises = row_integer(row, "rises"),
        .stall = row_integer(row, "stall"),
        .deepenings = row_integer(row, "deepenings"),
        .sums = row_integer(row, "sums"),
        .nodes = row_integer(row, "nodes"),
        .served = row_integer(row, "served"),
        .freed = row_integer(row, "freed"),
        .first_bytes = row_integer(row, "first_bytes"),
        .last_bytes = row_integer(row, "last_bytes"),
        .begin_ns = row_integer(row, "begin_ns"),
        .end_ns = row_integer(row, "end_ns"),
        .last_run = row_integer(row, "last_run"),
    };
}

climbers climbers_load(store *capture)
{
    climbers all = {0};
    for (rows row = store_query(capture, "autograd_sites"); rows_next(&row);) {
        climber one = {
            .graph = row_integer(&row, "graph"),
            .site = row_integer(&row, "site"),
            .live = row_integer(&row, "live"),
            .spent = row_integer(&row, "spent"),
            .source = row_integer(&row, "source"),
            .holder = row_integer(&row, "holder"),
            .user = row_integer(&row, "user"),
            .reachable = row_integer(&row, "reachable"),
            .models = row_integer(&row, "models"),
            .garbage = row_integer(&row, "garbage"),
        };
        (void)table_get(all, key_of(one.graph, one.site), one);
    }
    for (rows row = store_query(capture, "autograd_climbs"); rows_next(&row);) {
        climber *one =
            table_find(all, key_of(row_integer(&row, "graph"), row_integer(&row, "site")));
        climb at_site = read_climb(&row);
        if (one != NULL)
            one->climbs[at_site.clock][at_site.role] = at_site;
    }
    return all;
}

const climber *climber_beside(const climbers *all, const climber *one, int64_t site)
{
    return site != 0 ? table_find(*all, key_of(one->graph, site)) : NULL;
}
