/* Builds JSON from the report's values: UNKNOWN and NULL become null, and text is made valid. */
#ifndef REPORT_RENDER_JSON_TREE_H
#define REPORT_RENDER_JSON_TREE_H

#include <cjson/cJSON.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#include "report/model/frame.h"

/* Each adds to an object under `name`, or to an array if `name` is NULL, and returns what it added.
 */
cJSON *add_object(cJSON *parent, const char *name);
cJSON *add_array(cJSON *parent, const char *name);
cJSON *add_text(cJSON *parent, const char *name, const char *text);
cJSON *add_number(cJSON *parent, const char *name, int64_t number);
cJSON *add_real(cJSON *parent, const char *name, double number);
cJSON *add_seconds(cJSON *parent, const char *name, int64_t nanoseconds);
cJSON *add_boolean(cJSON *parent, const char *name, bool truth);

/* These add the fields of a location to `object`, and return it. */
cJSON *add_line(cJSON *object, const frame *location);
cJSON *add_frame(cJSON *object, const frame *location);

cJSON *json_new(void);

/* Writes the tree and frees it. An indented tree ends in a newline, and any other has none. */
void json_write(cJSON *root, bool is_indented, FILE *stream);

#endif
