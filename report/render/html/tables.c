/* The tables of runs, lines, ops, GPU work and processes. */
#include "report/render/html/cells.h"
#include "report/render/wording/training.h"

static void write_lines(html_page *to, const profile *figures)
{
    vocabulary names = vocabulary_of(to->words.result);
    size_t rows = begin_table(
        to, "lines", "Lines", figures->lines.count, 2,
        (const char *[]){"Line", "Source", names.units, "Data", names.runs, "Their time",
                         figures->has_op_times ? "Op calls" : NULL, "Op time", NULL});
    for (size_t i = 0; i < rows; i++) {
        const line_profile *line = &figures->lines.items[i];
        begin_row_of_line(to, line->location);
        write_count(to, line->added);
        write_bytes(to, line->bytes);
        write_count(to, line->runs);
        write_duration(to, line->run_ns);
        end_row(to, &line->executed);
    }
    end_table(to);
}

static void write_ops(html_page *to, const profile *figures)
{
    size_t rows =
        begin_table(to, "ops", "Op types", figures->ops.count, 1,
                    (const char *[]){"Op type", vocabulary_of(to->words.result).units,
                                     figures->has_op_times ? "Calls" : NULL, "Time", NULL});
    for (size_t i = 0; i < rows; i++) {
        fputs("<tr>", to->out);
        write_name(to, figures->ops.items[i].op);
        write_count(to, figures->ops.items[i].added);
        end_row(to, &figures->ops.items[i].executed);
    }
    end_table(to);
}

static void write_signatures(html_page *to, const profile *figures)
{
    bool has_gpu = to->words.result->gpu.has_work;
    vocabulary names = vocabulary_of(to->words.result);
    size_t rows =
        begin_table(to, "signatures", names.runs, figures->signatures.count, 2,
                    (const char *[]){names.signature, "First at", "Count", "Total", "Preparation",
                                     "Median", "p99", has_gpu ? "GPU busy" : NULL, NULL});
    for (size_t i = 0; i < rows; i++) {
        const signature_profile *signature = &figures->signatures.items[i];
        fputs("<tr>", to->out);
        write_name(to, signature->label);
        write_name(to, phrase_location(&to->words, signature->location));
        write_count(to, signature->runs);
        write_duration(to, signature->total_ns);
        write_duration(to, signature->prepare_ns);
        write_duration(to, signature->median_ns);
        write_duration(to, signature->p99_ns);
        if (has_gpu)
            write_duration(to, signature->gpu_ns);
        end_row(to, NULL);
    }
    end_table(to);
}

static void write_processes(html_page *to, const profile *figures)
{
    vocabulary names = vocabulary_of(to->words.result);
    size_t rows =
        begin_table(to, "processes", "Processes", figures->processes.count, 2,
                    (const char *[]){"Process", "Command", names.units, names.runs, "Their time",
                                     "Peak memory", "Dropped events", NULL});
    for (size_t i = 0; i < rows; i++) {
        const process_profile *process = &figures->processes.items[i];
        fprintf(to->out, "<tr><td>%s</td>", phrase_process(&to->words, process));
        write_name(to, process->command);
        write_count(to, process->added);
        write_count(to, process->runs);
        write_duration(to, process->run_ns);
        write_bytes(to, process->peak_resident_bytes);
        write_count(to, process->dropped_events);
        end_row(to, NULL);
    }
    end_table(to);
}

static void write_gpu_shares(html_page *to, const char *id, const char *title, const char *heading,
                             const gpu_shares *shares)
{
    if (shares->count == 0)
        return;
    bool has_bytes = false;
    each (share, *shares)
        has_bytes |= share->load.bytes > 0;
    size_t rows = begin_table(
        to, id, title, shares->count, 1,
        (const char *[]){heading, "Launches", "GPU time", has_bytes ? "Data" : NULL, NULL});
    for (const gpu_share *share = shares->items; share < shares->items + rows; share++) {
        fputs("<tr>", to->out);
        write_name(to, phrase_share(&to->words, share));
        write_count(to, share->load.count);
        write_duration(to, share->load.time_ns);
        if (has_bytes)
            write_bytes(to, share->load.bytes);
        end_row(to, NULL);
    }
    end_table(to);
}

void write_tables(html_page *to)
{
    const profile *figures = &to->words.result->profile;
    if (figures->signatures.count > 0)
        write_signatures(to, figures);
    if (figures->ops.count > 0) {
        write_lines(to, figures);
        write_ops(to, figures);
    }
    const gpu_profile *gpu = &to->words.result->gpu;
    write_gpu_shares(to, "kernels", "GPU kernels", "Kernel", &gpu->by_kernel);
    write_gpu_shares(to, "copies", "GPU copies", "Direction", &gpu->by_direction);
    write_gpu_shares(to, "gpu-lines", "GPU work by creating line", "Line", &gpu->by_line);
    write_gpu_shares(to, "gpu-ops", "GPU work by op type", "Op type", &gpu->by_op);
    write_processes(to, figures);
}
