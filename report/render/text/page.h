/* The colours and the line writer that the parts of the text report share. */
#ifndef REPORT_RENDER_TEXT_PAGE_H
#define REPORT_RENDER_TEXT_PAGE_H

#include "report/base/unicode.h"
#include "report/render/wording/phrases.h"

#define RED "1;31"
#define GREEN "1;32"
#define YELLOW "1;33"
#define BLUE "1;34"
#define CYAN "1;36"

typedef struct text_page {
    FILE *out;
    bool has_colour;
    phrase_context words;
} text_page;

static inline void write_styled(const text_page *to, const char *style, const char *text)
{
    if (to->has_colour)
        fprintf(to->out, "\033[%sm%s\033[0m", style, text);
    else
        fputs(text, to->out);
}

/* Writes one line: `lead`, which is our text, in colour, and then `text`, which may be the user's,
 * made printable. */
static inline void write_line(const text_page *to, const char *style, const char *lead,
                              const char *text)
{
    write_styled(to, style, lead);
    write_printable(to->out, text);
    fputc('\n', to->out);
}

/* Writes the tables of --profile-ops and --gpu, if the report has them. */
void write_profile(text_page *to);

/* These write where a step's time and memory go, and how that has changed. */
void write_training(text_page *to);
void write_training_diff(text_page *to, const comparison *changes);

#endif
