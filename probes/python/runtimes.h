/* The runtimes whose adapters are written in Python. */
#ifndef GB_PYTHON_RUNTIMES_H
#define GB_PYTHON_RUNTIMES_H

#include <stdbool.h>

#include "probes/recorder/builds.h"

typedef struct gb_hosted_runtime {
    gb_builder builder;
    const char *package;
    const char *awaited; /* the adapter is armed once this submodule has been imported */
    const char *adapter;
    const char *library;   /* a part of the path of a library that the package loads */
    const char *if_missed; /* the reason to give if that library came with no import seen */
    _Atomic bool has_started;
} gb_hosted_runtime;

/* It ends with a row that has no package. An adapter knows its runtime by the row's number. */
extern gb_hosted_runtime gb_hosted_runtimes[];

#endif
