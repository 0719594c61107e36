/* Finds the lines that store tensors in a holder, by tracing a few iterations. After each line it
 * checks whether the holder has changed, and then whether it holds a newer tensor than before. All
 * of it needs the GIL. */
#ifndef GB_HOLDERS_STORES_H
#define GB_HOLDERS_STORES_H

#include "probes/holders/edges.h"
#include "probes/holders/items.h"

/* Watches a place that refers to the holder, or to a container inside it. */
void stores_watch(const store_request *request, edge place);

/* Begins tracing, or gives the places up if it cannot. Audit hooks may run, so end the walk first.
 */
void stores_start(void);

void stores_stop(void);

/* Needs no GIL. */
bool stores_are_watched(void);

#endif
