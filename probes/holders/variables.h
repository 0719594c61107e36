/* Reads a frame's variables from their slots. A running frame hides them from tp_traverse, and
 * f_locals would keep their values alive. */
#ifndef GB_HOLDERS_VARIABLES_H
#define GB_HOLDERS_VARIABLES_H

#include "probes/cpython/api.h"

/* These two need an open scope. There are none in a Python whose frames we cannot read. */
size_t variable_count(py_object *frame);
const char *variable_name(py_object *frame, size_t slot);

/* A borrowed reference, or NULL. It is a cell if an inner function uses the variable. */
py_object *variable_value(py_object *frame, size_t slot);

#endif
