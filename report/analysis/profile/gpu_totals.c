/* Says how completely the GPUs were watched, and sums their work by kernel, direction, op type and
 * line. */
#include "report/analysis/profile/profile.h"
#include "report/base/strings.h"

typedef TABLE(gpu_share) share_table;

static void add_load(gpu_load *sum, rows *row)
{
    sum->count += row_integer(row, "count");
    sum->time_ns += row_integer(row, "time_ns");
    sum->bytes += row_integer(row, "bytes");
}

static int by_time(const void *left_share, const void *right_share)
{
    const gpu_share *left = left_share, *right = right_share;
    int order = ORDER(right->load.time_ns, left->load.time_ns);
    if (order != 0)
        return order;
    return left->location != NULL ? frame_order(left->location, right->location)
                                  : strcmp(left->name, right->name);
}

static gpu_load *load_named(share_table *shares, const char *name, pool *memory)
{
    return &table_get(*shares, key_text(0, name),
                      {.name = pool_copy(memory, name != NULL ? name : "")})
                ->load;
}

static gpu_shares as_list(share_table *shares)
{
    map_free(&shares->numbers);
    return (gpu_shares){shares->items, shares->count};
}

static void total_by_task(store *capture, gpu_profile *gpu, pool *memory)
{
    share_table kernels = {0}, directions = {0};
    for (rows row = store_query(capture, "gpu_by_task"); rows_next(&row);) {
        const char *kind = row_text(&row, "kind"), *name = row_text(&row, "name");
        gpu->has_work = true;
        if (equals(kind, "kernel")) {
            add_load(&gpu->kernels, &row);
            add_load(load_named(&kernels, name, memory), &row);
        } else if (equals(kind, "copy")) {
            add_load(&gpu->copies, &row);
            add_load(load_named(&directions, name, memory), &row);
        } else {
            add_load(&gpu->memsets, &row);
        }
    }
    gpu->by_kernel = as_list(&kernels);
    gpu->by_direction = as_list(&directions);
}

static void total_by_node(analysis_context *context, gpu_profile *gpu, pool *memory)
{
    share_table ops = {0}, lines = {0};
    for (rows row = store_query(context->capture, "gpu_by_node"); rows_next(&row);) {
        const frame *location = site_location(&context->sites, row_integer(&row, "site"));
        add_load(&table_get(lines, frame_line_key(location), {.location = location})->load, &row);
        add_load(load_named(&ops, row_text(&row, "op"), memory), &row);
    }
    gpu->by_op = as_list(&ops);
    gpu->by_line = as_list(&lines);
}

void judge_gpu_view(analysis_context *context, report *result)
{
    gpu_profile *gpu = &result->gpu;
    for (rows row = store_query(context->capture, "gpu_watches"); rows_next(&row);) {
        gpu->was_asked_for = true;
        gpu->dropped_records += row_integer(&row, "dropped");
        if (gpu->problem == NULL)
            gpu->problem = pool_copy(&result->memory, row_text(&row, "problem"));
    }
}

void sort_gpu_profile(gpu_profile *gpu)
{
    sort(gpu->by_kernel, by_time);
    sort(gpu->by_direction, by_time);
    sort(gpu->by_op, by_time);
    sort(gpu->by_line, by_time);
}

void total_gpu_work(analysis_context *context, report *result)
{
    total_by_task(context->capture, &result->gpu, &result->memory);
    result->gpu.was_asked_for |= result->gpu.has_work;
    if (result->gpu.has_work)
        total_by_node(context, &result->gpu, &result->memory);
    sort_gpu_profile(&result->gpu);
}
