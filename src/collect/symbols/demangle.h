/* C++ names as people read them. */
#ifndef SRC_COLLECT_SYMBOLS_DEMANGLE_H
#define SRC_COLLECT_SYMBOLS_DEMANGLE_H

#include "report/base/memory.h"

/* Returns `name` itself if it is not mangled, or if the system has no C++ library. */
const char *demangle(const char *name, pool *memory);

#endif
