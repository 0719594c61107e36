/* The output formats. A renderer shows a report, and judges nothing. */
#ifndef REPORT_RENDER_RENDER_H
#define REPORT_RENDER_RENDER_H

#include <stdio.h>

#include "report/analysis/report.h"

typedef struct render_target {
    FILE *stream; /* the caller checks it for errors */
    bool has_colour;
} render_target;

typedef void renderer(const report *result, const render_target *target);

renderer render_text;
renderer render_json;

/* A short form of one finding, for a job that is still running. */
void render_warning(const report *result, const finding *found, const render_target *target);

#endif
