/* What the subcommands that read a capture have in common. */
#ifndef SRC_JUDGE_H
#define SRC_JUDGE_H

#include "report/analysis/report.h"
#include "report/base/problem.h"

/* Collects any leftovers, and analyses the capture. On success the caller frees `result`. */
bool judge_capture(const char *path, report *result, problem *trouble);

/* The gate's exit status for a verdict. */
int gate_status(verdict outcome);

/* Parses the arguments of `report` or `check`, and writes the report. Returns the exit status:
 * the gate's if `is_gate`. */
int report_on_capture(int argc, char **argv, const char *usage, bool is_gate);

#endif
