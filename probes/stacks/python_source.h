/* Sends the collector Python source that it could not read from a file. */
#ifndef GB_STACKS_PYTHON_SOURCE_H
#define GB_STACKS_PYTHON_SOURCE_H

#include <stdbool.h>
#include <stdint.h>

/* Defines the source of `file` if it is a notebook cell or the argument of `python -c`, and
 * returns its key, or else 0. `is_exec` says that the frame runs a string given to exec or eval,
 * which has the same file name as `-c` and another source. Needs the GIL. */
uint64_t gb_python_source(const char *file, bool is_exec);

#endif
