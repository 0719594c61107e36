/* The parts of the HTML report. Each bounds its own size, so that the page stays under 1 MB. */
#ifndef REPORT_RENDER_HTML_PARTS_H
#define REPORT_RENDER_HTML_PARTS_H

#include "report/render/markup.h"
#include "report/render/wording/phrases.h"

enum {
    NAME_LIMIT = 200,
    SENTENCE_LIMIT = 500
}; /* bytes of any one piece of the user's text */

typedef struct html_page {
    FILE *out;
    phrase_context words;
} html_page;

/* Writes `before`, the user's text, and `after`. */
static inline void write_between(const html_page *to, const char *before, const char *text,
                                 size_t limit, const char *after)
{
    fputs(before, to->out);
    write_markup(to->out, text, limit);
    fputs(after, to->out);
}

void write_findings(html_page *to, const findings *list);
void write_timeline(html_page *to);
void write_histogram(html_page *to);
void write_tables(html_page *to);
void write_step_charts(html_page *to);
void write_training_tables(html_page *to);
void write_flame_graph(html_page *to);

#endif
