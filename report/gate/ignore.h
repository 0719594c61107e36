/* The ignore file: one pattern per line. docs/guides/ci.md has the syntax. */
#ifndef REPORT_GATE_IGNORE_H
#define REPORT_GATE_IGNORE_H

#include "report/base/problem.h"
#include "report/model/report.h"

typedef struct ignore_pattern {
    const char *text;
    int line;
} ignore_pattern;

/* Zero-initialised, it ignores nothing. */
typedef struct ignore_file {
    const char *path;
    char *text;
    ARRAY(ignore_pattern) patterns;
} ignore_file;

/* Reads the patterns at `path`, which must outlive `file`. The caller frees `file` even after a
 * failure. */
bool ignore_read(ignore_file *file, const char *path, problem *trouble);

bool ignore_matches(const char *pattern, const finding *found);

void ignore_free(ignore_file *file);

#endif
