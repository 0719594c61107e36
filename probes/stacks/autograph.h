/* Maps a line that TensorFlow's AutoGraph generated to the user's own. AutoGraph runs a rewritten
 * copy of the user's function, from a file that it deletes at exit. */
#ifndef GB_STACKS_AUTOGRAPH_H
#define GB_STACKS_AUTOGRAPH_H

#include "probes/cpython/objects.h"

typedef struct gb_python_location {
    const char *file;
    const char *function;
    int line;
} gb_python_location;

bool gb_autograph_wrote(const char *file);

/* Changes a generated line's location to its source's, if it has one. Needs a scope, which then
 * owns the texts. */
void gb_autograph_map(gb_python_location *location);

#endif
