/* The short training profile in the text report, and its comparison in a diff. */
#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "report/base/figures.h"
#include "report/render/text/page.h"
#include "report/render/wording/training.h"

enum {
    MODULES_SHOWN = 12,
    LINES_SHOWN = 5,
};

static void write_steps(text_page *to, const step_totals *steps)
{
    phrase_context *words = &to->words;
    int64_t total_ns = sum_of_parts(steps->time_ns);
    bool has_gpu = sum_of_parts(steps->gpu_ns) > 0;
    fprintf(to->out, "%9s %9s  %spart of a step, over %s\n", "time", "share",
            has_gpu ? " GPU time  " : "", figure_amount((double)steps->count, "steps").text);
    for (step_part part = 0; part < STEP_PARTS; part++)
        if (steps->time_ns[part] > 0)
            write_line(
                to, BLUE,
                PHRASE("%9s %9s  %s", figure_duration(steps->time_ns[part] / steps->count).text,
                       figure_share(steps->time_ns[part], total_ns).text,
                       has_gpu ? PHRASE("%9s  ",
                                        figure_duration(steps->gpu_ns[part] / steps->count).text)
                               : ""),
                step_part_name(part));
    sentences remarks = remarks_on_steps(words);
    each (remark, remarks)
        write_line(to, BLUE, "   = ", *remark);
    fputc('\n', to->out);
}

/* Returns the module's share of the largest model, by the measure in which that is greatest. */
static double share_of(const training_profile *training, const module_profile *module)
{
    const module_profile *top = training->modules.items;
    const int64_t shares[][2] = {
        {module->saved_bytes, top->saved_bytes},
        {module->forward_ns + module->backward_ns, top->forward_ns + top->backward_ns},
        {module->peak_bytes, top->peak_bytes},
        {module->nodes, top->nodes},
    };
    double share = 0;
    for (size_t i = 0; i < COUNT_OF(shares); i++)
        share = fmax(share, (double)shares[i][0] / fmax((double)shares[i][1], 1));
    return module->is_repeat ? 0 : share;
}

/* Returns the share that a module needs, for only a few to be shown. A parent has no less than its
 * child, so they still form a tree. */
static double least_share(const training_profile *training)
{
    for (double least = 0.001;; least *= 1.1) {
        size_t count = 0;
        each (module, training->modules)
            count += share_of(training, module) >= least;
        if (count <= MODULES_SHOWN)
            return least;
    }
}

static void write_modules(text_page *to, const training_profile *training)
{
    phrase_context *words = &to->words;
    bool are_scopes = training->modules.items[0].model[0] == '\0';
    fprintf(to->out, "%9s %s%s %s\n", "nodes", are_scopes ? "" : "    saved   at peak ",
            training->has_module_times ? "  forward  backward " : "",
            are_scopes ? "name scope" : "module, for one step");
    double least = least_share(training);
    each (module, training->modules) {
        if (share_of(training, module) < least)
            continue;
        const char *bytes =
            PHRASE("%9s %9s ", figure_bytes(per_step(training, module->saved_bytes)).text,
                   figure_bytes((double)module->peak_bytes).text);
        const char *times =
            PHRASE("%9s %9s ", figure_duration(module->forward_ns / training->steps_measured).text,
                   figure_duration(module->backward_ns / training->steps_measured).text);
        write_line(to, BLUE,
                   PHRASE("%9s %s%s %*s",
                          figure_count(llround(per_step(training, module->nodes))).text,
                          are_scopes ? "" : bytes, training->has_module_times ? times : "",
                          2 * module->depth, ""),
                   phrase_module(words, module));
    }
    fputc('\n', to->out);
}

static void write_peak(text_page *to, const training_profile *training)
{
    phrase_context *words = &to->words;
    fprintf(to->out, "%9s %9s  line that made the tensors\n", "at peak", "share");
    for (size_t i = 0; i < MIN(training->lines_at_peak.count, LINES_SHOWN); i++) {
        const line_bytes *line = &training->lines_at_peak.items[i];
        const char *source = line->location->source != NULL ? line->location->source : "";
        write_line(to, BLUE,
                   PHRASE("%9s %9s  ", figure_bytes((double)line->bytes).text,
                          figure_share(line->bytes, training->peak_bytes).text),
                   PHRASE("%s  %.60s", phrase_short_location(words, line->location),
                          source + strspn(source, " \t")));
    }
    fputc('\n', to->out);
}

void write_training(text_page *to)
{
    const training_profile *training = &to->words.result->training;
    if (training->steps.count > 0)
        write_steps(to, &training->steps);
    if (training->modules.count > 0)
        write_modules(to, training);
    if (training->steps.count > 0 && training->lines_at_peak.count > 0)
        write_peak(to, training);
}

static const char *phrase_change(phrase_context *words, figure before, figure after)
{
    return PHRASE("%s -> %s", before.text, after.text);
}

void write_training_diff(text_page *to, const comparison *changes)
{
    phrase_context *words = &to->words;
    const step_totals *before = &changes->before->training.steps;
    const step_totals *after = &changes->after->training.steps;
    if (before->count > 0 && after->count > 0) {
        fprintf(to->out, "\n%-26s part of a step\n", "time");
        for (step_part part = 0; part < STEP_PARTS; part++)
            fprintf(to->out, "%-26s %s\n",
                    phrase_change(words, figure_duration(before->time_ns[part] / before->count),
                                  figure_duration(after->time_ns[part] / after->count)),
                    step_part_name(part));
    }
    bool has_times =
        changes->before->training.has_module_times && changes->after->training.has_module_times;
    if (changes->modules.count > 0)
        fprintf(to->out, "\n%-18s %-22s %smodule, for one step\n", "nodes", "saved",
                has_times ? PHRASE("%-22s ", "time") : "");
    for (size_t i = 0; i < MIN(changes->modules.count, MODULES_SHOWN); i++) {
        const module_change *one = &changes->modules.items[i];
        const char *times = phrase_change(words, figure_duration(one->before.time_ns),
                                          figure_duration(one->after.time_ns));
        fprintf(
            to->out, "%-18s %-22s %s",
            phrase_change(words, figure_count(one->before.nodes), figure_count(one->after.nodes)),
            phrase_change(words, figure_bytes((double)one->before.saved_bytes),
                          figure_bytes((double)one->after.saved_bytes)),
            has_times ? PHRASE("%-22s ", times) : "");
        write_line(to, BLUE, "", one->name);
    }
}
