/* Records where a compiler left code to run uncompiled: see `fallback` in host.pyi. */
#ifndef GB_PYTHON_FALLBACKS_H
#define GB_PYTHON_FALLBACKS_H

#include "probes/cpython/functions.h"

py_function gb_host_fallback;

#endif
