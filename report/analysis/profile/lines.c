/* Builds the profile's tables of lines and of op types. */
#include <string.h>

#include "report/analysis/profile/profile.h"

typedef struct tables {
    analysis_context *context;
    TABLE(line_profile) lines;
    TABLE(op_profile) ops;
} tables;

static line_profile *line_at(tables *all, int64_t site)
{
    const frame *location = site_location(&all->context->sites, site);
    return table_get(all->lines, frame_line_key(location), {.location = location});
}

static op_profile *op_named(tables *all, const char *op)
{
    return table_get(all->ops, key_text(0, op),
                     {.op = pool_copy(all->context->sites.memory, op != NULL ? op : "")});
}

static void add_op_time(op_time *sum, rows *row)
{
    sum->calls += row_integer(row, "calls");
    sum->time_ns += row_integer(row, "time_ns");
}

static int lines_by_weight(const void *left_line, const void *right_line)
{
    const line_profile *left = left_line, *right = right_line;
    int order = ORDER(right->executed.time_ns, left->executed.time_ns);
    if (order == 0)
        order = ORDER(right->added + right->runs, left->added + left->runs);
    return order != 0 ? order : frame_order(left->location, right->location);
}

static int ops_by_weight(const void *left_op, const void *right_op)
{
    const op_profile *left = left_op, *right = right_op;
    int order = ORDER(right->executed.time_ns, left->executed.time_ns);
    if (order == 0)
        order = ORDER(right->added, left->added);
    return order != 0 ? order : strcmp(left->op, right->op);
}

static int signatures_by_total(const void *left, const void *right)
{
    return ORDER(((const signature_profile *)right)->total_ns,
                 ((const signature_profile *)left)->total_ns);
}

void sort_profile(profile *figures)
{
    sort(figures->lines, lines_by_weight);
    sort(figures->ops, ops_by_weight);
    sort(figures->signatures, signatures_by_total);
}

void profile_lines(analysis_context *context, report *result)
{
    profile *figures = &result->profile;
    tables all = {.context = context};
    each (at_site, context->past.additions) {
        line_profile *line = line_at(&all, at_site->site);
        line->added += at_site->added;
        line->bytes += at_site->bytes;
        each (op, at_site->ops)
            op_named(&all, op->op)->added += op->count;
    }
    for (rows row = store_query(context->capture, "runs_by_site"); rows_next(&row);) {
        line_profile *line = line_at(&all, row_integer(&row, "site"));
        line->runs += row_integer(&row, "runs");
        line->run_ns += row_integer(&row, "run_ns");
    }
    for (rows row = store_query(context->capture, "op_times"); rows_next(&row);) {
        add_op_time(&line_at(&all, row_integer(&row, "site"))->executed, &row);
        add_op_time(&op_named(&all, row_text(&row, "op"))->executed, &row);
        figures->has_op_times = true;
    }
    each (line, all.lines)
        push(figures->lines, *line);
    each (op, all.ops)
        push(figures->ops, *op);
    sort_profile(figures);
    table_free(all.lines);
    table_free(all.ops);
}
