/* What changed from one capture to another. Lines are matched by their text, so they may move. */
#ifndef REPORT_MODEL_COMPARISON_H
#define REPORT_MODEL_COMPARISON_H

#include "report/model/report.h"

typedef struct line_change {
    const frame *location; /* in the new capture, if it is there */
    line_profile before;
    line_profile after;
} line_change;

/* A module's figures for one step. */
typedef struct module_side {
    int64_t nodes;
    int64_t saved_bytes;
    int64_t time_ns;
} module_side;

typedef struct module_change {
    const char *name;
    module_side before;
    module_side after;
} module_change;

typedef ARRAY(const finding *) finding_list;

typedef struct comparison {
    const report *before;
    const report *after;
    ARRAY(line_change) lines;     /* those whose units changed, most first, then those that run */
    ARRAY(module_change) modules; /* those that changed, most first */
    finding_list appeared;
    finding_list fixed;
} comparison;

/* The result points into both reports. */
comparison compare_reports(const report *before, const report *after);

void comparison_free(comparison *changes);

#endif
