/* Gives a walk its starting points, the best names first. These need an open scope. */
#ifndef GB_HOLDERS_ROOTS_H
#define GB_HOLDERS_ROOTS_H

#include "probes/holders/walk.h"

/* Walks from the user's frames on every thread, outermost first, then from the user's modules and
 * classes, and then from libraries' frames. */
void walk_from_program(walk *tree);

/* Goes on through libraries' modules and classes, and through more of every large container. This
 * costs far more. */
void walk_from_libraries(walk *tree, size_t budget);

#endif
