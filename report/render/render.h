/* The output formats. A renderer shows a report, and judges nothing. */
#ifndef REPORT_RENDER_RENDER_H
#define REPORT_RENDER_RENDER_H

#include <stdio.h>

#include "report/model/comparison.h"

typedef struct render_target {
    FILE *stream; /* the caller checks it for errors */
    bool has_colour;
} render_target;

typedef void renderer(const report *result, const render_target *target);
typedef void comparison_renderer(const comparison *changes, const render_target *target);

renderer render_text, render_json, render_markdown, render_sarif, render_junit, render_baseline;

/* The text without its profile, which would bury a gate's findings. */
renderer render_text_of_gate;

/* The text that follows a job's own output. Routine notes get a line each, for the first few. */
renderer render_text_after_job;

/* These two need a report of DEPTH_RUNS. */
renderer render_html, render_trace;

comparison_renderer render_text_diff, render_json_diff, render_markdown_diff;

/* A short form of one finding, for a job that is still running. */
void render_warning(const report *result, const finding *found, const render_target *target);

#endif
