/* The `profile` field of the JSON report. */
#ifndef REPORT_RENDER_JSON_TRAINING_H
#define REPORT_RENDER_JSON_TRAINING_H

#include <cjson/cJSON.h>

#include "report/model/training_profile.h"

void add_training(cJSON *root, const training_profile *training);

#endif
