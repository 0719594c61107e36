/* The HTML report: one file that loads nothing, and needs its script only to sort tables
 * and to draw the flame graph. */
#include "report/base/embed.h"
#include "report/base/figures.h"
#include "report/render/html/parts.h"
#include "report/render/render.h"
#include "report/render/wording/training.h"
#include "report/version.h"

EMBED(head_html, "report/render/html/head.html");
EMBED(style_css, "report/render/html/style.css");
EMBED(sort_js, "report/render/html/sort.js");
EMBED(flame_js, "report/render/html/flame.js");

enum {
    NOTICES_SHOWN = 20
};

static void write_tile(const html_page *to, const char *name, figure value)
{
    fprintf(to->out, "<div><dt>%s</dt><dd>%s</dd></div>\n", name, value.text);
}

static const char *headline_of(const report *result)
{
    if (result->verdict == VERDICT_CLEAN && result->suppressed.count > 0)
        return "Nothing is wrong but what is suppressed";
    if (result->verdict == VERDICT_BLOAT)
        return "This job bloats its graph";
    return result->verdict == VERDICT_CLEAN ? "No graph of this job keeps growing"
                                            : "This job could not be judged";
}

static void write_header(html_page *to)
{
    const report *result = to->words.result;
    const char *name = verdict_name(result->verdict);
    fprintf(to->out, "<header class=\"%s\">\n<h1><span class=\"badge\">%s</span> %s</h1>\n", name,
            name, headline_of(result));
    write_between(to, "<p><code>", phrase_command(&to->words), SENTENCE_LIMIT,
                  "</code></p>\n<ul class=\"notices\">");
    for (size_t i = 0; i < result->reasons.count && i < NOTICES_SHOWN; i++)
        write_between(to, "<li>", result->reasons.items[i].message, SENTENCE_LIMIT, "</li>");
    for (size_t i = 0; i < result->warnings.count && i < NOTICES_SHOWN; i++)
        write_between(to, "<li>", result->warnings.items[i], SENTENCE_LIMIT, "</li>");
    const char *ranks = phrase_ranks(&to->words, "This is the report of ", &result->job.ranks);
    if (ranks[0] != '\0')
        write_between(to, "<li>", ranks, SENTENCE_LIMIT, "</li>");
    if (result->gpu.was_asked_for)
        write_between(to, "<li>GPU: ", phrase_gpu(&to->words), SENTENCE_LIMIT, "</li>");
    fputs("</ul>\n<dl class=\"tiles\">\n", to->out);
    int64_t errors = (int64_t)count_errors(&result->findings);
    write_tile(to, "Errors", figure_count(errors));
    write_tile(to, "Notes", figure_count((int64_t)result->findings.count - errors));
    unit_totals used = units_of(&to->words);
    each (unit, used)
        write_tile(to, unit->title, figure_count(unit->count));
    const step_totals *steps = &result->training.steps;
    if (steps->count > 0) {
        write_tile(to, "Steps", figure_count(steps->count));
        write_tile(to, "A step", figure_duration(sum_of_parts(steps->time_ns) / steps->count));
    } else {
        write_tile(to, vocabulary_of(result).runs, figure_count(result->totals.runs));
        write_tile(to, "Their time", figure_duration(result->totals.run_ns));
    }
    if (result->totals.peak_tensor_bytes > 0)
        write_tile(to, "Tensors at their peak",
                   figure_bytes((double)result->totals.peak_tensor_bytes));
    if (result->totals.build_ns > 0)
        write_tile(to, "Tracing, compiling", figure_duration(result->totals.build_ns));
    if (result->gpu.has_work)
        write_tile(to, "GPU busy", figure_share(result->gpu.busy_ns, result->gpu.span_ns));
    if (result->job.duration_ns != UNKNOWN)
        write_tile(to, "Whole job", figure_duration(result->job.duration_ns));
    if (result->job.exit_status != UNKNOWN)
        write_tile(to, "Exit status", figure_count(result->job.exit_status));
    fputs("</dl>\n</header>\n", to->out);
}

static void write_training(html_page *to)
{
    sentences remarks = remarks_on_steps(&to->words);
    fputs("<ul class=\"notices\">", to->out);
    each (remark, remarks)
        write_between(to, "<li class=\"advice\">", *remark, SENTENCE_LIMIT, "</li>");
    fputs("</ul>\n", to->out);
    write_step_charts(to);
    write_training_tables(to);
    write_flame_graph(to);
}

void render_html(const report *result, const render_target *target)
{
    html_page to = {target->stream, {.result = result}};
    fprintf(to.out, "%s<title>graphbloat: %s</title>\n<style>\n%s</style>\n</head>\n<body>\n",
            head_html, verdict_name(result->verdict), style_css);
    write_header(&to);
    fputs("<main>\n", to.out);
    if (result->findings.count > 0) {
        fputs("<h2>Findings</h2>\n", to.out);
        write_findings(&to, &result->findings);
    }
    if (result->suppressed.count > 0) {
        fputs("<h2>Suppressed</h2>\n", to.out);
        write_findings(&to, &result->suppressed);
    }
    if (result->profile.processes.count > 0) {
        fputs("<h2>Profile</h2>\n", to.out);
        write_training(&to);
        fputs("<h2>Over time</h2>\n", to.out);
        write_timeline(&to);
        fputs("<h2>Details</h2>\n", to.out);
        write_histogram(&to);
        write_tables(&to);
    }
    fprintf(to.out,
            "</main>\n<footer>graphbloat " GRAPHBLOAT_VERSION
            "</footer>\n<script>\n%s\n%s</script>\n</body>\n</html>\n",
            sort_js, flame_js);
    pool_free(&to.words.memory);
}
