/* The report for a terminal, in the manner of a compiler's diagnostics. */
#include <inttypes.h>

#include "report/base/figures.h"
#include "report/base/strings.h"
#include "report/base/unicode.h"
#include "report/render/render.h"
#include "report/render/text/page.h"
#include "report/render/wording/remarks.h"

enum {
    CALLERS_SHOWN = 4,
    FINDINGS_IN_FULL = 10,
    ROUTINE_NOTES_SHOWN = 3,
    CHANGES_SHOWN = 30
};

static void write_source_line(text_page *to, const frame *location)
{
    if (location->source != NULL)
        write_line(to, BLUE, pool_format(&to->words.memory, "%5" PRId64 " | ", location->line),
                   location->source);
}

static void write_remark(text_page *to, const char *label, const char *text)
{
    write_styled(to, BLUE, "   = ");
    write_line(to, CYAN, label != NULL ? pool_format(&to->words.memory, "%s: ", label) : "", text);
}

static void write_title(text_page *to, const finding *found, const char *style, const char *label)
{
    write_line(to, style, pool_format(&to->words.memory, "%s: ", label),
               phrase_title(&to->words, found));
    if (found->kind != KIND_MEMORY_GROWTH)
        write_line(to, BLUE, "  --> ", phrase_frame(&to->words, found->location));
}

static bool holds_loop(const finding *found, const frame *location)
{
    const frame *loop = shown_loop(found);
    return loop != NULL && equals(location->file, loop->file) &&
           equals(location->function, loop->function);
}

static void write_excerpt(text_page *to, const finding *found, const frame *location)
{
    if (holds_loop(found, location) && found->loop->line < location->line) {
        write_source_line(to, found->loop);
        if (location->line > found->loop->line + 1)
            write_styled(to, BLUE, "  ... |\n");
    }
    write_source_line(to, location);
}

/* Writes the user's own frames, from the blamed one out to the loop. What a holder is given
 * may come from further out. */
static void write_callers(text_page *to, const finding *found)
{
    const frame *last = NULL;
    int shown = 0;
    each (caller, found->stack) {
        if (caller == found->location)
            last = caller;
        if (last == NULL || caller == last || caller->origin != last->origin ||
            (holds_loop(found, last) && found->holder.path == NULL))
            continue;
        last = caller;
        if (shown++ < CALLERS_SHOWN || holds_loop(found, caller))
            write_line(to, BLUE, "  called from ", phrase_frame(&to->words, caller));
        if (holds_loop(found, caller))
            write_excerpt(to, found, caller);
    }
}

static void write_finding(text_page *to, const finding *found, bool in_full)
{
    write_title(to, found, found->is_error ? RED : CYAN, phrase_severity(found));
    write_excerpt(to, found, found->location);
    if (found->stopped_job)
        each (caller, found->stack)
            write_line(to, BLUE, "  at ", phrase_frame(&to->words, caller));
    else if (in_full)
        write_callers(to, found);
    remarks list = phrase_remarks(&to->words, found);
    each (one, list)
        if (in_full || one == list.items)
            write_remark(to, one->label, one->text);
    if (in_full && found->is_error && found->kind != KIND_BUDGET)
        write_remark(to, "id", found->id);
    fputc('\n', to->out);
}

static void write_brief(text_page *to, const char *style, const char *lead, const finding *found,
                        const char *ending)
{
    write_line(to, style, lead,
               pool_format(&to->words.memory, "%s at %s%s%s", finding_kind_name(found->kind),
                           phrase_frame(&to->words, found->location),
                           phrase_ranks(&to->words, ", on ", &found->ranks), ending));
}

static void write_verdict(text_page *to, const char *lead, const report *result)
{
    static const char *const styles[] = {
        [VERDICT_CLEAN] = GREEN, [VERDICT_BLOAT] = RED, [VERDICT_INCONCLUSIVE] = YELLOW};
    to->words.result = result;
    fputs(lead, to->out);
    write_styled(to, styles[result->verdict], verdict_name(result->verdict));
    fprintf(to->out, " (%s)\n", phrase_summary(&to->words));
    each (doubt, result->reasons)
        write_remark(to, result->verdict == VERDICT_BLOAT ? "also" : "because", doubt->message);
}

