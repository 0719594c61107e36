/* JUnit XML: a test case for each finding, and one for whether the job could be judged at all. */
#include <inttypes.h>

#include "report/render/markup.h"
#include "report/render/render.h"
#include "report/render/wording/remarks.h"

static void write_attribute(FILE *out, const char *name, const char *text)
{
    fprintf(out, " %s=\"", name);
    write_markup(out, text, SIZE_MAX);
    fputc('"', out);
}

static void write_case(FILE *out, phrase_context *words, const finding *found)
{
    const char *kind = finding_kind_name(found->kind);
    const char *element = found->suppressed_by != NULL ? "skipped"
                          : found->is_error            ? "failure"
                                                       : "system-out";
    fprintf(out, "    <testcase classname=\"graphbloat.%s\"", kind);
    write_attribute(
        out, "name",
        pool_format(&words->memory, "%s [%s]", phrase_frame(words, found->location), found->id));
    write_attribute(out, "file", frame_path(found->location));
    if (found->location->line > 0)
        fprintf(out, " line=\"%" PRId64 "\"", found->location->line);
    fprintf(out, ">\n      <%s", element);
    if (found->suppressed_by != NULL) {
        write_attribute(out, "message",
                        pool_format(&words->memory, "suppressed by '%s'", found->suppressed_by));
    } else if (found->is_error) {
        write_attribute(out, "message", phrase_title(words, found));
        write_attribute(out, "type", kind);
    }
    fputc('>', out);
    write_markup_lines(out, phrase_finding(words, found));
    fprintf(out, "</%s>\n    </testcase>\n", element);
}

static void write_observation(FILE *out, const report *result)
{
    fputs("    <testcase classname=\"graphbloat\" name=\"the whole job was observed\">\n", out);
    if (result->reasons.count > 0) {
        fputs("      <error type=\"inconclusive\"", out);
        write_attribute(out, "message", result->reasons.items[0].message);
        fputc('>', out);
        each (doubt, result->reasons) {
            write_markup(out, doubt->message, SIZE_MAX);
            fputc('\n', out);
        }
        fputs("</error>\n", out);
    }
    fputs("    </testcase>\n", out);
}

void render_junit(const report *result, const render_target *target)
{
    FILE *out = target->stream;
    phrase_context words = {.result = result};
    fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n", out);
    fprintf(out,
            "  <testsuite name=\"graphbloat\" tests=\"%zu\" failures=\"%zu\" errors=\"%d\" "
            "skipped=\"%zu\">\n",
            1 + result->findings.count + result->suppressed.count, count_errors(&result->findings),
            result->reasons.count > 0, result->suppressed.count);
    write_observation(out, result);
    each (found, result->findings)
        write_case(out, &words, found);
    each (found, result->suppressed)
        write_case(out, &words, found);
    fputs("  </testsuite>\n</testsuites>\n", out);
    pool_free(&words.memory);
}
