/* Reads a source file, to quote from it. */
#ifndef SRC_SOURCE_FILE_H
#define SRC_SOURCE_FILE_H

#include <stdint.h>

#include "src/source/excerpt.h"

/* The result has no lines if the file cannot be read, is too large to be source, or was changed
 * after `started_at_ns`, a CLOCK_REALTIME: its lines may then not be those that ran. */
indexed_source read_source_file(const char *path, language written_in, int64_t started_at_ns);

#endif
