#include "report/render/wording/phrases.h"

#include <fnmatch.h>
#include <inttypes.h>

#include "report/base/figures.h"
#include "report/base/paths.h"
#include "report/base/strings.h"

const char *phrase_severity(const finding *found)
{
    return found->is_error ? "error" : "note";
}

const char *phrase_location(phrase_context *words, const frame *location)
{
    const char *path = path_from(words->result->job.directory,
                                 location->file != NULL ? location->file : frame_path(location));
    return location->line > 0 ? PHRASE("%s:%" PRId64, path, location->line) : path;
}

const char *phrase_frame(phrase_context *words, const frame *location)
{
    const char *text = phrase_location(words, location);
    if (location->function != NULL)
        text = PHRASE("%s in %s", text, location->function);
    return location->offset != UNKNOWN ? PHRASE("%s+0x%" PRIx64, text, location->offset) : text;
}

const frame *shown_loop(const finding *found)
{
    return found->iterations > 1 ? found->loop : NULL;
}

const char *phrase_ranks(phrase_context *words, const char *lead, const rank_set *ranks)
{
    if (ranks->count == 0 || ranks->world_size == 1)
        return "";
    return PHRASE("%s%s", lead, rank_set_name(ranks, &words->memory));
}

const char *phrase_title(phrase_context *words, const finding *found)
{
    const char *ranks = phrase_ranks(words, ", on ", &found->ranks);
    if (shown_loop(found) == NULL)
        return PHRASE("%s%s", found->message, ranks);
    return PHRASE("%s%s in the loop at %s%s", found->message,
                  found->kind == KIND_GROWTH && found->holder.path == NULL ? "" : ",",
                  phrase_location(words, found->loop), ranks);
}

unit_totals units_of(phrase_context *words)
{
    const totals *sums = &words->result->totals;
    const unit_total all[] = {{"nodes", "Nodes", sums->nodes},
                              {"traces", "Traces", sums->traces},
                              {"compiles", "Compiles", sums->compiles},
                              {"autograd nodes", "Autograd nodes", sums->autograd_nodes}};
    unit_totals used = {0};
    for (size_t i = 0; i < COUNT_OF(all); i++)
        if (all[i].count > 0)
            push(used, all[i]);
    if (used.count == 0)
        push(used, all[0]);
    pool_adopt(&words->memory, used.items);
    return used;
}

static const char *phrase_units(phrase_context *words)
{
    const char *text = "";
    unit_totals used = units_of(words);
    each (unit, used)
        text = PHRASE("%s%s, ", text, figure_amount((double)unit->count, unit->name).text);
    return text;
}

/* An instrumented runtime names itself, and no format escapes the summary. */
static const char *runtime_title(const char *runtime)
{
    static const char *const titles[][2] = {{"cuda-graphs", "CUDA Graphs"},
                                            {"jax", "JAX"},
                                            {"pytorch", "PyTorch"},
                                            {"tensorflow", "TensorFlow"}};
    for (size_t i = 0; i < COUNT_OF(titles); i++)
        if (equals(titles[i][0], runtime))
            return titles[i][1];
    return fnmatch("+([[:alnum:] _-])", runtime, FNM_EXTMATCH) == 0 ? runtime : "another runtime";
}

static const char *phrase_runtimes(phrase_context *words)
{
    const char *text = "";
    size_t count = words->result->runtimes.count;
    for (size_t i = 0; i < count; i++) {
        const char *joint = i + 1 < count ? ", " : " and ";
        text = PHRASE("%s%s%s", text, i > 0 ? joint : "",
                      runtime_title(words->result->runtimes.items[i]));
    }
    return text;
}

static const char *phrase_work(phrase_context *words)
{
    const report *result = words->result;
    if (result->runtimes.count == 0)
        return "no runtime was seen at work";
    if (result->totals.runs == 0 && units_of(words).items[0].count == 0)
        return PHRASE("%s ran, and built no graph", phrase_runtimes(words));
    return PHRASE("%s%s in %s", phrase_units(words),
                  figure_amount((double)result->totals.runs, "runs").text, phrase_runtimes(words));
}

