/* Makes the user's text safe to show. Names and source lines may hold any bytes at all. */
#ifndef REPORT_BASE_UNICODE_H
#define REPORT_BASE_UNICODE_H

#include <stdio.h>

#define ELLIPSIS "\xe2\x80\xa6"

/* Cuts valid UTF-8 to at most `limit` bytes, between characters and with an ellipsis. Returns it.
 */
char *shorten(char *text, size_t limit);

/* Returns a copy, for the caller to free, with U+FFFD for each byte that is not valid UTF-8. */
char *valid_utf8(const char *text);

/* Returns what write_printable would write, for the caller to free. */
char *printable(const char *text);

/* Writes text for people. Whatever could move the cursor, change colours or reorder the line is
 * written as \xNN, and so is invalid UTF-8. Tabs pass. */
void write_printable(FILE *stream, const char *text);

#endif
