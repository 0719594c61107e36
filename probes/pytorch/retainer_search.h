/* Works out who holds the nodes of the sites that period. The node table asks for a search each
 * time a period is four times as long as any before it, so the moments depend on counts alone. */
#ifndef GB_PYTORCH_RETAINER_SEARCH_H
#define GB_PYTORCH_RETAINER_SEARCH_H

/* Needs the GIL, and takes the node table's lock. */
void search_for_retainers(void);

#endif
