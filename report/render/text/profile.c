/* The tables at the end of the text report. */
#include "report/base/figures.h"
#include "report/render/text/page.h"

enum {
    ROWS = 10,
    GPU_ROWS = 5,
    NAME_LIMIT = 120 /* a kernel's template arguments can fill a screen */
};

static void write_headings(const text_page *to, const char *const headings[4])
{
    fprintf(to->out, "%9s %9s %12s  %s\n", headings[0], headings[1], headings[2], headings[3]);
}

static void write_row(text_page *to, figure first, figure second, int64_t count, const char *name)
{
    pool *memory = &to->words.memory;
    write_line(
        to, BLUE,
        pool_format(memory, "%9s %9s %12s  ", first.text, second.text, figure_count(count).text),
        name);
}

static void write_op_time(text_page *to, op_time spent, int64_t total_ns, const char *name)
{
    if (spent.calls > 0)
        write_row(to, figure_duration(spent.time_ns), figure_share(spent.time_ns, total_ns),
                  spent.calls, name);
}

static void write_op_times(text_page *to, const profile *figures)
{
    int64_t total_ns = 0;
    each (op, figures->ops)
        total_ns += op->executed.time_ns;
    write_headings(to, (const char *[]){"time", "share", "calls", "op type"});
    for (size_t i = 0; i < figures->ops.count && i < ROWS; i++)
        write_op_time(to, figures->ops.items[i].executed, total_ns, figures->ops.items[i].op);
    fputc('\n', to->out);
    write_headings(to, (const char *[]){"time", "share", "calls", "creating line"});
    for (size_t i = 0; i < figures->lines.count && i < ROWS; i++)
        write_op_time(to, figures->lines.items[i].executed, total_ns,
                      phrase_frame(&to->words, figures->lines.items[i].location));
    fputc('\n', to->out);
}

static void write_gpu_runs(text_page *to, const profile *figures)
{
    if (figures->signatures.count == 0)
        return;
    write_headings(to, (const char *[]){"GPU/run", "wall/run", "runs", "signature"});
    for (size_t i = 0; i < figures->signatures.count && i < GPU_ROWS; i++) {
        const signature_profile *ran = &figures->signatures.items[i];
        if (ran->runs > 0)
            write_row(to, figure_duration(ran->gpu_ns / ran->runs),
                      figure_duration(ran->total_ns / ran->runs), ran->runs,
                      pool_format(&to->words.memory, "%s at %s", ran->label,
                                  phrase_location(&to->words, ran->location)));
    }
    fputc('\n', to->out);
}

/* Writes a table of GPU work. The second column has each row's share of `total_ns` or, if that is
 * UNKNOWN, its bytes. */
static void write_gpu_shares(text_page *to, const char *heading, const gpu_shares *shares,
                             int64_t total_ns)
{
    if (shares->count == 0)
        return;
    write_headings(to, (const char *[]){"GPU time", total_ns != UNKNOWN ? "share" : "data",
                                        "launches", heading});
    for (size_t i = 0; i < shares->count && i < GPU_ROWS; i++) {
        const gpu_load *load = &shares->items[i].load;
        char *name = shorten(printable(phrase_share(&to->words, &shares->items[i])), NAME_LIMIT);
        write_row(to, figure_duration(load->time_ns),
                  total_ns != UNKNOWN ? figure_share(load->time_ns, total_ns)
                                      : figure_bytes((double)load->bytes),
                  load->count, name);
        free(name);
    }
    fputc('\n', to->out);
}

static void write_gpu(text_page *to, const report *result)
{
    const gpu_profile *gpu = &result->gpu;
    int64_t total_ns = gpu->kernels.time_ns + gpu->copies.time_ns + gpu->memsets.time_ns;
    if (gpu->has_work)
        write_gpu_runs(to, &result->profile);
    write_gpu_shares(to, "kernel", &gpu->by_kernel, total_ns);
    write_gpu_shares(to, "creating line", &gpu->by_line, total_ns);
    write_gpu_shares(to, "copy", &gpu->by_direction, UNKNOWN);
    write_line(to, BLUE, "GPU: ", phrase_gpu(&to->words));
}

void write_profile(text_page *to)
{
    const report *result = to->words.result;
    if (result->profile.has_op_times)
        write_op_times(to, &result->profile);
    if (result->gpu.was_asked_for)
        write_gpu(to, result);
}
