/* A comment for a pull request. All that may hold the user's text is set as code, where no markup,
 * mention or link takes effect. It stays within the 64 kB that GitHub allows. */
#include <inttypes.h>

#include "report/base/strings.h"
#include "report/base/unicode.h"
#include "report/render/render.h"
#include "report/render/wording/remarks.h"

enum {
    FINDINGS_SHOWN = 12,
    ROWS_SHOWN = 30,
    MAX_SPAN = 200,
    MAX_BLOCK = 2400
};

static size_t longest_backtick_run(const char *text)
{
    size_t longest = 0;
    for (; (text = strchr(text, '`')) != NULL; text += strspn(text, "`"))
        longest = strspn(text, "`") > longest ? strspn(text, "`") : longest;
    return longest;
}

static void write_backticks(FILE *out, size_t count)
{
    while (count-- > 0)
        fputc('`', out);
}

/* Writes the user's text as inline code. In a table a pipe is escaped, since it ends the cell even
 * inside code. */
static void write_code(FILE *out, const char *text, bool is_in_table)
{
    char *shown = shorten(printable(text), MAX_SPAN);
    size_t fence = longest_backtick_run(shown) + 1;
    write_backticks(out, fence);
    fputs(fence > 1 || shown[0] == '\0' ? " " : "", out);
    for (const char *letter = shown; *letter != '\0'; letter++)
        fprintf(out, is_in_table && *letter == '|' ? "\\%c" : "%c", *letter);
    fputs(fence > 1 ? " " : "", out);
    write_backticks(out, fence);
    free(shown);
}

static const char *excerpt_line(phrase_context *words, const frame *location)
{
    if (location == NULL || location->source == NULL)
        return "";
    const char *source = pool_adopt(&words->memory, shorten(printable(location->source), MAX_SPAN));
    return pool_format(&words->memory, "%5" PRId64 " | %s\n", location->line, source);
}

static void write_finding(FILE *out, phrase_context *words, const finding *found)
{
    fprintf(out, "\n### %s: %s at ", found->is_error ? "Error" : "Note",
            finding_kind_name(found->kind));
    write_code(out, phrase_frame(words, found->location), false);
    const frame *loop = shown_loop(found);
    bool has_loop_above = loop != NULL && equals(loop->file, found->location->file) &&
                          loop->line < found->location->line;
    char *block =
        shorten(checked(strdup(pool_format(
                    &words->memory, "%s%s\n%s", excerpt_line(words, has_loop_above ? loop : NULL),
                    excerpt_line(words, found->location), phrase_finding(words, found)))),
                MAX_BLOCK);
    size_t fence = longest_backtick_run(block) + 3;
    fputs("\n\n", out);
    write_backticks(out, fence);
    fprintf(out, "text\n%s\n", block + (block[0] == '\n'));
    write_backticks(out, fence);
    fputc('\n', out);
    free(block);
}

static void write_item(FILE *out, phrase_context *words, const char *lead, const finding *found)
{
    fprintf(out, "- %s%s at ", lead, finding_kind_name(found->kind));
    write_code(out, phrase_frame(words, found->location), false);
    fputs(phrase_ranks(words, ", on ", &found->ranks), out);
    if (found->suppressed_by != NULL) {
        fputs(", by ", out);
        write_code(out, found->suppressed_by, false);
    }
    fputc('\n', out);
}

static void write_rest(FILE *out, size_t count, size_t shown)
{
    if (count > shown)
        fprintf(out, "\nAnd %zu more.\n", count - shown);
}

static void write_reasons(FILE *out, const report *result)
{
    for (size_t i = 0; i < result->reasons.count && i < FINDINGS_SHOWN; i++) {
        fputs(i == 0 ? "\nIt cannot be called clean:\n\n- " : "- ", out);
        write_code(out, result->reasons.items[i].message, false);
        fputc('\n', out);
    }
}

void render_markdown(const report *result, const render_target *target)
{
    FILE *out = target->stream;
    phrase_context words = {.result = result};
    fprintf(out, "## graphbloat: %s\n\n", verdict_name(result->verdict));
    write_code(out, phrase_command(&words), false);
    fprintf(out, ": %s\n", phrase_summary(&words));
    if (result->gpu.was_asked_for) {
        fputs("\nGPU: ", out);
        write_code(out, phrase_gpu(&words), false);
        fputc('\n', out);
    }
    write_reasons(out, result);
    for (size_t i = 0; i < result->findings.count && i < FINDINGS_SHOWN; i++)
        write_finding(out, &words, &result->findings.items[i]);
    write_rest(out, result->findings.count, FINDINGS_SHOWN);
    fputs(result->suppressed.count > 0 ? "\n### Suppressed\n\n" : "", out);
    for (size_t i = 0; i < result->suppressed.count && i < FINDINGS_SHOWN; i++)
        write_item(out, &words, "", &result->suppressed.items[i]);
    write_rest(out, result->suppressed.count, FINDINGS_SHOWN);
    pool_free(&words.memory);
}

static void write_changed_findings(FILE *out, phrase_context *words, const finding_list *list,
                                   const char *lead)
{
    fputs(list->count > 0 ? "\n" : "", out);
    for (size_t i = 0; i < list->count && i < ROWS_SHOWN; i++)
        write_item(out, words, lead, list->items[i]);
    write_rest(out, list->count, ROWS_SHOWN);
}

void render_markdown_diff(const comparison *changes, const render_target *target)
{
    FILE *out = target->stream;
    phrase_context before = {.result = changes->before}, after = {.result = changes->after};
    fprintf(out, "## graphbloat: %s -> %s\n\n", verdict_name(changes->before->verdict),
            verdict_name(changes->after->verdict));
    fprintf(out, "Old: %s. New: %s.\n", phrase_summary(&before), phrase_summary(&after));
    if (phrase_caveat(changes) != NULL)
        fprintf(out, "\nNote: %s.\n", phrase_caveat(changes));
    write_changed_findings(out, &after, &changes->appeared, "**New:** ");
    write_changed_findings(out, &before, &changes->fixed, "**Fixed:** ");
    if (changes->lines.count > 0)
        fputs("\n| Line | Units | Runs | Latency |\n| --- | ---: | ---: | ---: |\n", out);
    for (size_t i = 0; i < changes->lines.count && i < ROWS_SHOWN; i++) {
        const line_change *change = &changes->lines.items[i];
        bool is_gone = change->after.location == NULL;
        fputs("| ", out);
        write_code(out, phrase_frame(is_gone ? &before : &after, change->location), true);
        fprintf(out, "%s | %s | %s | %s |\n", is_gone ? " (old)" : "",
                phrase_count_change(&after, change->before.added, change->after.added),
                phrase_count_change(&after, change->before.runs, change->after.runs),
                phrase_latency_change(&after, change));
    }
    write_rest(out, changes->lines.count, ROWS_SHOWN);
    pool_free(&before.memory);
    pool_free(&after.memory);
}
