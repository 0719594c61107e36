/* Writes a report where the user asked for it: whole or not at all, and never over a capture. */
#ifndef SRC_OUTPUT_H
#define SRC_OUTPUT_H

#include "report/base/problem.h"
#include "report/render/render.h"

/* Whether a report could be written to `path` now, so that a long job does not end in an error. */
bool output_check(const char *path, problem *trouble);

/* A NULL `path` is standard output. */
bool output_write(const char *path, renderer *render, const report *result, problem *trouble);

#endif
