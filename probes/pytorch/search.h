/* Seeks what holds the nodes and storages of the sites that grow. The node table asks for a search
 * each time a period is four times as long as before, so the moments depend on counts alone. */
#ifndef GB_PYTORCH_SEARCH_H
#define GB_PYTORCH_SEARCH_H

/* Does the search that was asked for, if any, and ends a watch on stores that has run its time.
 * Needs the GIL, and takes the node table's lock. */
void search_if_due(void);

/* At the edge of a block. Needs the GIL. */
void search_start_afresh(void);

#endif
