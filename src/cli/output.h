/* Writes a report where the user asked for it: whole or not at all, and never over a capture or
 * source code. */
#ifndef SRC_CLI_OUTPUT_H
#define SRC_CLI_OUTPUT_H

#include "report/base/paths.h"
#include "report/base/problem.h"
#include "report/render/render.h"

typedef struct output {
    render_target target;
    const char *path;
    path_name draft; /* empty where the target is written directly */
    path_name final;
} output;

/* Whether a report could be written to `path` now, so that a long job does not end in an error. */
bool output_check(const char *path, problem *trouble);

/* Whether the two names are the same file, or will be once it exists. Either may be NULL. */
bool names_same_file(const char *first, const char *second);

/* Opens `path`, or standard output for NULL. Render to `to->target`, and then call output_close. */
bool output_open(output *to, const char *path, problem *trouble);
bool output_close(output *to, problem *trouble);

/* Opens the output, renders the report to it, and closes it. */
bool output_write(const char *path, renderer *render, const report *result, problem *trouble);

#endif
