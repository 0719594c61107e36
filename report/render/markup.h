/* Writes the user's text into HTML or XML, as content or as an attribute's value. */
#ifndef REPORT_RENDER_MARKUP_H
#define REPORT_RENDER_MARKUP_H

#include <stdio.h>

/* Writes about `limit` bytes at most, and then an ellipsis. Control characters become \xNN. */
void write_markup(FILE *out, const char *text, size_t limit);

/* The same with no limit, and keeping newlines. */
void write_markup_lines(FILE *out, const char *text);

#endif
