/* Times the calls of compiled functions. A cached call runs no Python code of ours. */
#ifndef GB_PYTHON_CALLS_H
#define GB_PYTHON_CALLS_H

#include "probes/cpython/functions.h"

/* host.pyi describes these. */
py_function gb_host_timed, gb_host_watch_calls, gb_host_note_build;

#endif
