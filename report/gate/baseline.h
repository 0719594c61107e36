/* The baseline file: the size of the largest graph of each unit, and the lines that make it up.
 * docs/guides/ci.md has the format. render/json/baseline.c writes it. */
#ifndef REPORT_GATE_BASELINE_H
#define REPORT_GATE_BASELINE_H

#include "report/base/problem.h"
#include "report/model/frame.h"

#define BASELINE_MARK "graphbloat_baseline"
enum {
    BASELINE_VERSION = 1
};

typedef struct baseline_line {
    uint64_t identity; /* frame_identity of the line, then frame_function_key */
    uint64_t function;
    int64_t count;
} baseline_line;

typedef struct baseline_unit {
    char *unit;
    int64_t size;
    ARRAY(baseline_line) lines;
} baseline_unit;

/* Zero-initialised, it has no budgets. */
typedef struct baseline {
    ARRAY(baseline_unit) units;
    int64_t peak_tensor_bytes; /* 0 if the file has none */
} baseline;

/* Reads the file into `budgets`, which the caller frees even after a failure. */
bool baseline_read(baseline *budgets, const char *path, problem *trouble);

/* Whether --update may write to `path`: it is missing, empty, or a baseline, however broken. */
bool baseline_is_replaceable(const char *path, problem *trouble);

/* Returns NULL if the baseline says nothing of the unit, which then has no budget. */
const baseline_unit *baseline_find(const baseline *budgets, const char *unit);

void baseline_free(baseline *budgets);

#endif
