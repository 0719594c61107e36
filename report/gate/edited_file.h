/* Reads a file that people edit, however their editor saved it. */
#ifndef REPORT_GATE_EDITED_FILE_H
#define REPORT_GATE_EDITED_FILE_H

#include "report/base/problem.h"

/* Returns the text as UTF-8 with no byte order mark and LF line ends, for the caller to free, or
 * NULL. `what` names the file in messages, as in "baseline". */
char *read_edited_file(const char *path, const char *what, problem *trouble);

/* The number of the line of `text` that `position` points into. */
int line_number_at(const char *text, const char *position);

#endif