static void write_ending(text_page *to, const report *result)
{
    each (found, result->suppressed)
        write_brief(to, CYAN, "suppressed: ", found,
                    pool_format(&to->words.memory, ", by '%s'", found->suppressed_by));
    if (result->suppressed.count > 0)
        fputc('\n', to->out);
    write_profile(to);
    write_verdict(to, "verdict: ", result);
}

static void write_report(const report *result, const render_target *target, bool has_training)
{
    text_page to = {target->stream, target->has_colour, {.result = result}};
    each (found, result->findings)
        write_finding(&to, found, found - result->findings.items < FINDINGS_IN_FULL);
    if (has_training)
        write_training(&to);
    write_ending(&to, result);
    pool_free(&to.words.memory);
}

void render_text(const report *result, const render_target *target)
{
    write_report(result, target, true);
}

void render_text_of_gate(const report *result, const render_target *target)
{
    write_report(result, target, false);
}

/* Most healthy jobs have some of these. */
static bool is_routine(const finding *found)
{
    return !found->is_error && (found->kind == KIND_LATE || found->kind == KIND_GRAPH_BREAK);
}

static void write_routine_notes(text_page *to, const report *result)
{
    pool *memory = &to->words.memory;
    size_t count = 0;
    each (found, result->findings)
        if (is_routine(found) && count++ < ROUTINE_NOTES_SHOWN)
            write_line(to, CYAN, "note: ",
                       pool_format(memory, "%s: %s", phrase_location(&to->words, found->location),
                                   found->message));
    if (count == 0)
        return;
    size_t rest = count > ROUTINE_NOTES_SHOWN ? count - ROUTINE_NOTES_SHOWN : 0;
    write_remark(to, NULL,
                 pool_format(memory, "'graphbloat report' has the details%s",
                             rest > 0 ? pool_format(memory, ", and %zu more", rest) : ""));
    fputc('\n', to->out);
}

void render_text_after_job(const report *result, const render_target *target)
{
    text_page to = {target->stream, target->has_colour, {.result = result}};
    each (found, result->findings)
        if (!is_routine(found))
            write_finding(&to, found, found - result->findings.items < FINDINGS_IN_FULL);
    write_routine_notes(&to, result);
    write_ending(&to, result);
    pool_free(&to.words.memory);
}

void render_warning(const report *result, const finding *found, const render_target *target)
{
    text_page to = {target->stream, target->has_colour, {.result = result}};
    fputs("graphbloat: ", to.out);
    write_title(&to, found, YELLOW, "warning");
    write_source_line(&to, found->location);
    write_remark(&to, "fix", found->fix);
    pool_free(&to.words.memory);
}

void render_text_diff(const comparison *changes, const render_target *target)
{
    static const char columns[] = "%-26s %-26s %-18s ";
    text_page to = {target->stream, target->has_colour, {0}};
    phrase_context *words = &to.words;
    write_verdict(&to, "old: ", changes->before);
    write_verdict(&to, "new: ", changes->after);
    if (phrase_caveat(changes) != NULL)
        write_remark(&to, "note", phrase_caveat(changes));
    fputs(changes->appeared.count + changes->fixed.count > 0 ? "\n" : "", to.out);
    each (found, changes->appeared)
        write_brief(&to, (*found)->is_error ? RED : CYAN,
                    (*found)->is_error ? "new error: " : "new note: ", *found, "");
    words->result = changes->before;
    each (found, changes->fixed)
        write_brief(&to, GREEN, "fixed: ", *found, "");

    if (changes->lines.count > 0)
        fprintf(to.out, "\n%sline\n",
                pool_format(&words->memory, columns, "units", "runs", "latency"));
    for (size_t i = 0; i < changes->lines.count && i < CHANGES_SHOWN; i++) {
        const line_change *change = &changes->lines.items[i];
        words->result = change->after.location != NULL ? changes->after : changes->before;
        fprintf(to.out, columns,
                phrase_count_change(words, change->before.added, change->after.added),
                phrase_count_change(words, change->before.runs, change->after.runs),
                phrase_latency_change(words, change));
        write_printable(to.out, phrase_frame(words, change->location));
        fputs(change->after.location == NULL ? " (old)\n" : "\n", to.out);
    }
    if (changes->lines.count > CHANGES_SHOWN)
        fprintf(to.out, "and %zu more lines, which --format json lists\n",
                changes->lines.count - CHANGES_SHOWN);
    write_training_diff(&to, changes);
    pool_free(&words->memory);
}
