/* The tables of the parts of a step, of modules, and of the peak. */
#include <math.h>

#include "report/render/html/cells.h"
#include "report/render/wording/training.h"

static void write_parts(html_page *to, const step_totals *steps)
{
    bool has_gpu = sum_of_parts(steps->gpu_ns) > 0;
    begin_table(to, "parts", "The parts of a step", STEP_PARTS, 1,
                (const char *[]){"Part", "For one step", "Share", "Total",
                                 has_gpu ? "GPU time launched" : NULL, NULL});
    for (step_part part = 0; part < STEP_PARTS; part++) {
        fputs("<tr>", to->out);
        write_name(to, step_part_name(part));
        write_duration(to, steps->time_ns[part] / steps->count);
        write_share(to, steps->time_ns[part], sum_of_parts(steps->time_ns));
        write_duration(to, steps->time_ns[part]);
        if (has_gpu)
            write_duration(to, steps->gpu_ns[part]);
        end_row(to, NULL);
    }
    end_table(to);
    fputs("<p class=\"aside\">These are the host's times. A GPU works behind the host, so its time "
          "shows in whichever part waits for it.</p>\n",
          to->out);
}

/* Returns the greatest depth at which the tree has room for all its rows. */
static int depth_that_fits(const training_profile *training, size_t *rows)
{
    int depth = 0;
    for (size_t count = 0;; depth++) {
        *rows = count;
        each (module, training->modules)
            count += module->depth == depth && !module->is_repeat;
        if (count == *rows || (count > MOST_ROWS && depth > 1))
            return depth - 1;
    }
}

static void write_modules(html_page *to, const training_profile *training)
{
    bool are_scopes = training->modules.items[0].model[0] == '\0';
    const char *forward = training->has_module_times ? "Forward" : NULL;
    size_t rows;
    int depth = depth_that_fits(training, &rows);
    rows = are_scopes ? begin_table(to, "modules", "Name scopes", rows, 1,
                                    (const char *[]){"Scope", "Nodes", forward, "Backward", NULL})
                      : begin_table(to, "modules", "Modules, for one step", rows, 1,
                                    (const char *[]){"Module", "Nodes", "Saved for backward",
                                                     "At the peak", forward, "Backward", NULL});
    each (module, training->modules) {
        if (module->is_repeat || module->depth > depth || rows == 0)
            continue;
        rows--;
        fprintf(to->out, "<tr><td style=\"--depth: %d\">", module->depth);
        write_between(to, "", phrase_module(&to->words, module), NAME_LIMIT, "</td>");
        write_count(to, llround(per_step(training, module->nodes)));
        if (!are_scopes) {
            write_bytes(to, llround(per_step(training, module->saved_bytes)));
            write_bytes(to, module->peak_bytes);
        }
        if (training->has_module_times) {
            write_duration(to, module->forward_ns / training->steps_measured);
            write_duration(to, module->backward_ns / training->steps_measured);
        }
        end_row(to, NULL);
    }
    end_table(to);
}

static void write_peak(html_page *to, const training_profile *training)
{
    size_t rows = begin_table(to, "at-peak", "The lines that made the tensors of the peak",
                              training->lines_at_peak.count, 2,
                              (const char *[]){"Line", "Source", "Bytes", "Share", NULL});
    for (size_t i = 0; i < rows; i++) {
        const line_bytes *line = &training->lines_at_peak.items[i];
        begin_row_of_line(to, line->location);
        write_bytes(to, line->bytes);
        write_share(to, line->bytes, training->peak_bytes);
        end_row(to, NULL);
    }
    end_table(to);
}

void write_training_tables(html_page *to)
{
    const training_profile *training = &to->words.result->training;
    if (training->steps.count > 0)
        write_parts(to, &training->steps);
    if (training->modules.count > 0)
        write_modules(to, training);
    if (training->lines_at_peak.count > 0)
        write_peak(to, training);
}
