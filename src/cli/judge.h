/* The output formats, and the steps that the subcommands which read captures have in common. */
#ifndef SRC_CLI_JUDGE_H
#define SRC_CLI_JUDGE_H

#include "report/analysis/analysis.h"
#include "report/render/render.h"

typedef struct format {
    const char *name;
    renderer *render;
    depth depth;
    comparison_renderer *render_diff; /* NULL if `diff` does not have this format */
} format;

/* Returns the format with this name. If there is none, it prints the choices and returns NULL. */
const format *find_format(const char *name, bool is_for_diff);

/* Stores any events that are still in the spool, and analyses the capture. On success the caller
 * frees `result`. */
bool judge_capture(const char *path, const analysis_options *asked, report *result,
                   problem *trouble);

void say_warnings(const report *result);

/* Parses the arguments of `report` or `check`, and writes the report. Returns the exit status:
 * the gate's if `is_gate`. */
int report_on_captures(int argc, char **argv, const char *usage, bool is_gate);

#endif
