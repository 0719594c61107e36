/* Writes the `gpu` field of the JSON report. */
#ifndef REPORT_RENDER_JSON_GPU_H
#define REPORT_RENDER_JSON_GPU_H

#include "report/model/report.h"
#include "report/render/json/tree.h"

void add_gpu(cJSON *root, const report *result);

#endif
