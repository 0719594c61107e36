/* The findings about the peak of tensor memory: a job that ran out, and a broken budget. */
#include <signal.h>

#include "report/analysis/facts/thresholds.h"
#include "report/analysis/tensors/tensors.h"
#include "report/base/figures.h"

enum {
    MOST_LINES = 5
};

typedef struct peak {
    int64_t process;
    int64_t bytes;
    const char *runtime;
} peak;

typedef struct line_at_peak {
    int64_t site;
    int64_t bytes;
} line_at_peak;

/* With no `process`, it is that of the process which had most. */
static peak peak_of(store *capture, int64_t process, pool *memory)
{
    peak found = {0};
    for (rows row = store_query(capture, "tensor_peaks"); rows_next(&row);)
        if (found.process == 0 && (process == 0 || process == row_integer(&row, "process")))
            found = (peak){row_integer(&row, "process"), row_integer(&row, "bytes"),
                           pool_copy(memory, row_text(&row, "runtime"))};
    return found;
}

static int by_bytes(const void *left_line, const void *right_line)
{
    const line_at_peak *left = left_line, *right = right_line;
    return left->bytes != right->bytes ? ORDER(right->bytes, left->bytes)
                                       : ORDER(left->site, right->site);
}

/* Returns a finding that lists the lines which held most. With no `site`, it is at the first. */
static finding finding_at_peak(analysis_context *context, const peak *top, finding_kind kind,
                               int64_t site)
{
    TABLE(line_at_peak) lines = {0};
    for (rows row = store_query(context->capture, "tensor_sites_at_peak", INTEGER(top->process),
                                INTEGER(top->bytes));
         rows_next(&row);) {
        int64_t maker = row_integer(&row, "site"), bytes = row_integer(&row, "bytes");
        if (bytes > 0)
            table_get(lines, frame_line_key(site_location(&context->sites, maker)), {maker, 0})
                ->bytes += bytes;
    }
    sort(lines, by_bytes);
    site_view view =
        site_look_up(&context->sites, site == 0 && lines.count > 0 ? lines.items[0].site : site);
    finding found = finding_at(&view, kind, top->runtime, BYTES_UNIT);
    found.added = top->bytes;
    found.per_iteration = (double)top->bytes;
    found.iterations = 1;
    for (size_t i = 0;
         i < lines.count && i < MOST_LINES && lines.items[i].bytes >= top->bytes / 100; i++)
        push(found.related, {"largest", site_location(&context->sites, lines.items[i].site),
                             lines.items[i].bytes});
    table_free(lines);
    return found;
}

static bool is_explained(const report *result, const peak *top)
{
    int64_t bytes = 0;
    each (found, result->findings)
        bytes += found->kept_bytes > 0 ? found->kept_bytes : 0;
    return bytes >= top->bytes / 2;
}

/* A job may catch a failure and go on, as a search for the largest batch does. The kernel's
 * out-of-memory killer leaves no sign but SIGKILL, which a shell or a launcher turns into 137. */
void find_lack_of_memory(analysis_context *context, report *result)
{
    int64_t process = 0, site = 0, wanted = 0;
    if (context->state != JOB_CUT_SHORT)
        return;
    for (rows row = store_query(context->capture, "failed_allocations"); rows_next(&row);) {
        process = row_integer(&row, "process");
        site = row_integer(&row, "site");
        wanted = row_integer(&row, "bytes");
    }
    peak top = peak_of(context->capture, process, &result->memory);
    if (top.process == 0 ||
        (wanted == 0 && (result->job.exit_status != 128 + SIGKILL || top.bytes < MUCH_MEMORY ||
                         is_explained(result, &top))))
        return;
    finding *note =
        push(result->findings, finding_at_peak(context, &top, KIND_OUT_OF_MEMORY, site));
    note->message = wanted > 0
                        ? pool_format(&result->memory, "there was no room for a tensor of %s",
                                      figure_bytes((double)wanted).text)
                        : "the job was killed, perhaps for lack of memory";
    note->cause = pool_format(&result->memory, "tensors took %s at their peak",
                              figure_bytes((double)top.bytes).text);
    note->fix = is_explained(result, &top) ? "mend the findings that keep tensors"
                                           : "make these tensors smaller, as with a smaller batch";
    add_rank_of(&note->ranks, context, top.process);
}

static finding *add_broken_budget(analysis_context *context, const peak *top, int64_t limit,
                                  report *result)
{
    finding *found = push(result->findings, finding_at_peak(context, top, KIND_BUDGET, 0));
    found->message = "tensor memory is over its budget";
    for (rows row = store_query(context->capture, "tensor_peaks"); rows_next(&row);)
        if (row_integer(&row, "bytes") > limit)
            add_rank_of(&found->ranks, context, row_integer(&row, "process"));
    return found;
}

/* The sizes are given to the byte, since one just over the limit would round to it. */
void check_memory_budgets(analysis_context *context, report *result)
{
    const gate *rules = context->rules;
    peak top = peak_of(context->capture, 0, &result->memory);
    figure size = figure_amount((double)top.bytes, "bytes");
    int64_t before = rules->baseline.peak_tensor_bytes;
    int64_t allowed = gate_allowance(rules->max_memory_growth, before);
    if (rules->max_memory_growth != UNKNOWN && before > 0 && top.bytes > allowed) {
        finding *found = add_broken_budget(context, &top, allowed, result);
        found->cause =
            pool_format(&result->memory,
                        "its peak is %s; the baseline has %s, and --max-memory-growth allows %s",
                        size.text, figure_count(before).text, figure_count(allowed).text);
        found->fix =
            "if the change is meant, write the baseline again with --update, and commit it";
    }
    if (rules->max_memory != UNKNOWN && top.bytes > rules->max_memory) {
        finding *found = add_broken_budget(context, &top, rules->max_memory, result);
        found->cause = pool_format(&result->memory, "its peak is %s, and --max-memory allows %s",
                                   size.text, figure_count(rules->max_memory).text);
        found->fix = "keep fewer or smaller tensors or, if their size is meant, raise --max-memory";
    }
}
