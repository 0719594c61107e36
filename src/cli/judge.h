/* What the subcommands that read a capture have in common. */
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

/* Says what is wrong, and returns NULL, if there is no such format. */
const format *find_format(const char *name, bool is_for_diff);

/* Collects any leftovers, and analyses the capture. On success the caller frees `result`. */
bool judge_capture(const char *path, const analysis_options *asked, report *result,
                   problem *trouble);

void say_warnings(const report *result);

/* Parses the arguments of `report` or `check`, and writes the report. Returns the exit status:
 * the gate's if `is_gate`. */
int report_on_captures(int argc, char **argv, const char *usage, bool is_gate);

#endif