const char *phrase_summary(phrase_context *words)
{
    const report *result = words->result;
    size_t errors = count_errors(&result->findings);
    int64_t peak = result->totals.peak_tensor_bytes;
    return PHRASE(
        "%s, %s%s; %s%s%s", figure_amount((double)errors, "errors").text,
        figure_amount((double)(result->findings.count - errors), "notes").text,
        result->suppressed.count > 0 ? PHRASE(", %zu suppressed", result->suppressed.count) : "",
        phrase_work(words),
        peak > 0 ? PHRASE("; tensors peaked at %s", figure_bytes((double)peak).text) : "",
        phrase_ranks(words, "; ", &result->job.ranks));
}

const char *phrase_gpu(phrase_context *words)
{
    const gpu_profile *gpu = &words->result->gpu;
    if (!gpu->has_work && gpu->problem != NULL)
        return PHRASE("not watched: %s", gpu->problem);
    const char *text = "no work was seen";
    if (gpu->has_work)
        text = PHRASE(
            "busy for %s of %s (%s); %s, %s of %s, %s", figure_duration(gpu->busy_ns).text,
            figure_duration(gpu->span_ns).text, figure_share(gpu->busy_ns, gpu->span_ns).text,
            figure_amount((double)gpu->kernels.count, "kernels").text,
            gpu->copies.count == 1 ? "1 copy"
                                   : PHRASE("%s copies", figure_count(gpu->copies.count).text),
            figure_bytes((double)gpu->copies.bytes).text,
            figure_amount((double)gpu->memsets.count, "memsets").text);
    if (gpu->dropped_records > 0)
        text = PHRASE("%s; %s dropped", text,
                      figure_amount((double)gpu->dropped_records, "records").text);
    return gpu->problem != NULL ? PHRASE("%s; not all was watched: %s", text, gpu->problem) : text;
}

const char *phrase_share(phrase_context *words, const gpu_share *share)
{
    return share->location != NULL ? phrase_frame(words, share->location) : share->name;
}

const char *phrase_process(phrase_context *words, const process_profile *process)
{
    return process->rank != UNKNOWN
               ? PHRASE("%" PRId64 ", rank %" PRId64, process->pid, process->rank)
               : PHRASE("%" PRId64, process->pid);
}

const char *phrase_command(phrase_context *words)
{
    enum {
        WORDS_SHOWN = 64
    };
    const job_summary *job = &words->result->job;
    const char *text = "";
    for (size_t i = 0; i < job->command.count && i < WORDS_SHOWN; i++)
        text = PHRASE("%s%s%s", text, i > 0 ? " " : "",
                      job->command.items[i] != NULL ? job->command.items[i] : "");
    return job->command.count > WORDS_SHOWN ? PHRASE("%s ...", text) : text;
}

const char *phrase_count_change(phrase_context *words, int64_t before, int64_t after)
{
    if (before == after)
        return after != 0 ? PHRASE("%s", figure_count(after).text) : "";
    return PHRASE("%s -> %s (%s%s)", figure_count(before).text, figure_count(after).text,
                  after > before ? "+" : "", figure_count(after - before).text);
}

static figure mean_latency(const line_profile *line)
{
    return line->runs > 0 ? figure_duration(line->run_ns / line->runs) : (figure){"none"};
}

const char *phrase_latency_change(phrase_context *words, const line_change *change)
{
    if (change->before.runs + change->after.runs == 0)
        return "";
    return PHRASE("%s -> %s", mean_latency(&change->before).text,
                  mean_latency(&change->after).text);
}

const char *phrase_caveat(const comparison *changes)
{
    if (changes->after->reasons.count > 0)
        return "the new capture is not the whole of a job that ended well, so what seems fixed may "
               "only be unseen";
    if (changes->before->reasons.count > 0)
        return "the old capture is not the whole of a job that ended well, so what seems new may "
               "have been there";
    return NULL;
}
