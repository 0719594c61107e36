/* Runs an adapter's Python code beside the program's, never around it: no frame of ours is on the
 * stack while the program's code runs, and no exception of ours reaches it. */
#ifndef GB_PYTHON_ISOLATED_CALL_H
#define GB_PYTHON_ISOLATED_CALL_H

#include "probes/cpython/functions.h"

/* Calls `callback`, and takes over `arguments`, a tuple, which is NULL if making it failed. No
 * exception may be set before, and none is after. Returns a new reference, or NULL on failure. */
py_object *gb_call_isolated(py_object *callback, py_object *arguments, py_object *keywords);

/* Clears the exception that our code has met, and records a doubt. If it was meant for the
 * program, as a KeyboardInterrupt is, the program gets it at its next instruction. */
void gb_settle_exception(void);

/* host.pyi describes these. */
py_function gb_host_on_failure, gb_host_guarded, gb_host_observed;

#endif
