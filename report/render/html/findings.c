/* Writes the findings: a card for each of the first few, and one line for each of the next. */
#include <inttypes.h>

#include "report/base/figures.h"
#include "report/base/strings.h"
#include "report/render/html/parts.h"
#include "report/render/wording/remarks.h"

enum {
    CARDS = 16,
    LINES = 60,
    FRAMES_SHOWN = 40,
    OPS_SHOWN = 20
};

static void write_source(html_page *to, const frame *location, const char *class)
{
    if (location->source == NULL)
        return;
    fprintf(to->out, "<span class=\"%s\"><b>%" PRId64 "</b>", class, location->line);
    write_between(to, "", location->source, SENTENCE_LIMIT, "</span>");
}

static void write_excerpt(html_page *to, const finding *found)
{
    const frame *loop = shown_loop(found), *location = found->location;
    bool is_above = loop != NULL && equals(loop->file, location->file) &&
                    equals(loop->function, location->function);
    if (location->source == NULL)
        return;
    fputs("<pre tabindex=\"0\">", to->out);
    if (loop != NULL && !(is_above && loop->line == location->line)) {
        write_source(to, loop, "loop");
        if (!equals(loop->file, location->file))
            write_between(to, "<span><b>&#8942;</b>", phrase_location(&to->words, location),
                          NAME_LIMIT, "</span>");
        else if (!is_above || location->line > loop->line + 1)
            fputs("<span><b>&#8942;</b></span>", to->out);
    }
    write_source(to, location, "blamed");
    fputs("</pre>\n", to->out);
}

static void write_details(html_page *to, const finding *found)
{
    fprintf(to->out, "<details><summary>Stack%s</summary>\n<ol class=\"stack\">",
            found->ops.count > 0 ? " and op types" : "");
    size_t shown = 0;
    each (location, found->stack)
        if (shown++ < FRAMES_SHOWN || location == found->location)
            write_between(to,
                          location == found->location       ? "<li class=\"blamed\">"
                          : location->origin == ORIGIN_USER ? "<li>"
                                                            : "<li class=\"library\">",
                          phrase_frame(&to->words, location), NAME_LIMIT, "</li>");
    fputs(shown > FRAMES_SHOWN ? "<li class=\"library\">&#8230;</li></ol>\n<p>" : "</ol>\n<p>",
          to->out);
    for (size_t i = 0; i < found->ops.count && i < OPS_SHOWN; i++) {
        write_between(to, "<span class=\"chip\">", found->ops.items[i].op, NAME_LIMIT, " &times; ");
        fprintf(to->out, "%s</span> ", figure_count(found->ops.items[i].count).text);
    }
    fputs("</p>\n</details>\n", to->out);
}

static void write_card(html_page *to, const finding *found)
{
    fprintf(to->out,
            "<article class=\"%s\" id=\"finding-%s\">\n<h3><span class=\"badge\">%s</span> ",
            phrase_severity(found), found->id, phrase_severity(found));
    write_between(to, "", phrase_title(&to->words, found), SENTENCE_LIMIT, "</h3>\n");
    write_between(to, "<p class=\"where\"><code>", phrase_frame(&to->words, found->location),
                  SENTENCE_LIMIT, "</code> ");
    fprintf(to->out, "<small>%s &middot; id %s</small></p>\n", finding_kind_name(found->kind),
            found->id);
    write_excerpt(to, found);
    remarks list = phrase_remarks(&to->words, found);
    fputs("<ul>", to->out);
    each (one, list)
        if (one->label == NULL)
            write_between(to, "<li>", one->text, SENTENCE_LIMIT, "</li>");
    fputs("</ul>\n", to->out);
    each (one, list)
        if (one->label != NULL) {
            fprintf(to->out, "<p class=\"advice\"><b>%s:</b> ", one->label);
            write_between(to, "", one->text, SENTENCE_LIMIT, "</p>\n");
        }
    write_details(to, found);
    fputs("</article>\n", to->out);
}

static void write_line(html_page *to, const finding *found)
{
    fprintf(to->out, "<p class=\"brief\">%s: %s at ", phrase_severity(found),
            finding_kind_name(found->kind));
    write_between(to, "<code>", phrase_frame(&to->words, found->location), NAME_LIMIT, "</code>");
    fputs(phrase_ranks(&to->words, ", on ", &found->ranks), to->out);
    if (found->suppressed_by != NULL)
        write_between(to, ", by <code>", found->suppressed_by, NAME_LIMIT, "</code>");
    fputs("</p>\n", to->out);
}

void write_findings(html_page *to, const findings *list)
{
    for (size_t i = 0; i < list->count && i < CARDS + LINES; i++)
        (i < CARDS && list->items[i].suppressed_by == NULL ? write_card
                                                           : write_line)(to, &list->items[i]);
    if (list->count > CARDS + LINES)
        fprintf(to->out, "<p>And %zu more, which the JSON report lists.</p>\n",
                list->count - CARDS - LINES);
}
