/* What the page's tables are made of. They come sorted, and sort.js can sort them again by a cell's
 * data-value. */
#ifndef REPORT_RENDER_HTML_CELLS_H
#define REPORT_RENDER_HTML_CELLS_H

#include "report/render/html/parts.h"

enum {
    MOST_ROWS = 100
};

/* `headings` ends in NULL, and the first `text_columns` are not numbers. Returns the rows to write.
 */
size_t begin_table(const html_page *to, const char *id, const char *title, size_t rows,
                   int text_columns, const char *const *headings);
void end_table(const html_page *to);

/* Writes two cells: where the line is, and its text. */
void begin_row_of_line(html_page *to, const frame *location);

/* `executed` may be NULL. It gets two cells if the job's ops were timed. */
void end_row(const html_page *to, const op_time *executed);

void write_name(const html_page *to, const char *text);
void write_count(const html_page *to, int64_t count);
void write_duration(const html_page *to, int64_t nanoseconds);
void write_bytes(const html_page *to, int64_t bytes);
void write_share(const html_page *to, int64_t part, int64_t whole);

#endif
