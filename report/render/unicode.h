/* Keeps the user's text harmless. Names and source lines may hold any bytes at all. */
#ifndef REPORT_RENDER_UNICODE_H
#define REPORT_RENDER_UNICODE_H

#include <stdio.h>

/* Returns a copy, for the caller to free, with U+FFFD for each byte that is not valid UTF-8. */
char *valid_utf8(const char *text);

/* Writes text to a terminal. Whatever could move the cursor, change colours or reorder the line is
 * written as \xNN, and so is invalid UTF-8. Tabs pass. */
void write_printable(FILE *stream, const char *text);

#endif
