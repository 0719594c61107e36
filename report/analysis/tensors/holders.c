#include "report/analysis/tensors/holders.h"

#include <math.h>

#include "report/base/strings.h"

static uint64_t key_in_process(rows *row, const char *column)
{
    return key_pair((uint64_t)row_integer(row, "process"), (uint64_t)row_integer(row, column));
}

static holder_kind kind_named(const char *name)
{
    static const char *const names[] = {"pile", "chain", "hooks", "not-found", "none"};
    for (holder_kind kind = 0; kind < COUNT_OF(names); kind++)
        if (equals(name, names[kind]))
            return kind;
    return HOLDER_NOT_FOUND;
}

static holder read_holder(rows *row, pool *memory)
{
    return (holder){
        .process = row_integer(row, "process"),
        .search = row_integer(row, "search"),
        .kind = kind_named(row_text(row, "kind")),
        .path = pool_copy(memory, row_text(row, "path")),
        .type = pool_copy(memory, row_text(row, "type")),
        .item_type = pool_copy(memory, row_text(row, "item_type")),
        .form = pool_copy(memory, row_text(row, "form")),
        .age = row_integer(row, "age"),
        .items = row_integer(row, "items"),
        .tensors = row_integer(row, "tensors"),
        .bound = row_integer(row, "bound"),
        .grad_site = row_integer(row, "grad_site"),
        .has_graphs = row_integer(row, "has_graphs"),
        .has_fixed_items = row_integer(row, "has_fixed_items"),
        .is_library = row_integer(row, "is_library"),
        .is_in_call = row_integer(row, "is_in_call"),
        .is_differentiated = row_integer(row, "is_differentiated"),
        .is_variable = row_integer(row, "is_variable"),
    };
}

static void load_holders(tensor_facts *all, store *capture, pool *memory)
{
    for (rows row = store_query(capture, "holders"); rows_next(&row);)
        (void)table_get(all->holders, key_in_process(&row, "key"), read_holder(&row, memory));
    for (rows row = store_query(capture, "holdings"); rows_next(&row);) {
        holder *owner = table_find(all->holders, key_in_process(&row, "holder"));
        holding kept = {row_integer(&row, "site"),      row_integer(&row, "tensors"),
                        row_integer(&row, "nodes"),     row_integer(&row, "bytes"),
                        row_integer(&row, "own_bytes"), row_integer(&row, "all_nodes"),
                        row_integer(&row, "all_bytes")};
        if (owner != NULL)
            (void)table_get(owner->holdings, kept.site, kept);
    }
    for (rows row = store_query(capture, "stores"); rows_next(&row);) {
        holder *owner = table_find(all->holders, key_in_process(&row, "holder"));
        if (owner != NULL)
            push(owner->stores,
                 {row_integer(&row, "site"), pool_copy(memory, row_text(&row, "form")),
                  row_integer(&row, "is_before_backward"), row_integer(&row, "is_only_reference"),
                  row_integer(&row, "also_stores_others")});
    }
}

tensor_facts tensor_facts_load(store *capture, pool *memory)
{
    tensor_facts all = {0};
    load_holders(&all, capture, memory);
    if (all.holders.count == 0)
        return all;
    for (rows row = store_query(capture, "tensor_sites"); rows_next(&row);)
        (void)table_get(all.sites, key_in_process(&row, "site"),
                        {.live_bytes = row_integer(&row, "live_bytes"),
                         .visits = row_integer(&row, "visits"),
                         .repeats = row_integer(&row, "repeats")});
    for (rows row = store_query(capture, "tensor_periods"); rows_next(&row);) {
        tensor_site *site = table_find(all.sites, key_in_process(&row, "site"));
        period growth = period_read(&row);
        if (site != NULL)
            site->periods[growth.clock][growth.role] = growth;
    }
    return all;
}

void tensor_facts_free(tensor_facts *tensors)
{
    each (one, tensors->holders) {
        table_free(one->holdings);
        free(one->stores.items);
    }
    table_free(tensors->holders);
    table_free(tensors->sites);
}

tensor_site *tensor_site_of(const tensor_facts *tensors, const holder *owner, int64_t site)
{
    return table_find(tensors->sites, key_pair((uint64_t)owner->process, (uint64_t)site));
}

const holding *holding_at(const holder *owner, int64_t site)
{
    return table_find(owner->holdings, site);
}

bool is_in_module_call(analysis_context *context, int64_t site)
{
    frames stack = site_look_up(&context->sites, site).stack;
    each (caller, stack)
        if (caller->origin == ORIGIN_RUNTIME && equals(caller->function, "_call_impl"))
            return true;
    return false;
}

/* A library's variable may lead to the user's own callback. A list with no name is being built by
 * the line that stores in it. */
bool holder_is_in_call(analysis_context *context, const holder *one)
{
    if (one->stores.count == 0 || (one->path != NULL && !one->is_in_call))
        return one->is_in_call;
    frames stack = site_look_up(&context->sites, one->stores.items[0].site).stack;
    return stack.count > 0 && (stack.items[0].origin != ORIGIN_USER ||
                               is_in_module_call(context, one->stores.items[0].site));
}

/* A period that was over before the growth began made something else, such as the parameters. */
static double bytes_of_site(const tensor_site *site, const period *growth)
{
    const period *own = period_beside(site->periods[growth->clock], growth);
    if (own == NULL || own->end_ns < growth->begin_ns)
        return 0;
    double each_time = own->rises > 1 ? period_bytes_per_iteration(own) : (double)own->height;
    return each_time * (double)period_iterations_beside(own, growth);
}

static kept_bytes count_bytes(const tensor_facts *tensors, const holder *owner,
                              const period *growth, bool claims)
{
    double all = 0, own = 0;
    each (kept, owner->holdings) {
        tensor_site *site = tensor_site_of(tensors, owner, kept->site);
        if (site == NULL || kept->bytes <= 0 || kept->all_bytes <= 0)
            continue;
        double share = (double)kept->bytes / (double)kept->all_bytes;
        if (claims) {
            share = fmin(share, 1 - site->reported);
            site->reported += share;
        }
        double bytes = share * bytes_of_site(site, growth);
        all += bytes;
        own += bytes * (double)kept->own_bytes / (double)kept->bytes;
    }
    return (kept_bytes){llround(all), llround(own)};
}

kept_bytes holder_bytes(const tensor_facts *tensors, const holder *owner, const period *growth)
{
    return count_bytes(tensors, owner, growth, false);
}

kept_bytes holder_claim_bytes(tensor_facts *tensors, const holder *owner, const period *growth)
{
    return count_bytes(tensors, owner, growth, true);
}
