/* The report for a terminal, in the manner of a compiler's diagnostics. */
#include <inttypes.h>

#include "report/base/strings.h"
#include "report/render/figures.h"
#include "report/render/render.h"
#include "report/render/unicode.h"

enum {
    OPS_SHOWN = 4,
    CALLERS_SHOWN = 4,
    ERRORS_IN_FULL = 10,
    NOTEWORTHY_BYTES = 1000,
};

#define RED "1;31"
#define GREEN "1;32"
#define YELLOW "1;33"
#define BLUE "1;34"
#define CYAN "1;36"

typedef struct page {
    FILE *out;
    bool has_colour;
    const report *result;
} page;

static void write_styled(const page *to, const char *style, const char *text)
{
    if (to->has_colour)
        fprintf(to->out, "\033[%sm%s\033[0m", style, text);
    else
        fputs(text, to->out);
}

static void write_path(const page *to, const char *path)
{
    const char *directory = to->result->job.directory;
    bool is_inside = directory != NULL && strlen(directory) > 1 && starts_with(path, directory) &&
                     path[strlen(directory)] == '/';
    write_printable(to->out, is_inside ? path + strlen(directory) + 1 : path);
}

static void write_location(const page *to, const frame *place)
{
    const char *path = place->file != NULL ? place->file : place->module;
    write_path(to, path != NULL ? path : "?");
    if (place->line > 0)
        fprintf(to->out, ":%" PRId64, place->line);
}

static void write_frame(const page *to, const frame *place)
{
    write_location(to, place);
    if (place->function != NULL) {
        fputs(" in ", to->out);
        write_printable(to->out, place->function);
    }
    if (place->offset != UNKNOWN)
        fprintf(to->out, "+0x%" PRIx64, place->offset);
}

static void write_source_line(const page *to, const frame *place)
{
    if (place->source == NULL)
        return;
    char gutter[32];
    snprintf(gutter, sizeof gutter, "%5" PRId64 " | ", place->line);
    write_styled(to, BLUE, gutter);
    write_printable(to->out, place->source);
    fputc('\n', to->out);
}

static void begin_remark(const page *to)
{
    write_styled(to, BLUE, "   = ");
}

static void write_remark(const page *to, const char *label, const char *text)
{
    if (text == NULL)
        return;
    begin_remark(to);
    write_styled(to, CYAN, label);
    fputs(": ", to->out);
    write_printable(to->out, text);
    fputc('\n', to->out);
}

static void write_title(const page *to, const finding *found, const char *style, const char *label)
{
    write_styled(to, style, label);
    fprintf(to->out, ": %s", found->message);
    if (found->loop != NULL && found->iterations > 1) {
        fputs(found->kind == KIND_GROWTH ? " in the loop at " : ", in the loop at ", to->out);
        write_location(to, found->loop);
    }
    fputc('\n', to->out);
    write_styled(to, BLUE, "  --> ");
    write_frame(to, found->place);
    fputc('\n', to->out);
}

static bool holds_loop(const finding *found, const frame *place)
{
    const frame *loop = found->loop;
    return loop != NULL && found->iterations > 1 && equals(place->file, loop->file) &&
           equals(place->function, loop->function);
}

static void write_excerpt(const page *to, const finding *found, const frame *place)
{
    if (holds_loop(found, place) && found->loop->line < place->line) {
        write_source_line(to, found->loop);
        if (place->line > found->loop->line + 1)
            write_styled(to, BLUE, "  ... |\n");
    }
    write_source_line(to, place);
}

/* The user's own frames from the blamed one out to the loop. */
static void write_callers(const page *to, const finding *found)
{
    const frame *end = found->stack.items + found->stack.count, *last = found->place;
    int shown = 0;
    for (const frame *caller = last + 1; caller < end && !holds_loop(found, last); caller++) {
        if (caller->origin != found->place->origin)
            continue;
        last = caller;
        if (shown++ >= CALLERS_SHOWN && !holds_loop(found, caller))
            continue;
        write_styled(to, BLUE, "  called from ");
        write_frame(to, caller);
        fputc('\n', to->out);
        if (holds_loop(found, caller))
            write_excerpt(to, found, caller);
    }
}

