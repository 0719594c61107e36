#include "report/render/html/cells.h"

#include <inttypes.h>
#include <string.h>

#include "report/base/figures.h"
#include "report/render/wording/training.h"

size_t begin_table(const html_page *to, const char *id, const char *title, size_t rows,
                   int text_columns, const char *const *headings)
{
    fprintf(to->out, "<h3>%s", title);
    if (rows > MOST_ROWS)
        fprintf(to->out, " <small>the first %d of %s</small>", MOST_ROWS,
                figure_count((int64_t)rows).text);
    fprintf(to->out,
            "</h3>\n<div class=\"scroll\" tabindex=\"0\" role=\"region\" aria-label=\"%s\"><table "
            "id=\"%s\">\n<thead><tr>",
            title, id);
    for (int i = 0; headings[i] != NULL; i++)
        fprintf(to->out, "<th scope=\"col\"%s>%s</th>", i < text_columns ? "" : " class=\"number\"",
                headings[i]);
    fputs("</tr></thead>\n<tbody>\n", to->out);
    return rows < MOST_ROWS ? rows : MOST_ROWS;
}

void end_table(const html_page *to)
{
    fputs("</tbody></table></div>\n", to->out);
}

void write_name(const html_page *to, const char *text)
{
    write_between(to, "<td>", text, NAME_LIMIT, "</td>");
}

static void write_number(const html_page *to, int64_t value, figure shown)
{
    fprintf(to->out, "<td class=\"number\" data-value=\"%" PRId64 "\">%s</td>", value,
            value > 0    ? shown.text
            : value == 0 ? "&ndash;"
                         : "?");
}

void write_count(const html_page *to, int64_t count)
{
    write_number(to, count, figure_count(count));
}

void write_duration(const html_page *to, int64_t nanoseconds)
{
    write_number(to, nanoseconds, figure_duration(nanoseconds));
}

void write_bytes(const html_page *to, int64_t bytes)
{
    write_number(to, bytes, figure_bytes((double)bytes));
}

void begin_row_of_line(html_page *to, const frame *location)
{
    const char *source = location->source != NULL ? location->source : "";
    write_between(to, "<tr><td>", phrase_short_location(&to->words, location), NAME_LIMIT, "");
    write_between(to, location->function != NULL ? " in " : "", location->function, NAME_LIMIT,
                  "</td>");
    write_between(to, "<td><code>", source + strspn(source, " \t"), NAME_LIMIT, "</code></td>");
}

void end_row(const html_page *to, const op_time *executed)
{
    if (executed != NULL && to->words.result->profile.has_op_times) {
        write_count(to, executed->calls);
        write_duration(to, executed->time_ns);
    }
    fputs("</tr>\n", to->out);
}

void write_share(const html_page *to, int64_t part, int64_t whole)
{
    write_number(to, part, figure_share(part, whole));
}