static void write_ops(const page *to, const op_counts *ops)
{
    for (size_t i = 0; i < ops->count && i < OPS_SHOWN; i++) {
        fputs(i == 0 ? " (" : ", ", to->out);
        write_printable(to->out, ops->items[i].op);
    }
    if (ops->count > OPS_SHOWN)
        fprintf(to->out, " and %zu more", ops->count - OPS_SHOWN);
    fputs(ops->count > 0 ? ")" : "", to->out);
}

static void write_counts(const page *to, const finding *found)
{
    begin_remark(to);
    fputc('+', to->out);
    write_printable(to->out, figure_amount(found->per_iteration, found->unit).text);
    fputs(found->iterations > 1 ? " per iteration" : "", to->out);
    write_ops(to, &found->ops);
    if (found->iterations > 1)
        fprintf(to->out, ", %s times", figure_count(found->iterations).text);
    if (found->kind == KIND_GROWTH) {
        fprintf(to->out, ": %s -> ", figure_count(found->size_before).text);
        write_printable(to->out, figure_amount((double)found->size_after, found->unit).text);
    }
    fputc('\n', to->out);
}

static void write_size(const page *to, const finding *found)
{
    if (found->bytes >= NOTEWORTHY_BYTES) {
        begin_remark(to);
        fprintf(to->out, "%s of data is embedded in the graph\n",
                figure_bytes((double)found->bytes).text);
    }
    if (found->iterations_to_limit != UNKNOWN) {
        begin_remark(to);
        fprintf(to->out, "the graph reaches the 2 GB limit in about %s\n",
                figure_amount((double)found->iterations_to_limit, "more iterations").text);
    }
}

static void write_cost(const page *to, const finding *found)
{
    if (found->lost_ns <= 0)
        return;
    begin_remark(to);
    if (found->last_latency_ns > found->first_latency_ns)
        fprintf(to->out, "these runs went from %s to %s; ",
                figure_duration(found->first_latency_ns).text,
                figure_duration(found->last_latency_ns).text);
    else if (found->last_latency_ns != UNKNOWN)
        fprintf(to->out, "these runs take %s each; ", figure_duration(found->last_latency_ns).text);
    fprintf(to->out, "%s of the job's %s in runs went to %s\n",
            figure_duration(found->lost_ns).text, figure_duration(to->result->totals.run_ns).text,
            found->kind == KIND_GROWTH ? "the growth" : "preparing them");
}

static void write_finding(const page *to, const finding *found, bool in_full)
{
    bool is_error = finding_is_error(found);
    write_title(to, found, is_error ? RED : CYAN, is_error ? "error" : "note");
    write_excerpt(to, found, found->place);
    if (in_full)
        write_callers(to, found);
    write_counts(to, found);
    if (in_full) {
        write_size(to, found);
        write_cost(to, found);
        write_remark(to, "cause", found->cause);
        write_remark(to, "fix", found->fix);
    }
    write_remark(to, "hint", found->hint);
    fputc('\n', to->out);
}

static void write_verdict(const page *to, size_t errors)
{
    static const char *const styles[] = {
        [VERDICT_CLEAN] = GREEN, [VERDICT_BLOAT] = RED, [VERDICT_INCONCLUSIVE] = YELLOW};
    const report *result = to->result;
    fputs("verdict: ", to->out);
    write_styled(to, styles[result->verdict], verdict_name(result->verdict));
    fprintf(to->out, " (%s, %s; %s, %s)\n", figure_amount((double)errors, "errors").text,
            figure_amount((double)(result->findings.count - errors), "notes").text,
            figure_amount((double)result->totals.nodes, "nodes").text,
            figure_amount((double)result->totals.runs, "runs").text);
    each (doubt, result->reasons)
        write_remark(to, result->verdict == VERDICT_BLOAT ? "also" : "because", doubt->message);
}

void render_text(const report *result, const render_target *target)
{
    page to = {target->stream, target->has_colour, result};
    size_t errors = 0;
    each (found, result->findings) {
        errors += finding_is_error(found);
        write_finding(&to, found,
                      finding_is_error(found) ? errors <= ERRORS_IN_FULL
                                              : found->kind != KIND_LATE);
    }
    write_verdict(&to, errors);
}

void render_warning(const report *result, const finding *found, const render_target *target)
{
    page to = {target->stream, target->has_colour, result};
    fputs("graphbloat: ", to.out);
    write_title(&to, found, YELLOW, "warning");
    write_source_line(&to, found->place);
    write_remark(&to, "fix", found->fix);
}
